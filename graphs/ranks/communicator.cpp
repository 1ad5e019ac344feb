#include "graphs/ranks/communicator.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <sstream>

#include "graphsolve/errors.hpp"

namespace graphsolve {
namespace {

/// Marks an error that every rank is throwing, and that needs no further check-in.
struct Agreed {};

template <class Kind>
class AgreedError final : public Kind, public Agreed {
 public:
  AgreedError(const Kind& error, const std::string& text) : Kind(error), text_(text) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;
};

void require_success(int status) {
  // The network itself is broken, so no check-in could follow.
  if (status != 0)
    throw AgreedError(MachineError(""),
                      fmt::format("a message between ranks failed with the status {}", status));
}

}  // namespace

struct Communicator::Failure {
  enum class Kind { none, input, machine, memory };

  Kind kind = Kind::none;
  std::size_t needed_bytes = 0, free_bytes = 0;
  std::array<char, 2024> text{};

  static Failure of_current_exception() {
    Failure failure{Kind::machine};
    try {
      throw;
    } catch (const std::exception& error) {
      std::string_view(error.what()).copy(failure.text.data(), failure.text.size() - 1);
      if (dynamic_cast<const InputError*>(&error) != nullptr) failure.kind = Kind::input;
      if (const auto* lack = dynamic_cast<const OutOfMemory*>(&error))
        failure = {Kind::memory, lack->needed_bytes(), lack->free_bytes(), failure.text};
      if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
        failure = Failure{Kind::memory, 0, 0, {{"out of host memory"}}};
    } catch (...) {
      failure.text = {"an unknown exception"};
    }
    return failure;
  }
};

Communicator::Communicator(const graphsolve_ranks& ranks) : table_(ranks) {
  if (ranks.rank < 0 || ranks.rank >= ranks.count || ranks.duplicate == nullptr || ranks.release == nullptr ||
      ranks.exchange == nullptr || ranks.all_gather == nullptr)
    throw InputError("the communicator is null, or MPI has not been initialised");
  presences_.resize(count());
  failures_.resize(count());
  require_success(ranks.duplicate(ranks.handle, &table_.handle));
}

Communicator::~Communicator() { table_.release(table_.handle); }

void Communicator::pass(const Messages& messages) const {
  if (messages.gathered != nullptr)
    require_success(
        table_.all_gather(table_.handle, messages.gathered, static_cast<Count>(messages.bytes_each)));
  if (!messages.list.empty())
    require_success(
        table_.exchange(table_.handle, messages.list.data(), static_cast<Index>(messages.list.size())));
}

void Communicator::present(Presence own) {
  presences_[rank()] = own;
  pass({{}, presences_.data(), sizeof(Presence)});
  if (std::ranges::any_of(presences_, &Presence::has_failed)) throw_agreed();
}

bool Communicator::any(bool holds) {
  present({0, holds ? 1 : 0});
  return std::ranges::any_of(presences_, &Presence::holds);
}

void Communicator::throw_agreed() {
  using enum Failure::Kind;
  pass({{}, failures_.data(), sizeof(Failure)});
  const auto first = std::ranges::find_if(presences_, &Presence::has_failed) - presences_.begin();
  const Failure failure = failures_[first];
  const bool is_common =
      std::ranges::all_of(presences_, &Presence::has_failed) &&
      std::ranges::all_of(failures_, [&](const Failure& other) { return other.text == failure.text; });
  const std::string text =
      is_common ? failure.text.data() : fmt::format("rank {}: {}", first, failure.text.data());
  if (failure.kind == input) throw AgreedError(InputError(""), text);
  if (failure.kind == memory) throw AgreedError(OutOfMemory(failure.needed_bytes, failure.free_bytes), text);
  throw AgreedError(MachineError(""), text);
}

void Communicator::together(const std::function<void()>& work) {
  Flag has_failed = 0;
  try {
    work();
  } catch (const Agreed&) {
    throw;
  } catch (...) {
    failures_[rank()] = Failure::of_current_exception();
    has_failed = 1;
  }
  present({has_failed, 0});
}

std::exception_ptr Communicator::attempt(const std::function<void()>& work) {
  // A rank that has failed already would not take part in the recovery.
  check_in();
  return graphsolve::attempt(nullptr, [&] { together(work); });
}

Count Communicator::total(Count own) {
  const std::vector<Count> all = gather(own);
  return std::reduce(all.begin(), all.end());
}

std::vector<Count> Communicator::arriving_sizes(const std::vector<Count>& sent) {
  struct Notice {
    Count peer, size;
  };
  std::vector<Notice> own;
  for (int peer = 0; peer < count(); ++peer) {
    if (sent[peer] != 0) own.push_back({peer, sent[peer]});
  }
  const std::vector<std::vector<Notice>> all = gather_lists<Notice>(own);
  std::vector<Count> sizes(count());
  for (int peer = 0; peer < count(); ++peer) {
    const auto notice = std::ranges::find(all[peer], rank(), &Notice::peer);
    if (notice != all[peer].end()) sizes[peer] = notice->size;
  }
  return sizes;
}

void Communicator::require_same(const std::string& lines) {
  const std::vector<std::size_t> hashes = gather(std::hash<std::string>()(lines));
  const auto other =
      std::ranges::find_if(hashes, [&](std::size_t hash) { return hash != hashes[0]; }) - hashes.begin();
  if (other == count()) return;
  const std::vector<std::vector<char>> texts = gather_lists<char>(lines);
  std::istringstream first({texts[0].begin(), texts[0].end()});
  std::istringstream second({texts[other].begin(), texts[other].end()});
  std::string expected;
  std::string found;
  while (expected == found && (first || second)) {
    if (!std::getline(first, expected)) expected.clear();
    if (!std::getline(second, found)) found.clear();
  }
  throw InputError(
      fmt::format("the ranks disagree: rank {} has '{}' where rank 0 has '{}'", other, found, expected));
}

void together(Communicator* ranks, const std::function<void()>& work) {
  ranks != nullptr ? ranks->together(work) : work();
}

std::exception_ptr attempt(Communicator* ranks, const std::function<void()>& work) {
  if (ranks != nullptr) return ranks->attempt(work);
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace graphsolve
