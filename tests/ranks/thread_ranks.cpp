#include "tests/ranks/thread_ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <thread>

namespace graphsolve::testing {
namespace {

class PostOffice {
 public:
  void send(int from, int to, const void* data, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    letters_[{from, to}].emplace_back(static_cast<const char*>(data), bytes);
    arrived_.notify_all();
  }

  bool receive(int from, int to, void* data, std::int64_t bytes) {
    std::unique_lock lock(mutex_);
    std::deque<std::string>& waiting = letters_[{from, to}];
    const bool has_ended =
        arrived_.wait_for(lock, std::chrono::seconds(60), [&] { return is_broken_ || !waiting.empty(); });
    is_broken_ = is_broken_ || !has_ended || std::ssize(waiting.front()) != bytes;
    if (is_broken_) {
      arrived_.notify_all();
      return false;
    }
    std::memcpy(data, waiting.front().data(), bytes);
    waiting.pop_front();
    return true;
  }

  bool is_empty() const {
    return std::ranges::all_of(letters_, [](const auto& pair) { return pair.second.empty(); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::pair<int, int>, std::deque<std::string>> letters_;
  bool is_broken_ = false;
};

struct Member {
  PostOffice* office;
  int rank, count;

  static const Member& of(std::intptr_t handle) { return *std::bit_cast<const Member*>(handle); }
};

int exchange(std::intptr_t handle, const graphsolve_message* messages, std::int32_t count) {
  const Member& own = Member::of(handle);
  const std::span all(messages, count);
  for (const graphsolve_message& message : all) {
    if (message.is_send != 0) own.office->send(own.rank, message.peer, message.data, message.bytes);
  }
  const auto arrives = [&](const graphsolve_message& message) {
    return message.is_send != 0 || own.office->receive(message.peer, own.rank, message.data, message.bytes);
  };
  return std::ranges::all_of(all, arrives) ? 0 : 1;
}

int all_gather(std::intptr_t handle, void* all, std::int64_t bytes) {
  const Member& own = Member::of(handle);
  std::vector<graphsolve_message> messages;
  for (int peer = 0; peer < own.count; ++peer) {
    if (peer == own.rank) continue;
    messages.push_back({peer, 1, static_cast<char*>(all) + own.rank * bytes, bytes});
    messages.push_back({peer, 0, static_cast<char*>(all) + peer * bytes, bytes});
  }
  return exchange(handle, messages.data(), static_cast<std::int32_t>(messages.size()));
}

int duplicate(std::intptr_t handle, std::intptr_t* copy) {
  *copy = handle;
  return 0;
}

}  // namespace

void on_thread_ranks(int count, const std::function<void(const graphsolve_ranks&)>& work) {
  PostOffice office;
  const auto run = [&](int rank) {
    const Member own{&office, rank, count};
    try {
      work({rank, count, std::bit_cast<std::intptr_t>(&own), duplicate, [](std::intptr_t /*copy*/) {}, exchange,
            all_gather});
    } catch (const std::exception& error) {
      ADD_FAILURE() << "rank " << rank << " threw: " << error.what();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int rank = 1; rank < count; ++rank) others.emplace_back(run, rank);
    run(0);
  }
  EXPECT_TRUE(office.is_empty()) << "a message was never received";
}

}  // namespace graphsolve::testing
