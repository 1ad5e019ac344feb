#include "solver/krylov/lockstep.hpp"

#include <stdexcept>

#include "solver/krylov/column_kernels.hpp"

namespace graphsolve {
namespace {

bool is_meeting(const Step& step) {
  const auto* call = std::get_if<CallStep>(&step.action);
  return call != nullptr && !call->enqueue;
}

void append(Program& program, const std::function<void(Recorder&)>& record) {
  Recorder rec;
  record(rec);
  std::ranges::move(rec.finish(), std::back_inserter(program));
}

void append_loop(Program& woven, const std::vector<const LoopStep*>& loops, View<Flag> flags,
                 const std::function<void(Recorder&)>& at_meeting) {
  if (flags.size == 0) throw std::logic_error("the loops in lockstep are nested too deeply");
  IsAnyRunning test{{}, flags.data};
  std::vector<const Program*> bodies;
  std::vector<std::pair<const Flag*, std::function<void()>>> cuts;
  for (const LoopStep* loop : loops) {
    test.flags.at(bodies.size()) = loop->running;
    bodies.push_back(&loop->body);
    if (loop->cut_short) cuts.emplace_back(loop->running, loop->cut_short);
  }
  LoopStep all{flags.data, in_lockstep(bodies, {flags.data + 1, flags.size - 1}, at_meeting), {}, true};
  // Only the CPU cuts a loop short, so the flags are within reach.
  if (!cuts.empty()) {
    all.cut_short = [cuts] {
      for (const auto& [running, cut] : cuts) {
        if (*running != 0) cut();
      }
    };
  }
  for (Program* place : {&woven, &all.body}) append(*place, [&](Recorder& rec) { rec.run(test); });
  woven.emplace_back().action = std::move(all);
}

}  // namespace

void record_meeting(Recorder& rec) { rec.call("meeting", {}); }

Program in_lockstep(std::span<const Program* const> programs, View<Flag> flags,
                    const std::function<void(Recorder&)>& at_meeting) {
  const Program& first = *programs.front();
  if (std::ranges::any_of(programs, [&](const Program* other) { return other->size() != first.size(); }))
    throw std::logic_error("the programs in lockstep differ");
  Program woven;
  for (std::size_t n = 0; n < first.size(); ++n) {
    if (is_meeting(first[n])) {
      append(woven, at_meeting);
    } else if (std::holds_alternative<LoopStep>(first[n].action)) {
      std::vector<const LoopStep*> loops;
      for (const Program* program : programs) loops.push_back(&std::get<LoopStep>((*program)[n].action));
      append_loop(woven, loops, flags, at_meeting);
    } else {
      for (const Program* program : programs) woven.push_back((*program)[n]);
    }
  }
  return woven;
}

}  // namespace graphsolve
