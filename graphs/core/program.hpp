#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "graphs/core/kernel.hpp"
#include "graphs/ranks/messages.hpp"

namespace graphsolve {

struct Step;

/// Steps with their arguments frozen. A Recorder makes one; a Runner runs it.
using Program = std::vector<Step>;

struct KernelStep {
  const KernelEntry* entry;
  std::shared_ptr<const void> arguments;
  Extent extent;
  const Flag* guard;
  StepStyle style;
  Selection selection{};
  SharedSum shared_sum{};
};

struct CopyToHostStep {
  void* pinned;
  const void* source;
  std::size_t bytes;
};

struct CallStep {
  std::string name;
  std::function<void(void* stream)> enqueue;
  bool is_costly = false;
  /// It is null unless the call passes messages.
  std::shared_ptr<const Messages> messages{};
  /// Only the CPU can skip messages. The flag must be the same on all ranks.
  const Flag* guard = nullptr;
};

struct LoopStep {
  const Flag* running;
  Program body;
  /// It may be empty; see `Recorder::loop_while`.
  std::function<void()> cut_short;
  bool is_brief = false;
  /// See `Recorder::loop_mostly_once`.
  bool may_begin_untested = false;

  /// A loop is not unrolled if it is brief, or if its body holds a loop or a costly call.
  bool may_unroll() const;
  /// How many times to repeat the body to get about `steps` steps.
  int repeats_for(int steps) const;
};

/// See `Recorder::beside`.
enum class Branch { main, beside, after_both };

struct Step {
  std::variant<KernelStep, CopyToHostStep, CallStep, LoopStep> action;
  Branch branch = Branch::main;
};

bool holds_loop(const Program& program);
/// These two look inside loops too.
bool holds_call(const Program& program);
bool holds_messages(const Program& program);

/// The program as Graphviz DOT.
std::string to_dot(const Program& program);

/// Joins lambdas into one visitor.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace graphsolve
