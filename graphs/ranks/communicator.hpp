#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graphs/core/portable.hpp"
#include "graphs/ranks/messages.hpp"

namespace graphsolve {

/// The hosts of all ranks. All calls are collective.
///
/// No rank waits for one that has failed. Each call begins with a *check-in*, at which every rank says whether
/// it is well. A rank that throws inside `together` checks in once more, and all then throw its error.
class Communicator {
 public:
  explicit Communicator(const graphsolve_ranks& ranks);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  int rank() const { return table_.rank; }
  int count() const { return table_.count; }

  void check_in() { any(false); }
  bool any(bool holds);

  /// If `work` throws on any rank, this throws the lowest one's error on all, and names that rank.
  void together(const std::function<void()>& work);

  /// This is `together` for a caller that will recover: it returns the error. It throws only one from before
  /// the call.
  std::exception_ptr attempt(const std::function<void()>& work);

  template <class T>
  std::vector<T> gather(const T& own) {
    std::vector<T> all(count(), own);
    check_in();
    pass({{}, all.data(), sizeof(T)});
    return all;
  }

  Count total(Count own);

  template <class T>
  std::vector<std::vector<T>> gather_lists(std::span<const T> own) {
    const std::vector<std::size_t> sizes = gather(own.size());
    const std::size_t most = std::ranges::max(sizes);
    std::vector<T> all(most * count());
    std::ranges::copy(own, all.begin() + most * rank());
    check_in();
    if (most != 0) pass({{}, all.data(), most * sizeof(T)});
    std::vector<std::vector<T>> lists(count());
    for (int n = 0; n < count(); ++n)
      lists[n].assign(all.begin() + most * n, all.begin() + most * n + sizes[n]);
    return lists;
  }

  /// Sends list n to rank n. It returns what each has sent here.
  template <class T>
  std::vector<std::vector<T>> deliver(std::vector<std::vector<T>> lists) {
    std::vector<Count> sizes(count());
    std::ranges::transform(lists, sizes.begin(), [](const auto& list) { return std::ssize(list); });
    sizes = arriving_sizes(sizes);
    std::vector<std::vector<T>> arrived(count());
    Messages messages;
    for (int peer = 0; peer < count(); ++peer) {
      arrived[peer].resize(sizes[peer]);
      for (std::vector<T>* list : {&arrived[peer], &lists[peer]}) {
        if (!list->empty())
          messages.list.push_back(
              {peer, list == &lists[peer], list->data(), static_cast<Count>(list->size() * sizeof(T))});
      }
    }
    check_in();
    pass(messages);
    return arrived;
  }

  /// Each line is "key: value". It throws InputError for the first that differs from rank 0's.
  void require_same(const std::string& lines);

  /// The messages must be in host memory. This call alone has no check-in.
  void pass(const Messages& messages) const;

 private:
  struct Failure;
  struct Presence {
    Flag has_failed, holds;
  };

  std::vector<Count> arriving_sizes(const std::vector<Count>& sent);
  void present(Presence own);
  [[noreturn]] void throw_agreed();

  graphsolve_ranks table_;
  /// Both are made ahead, because the failure may be a lack of memory.
  std::vector<Presence> presences_;
  std::vector<Failure> failures_;
};

/// These take null for a process that is alone.
void together(Communicator* ranks, const std::function<void()>& work);
std::exception_ptr attempt(Communicator* ranks, const std::function<void()>& work);
inline bool on_any_rank(Communicator* ranks, bool holds) {
  return ranks != nullptr ? ranks->any(holds) : holds;
}

/// It throws the error again, unless it is null or an `Expected`. It returns whether there is one.
template <class Expected>
bool has_failed_with(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const Expected&) {
    return true;
  }
  return false;
}

}  // namespace graphsolve
