#include "graphsolve/replay.hpp"

#include "graphs/api/device_choice.hpp"
#include "graphs/core/recorder.hpp"

namespace graphsolve {

struct Replay::State {
  std::unique_ptr<Executor> executor;
  std::unique_ptr<Runner> runner = executor->make_runner({});
};

Replay::Replay(const Device& device) : state_(std::make_unique<State>(State{choose_device(device).executor})) {}
Replay::Replay(Replay&& other) noexcept = default;
Replay& Replay::operator=(Replay&& other) noexcept = default;
Replay::~Replay() = default;

void Replay::record(std::function<void(StreamHandle)> work) {
  if (!work) throw InputError("there is no work to record");
  Recorder rec;
  rec.call("the caller's work",
           [work = std::move(work)](void* stream) { work(static_cast<StreamHandle>(stream)); });
  state().runner->load(rec.finish());
}

void Replay::launch(StreamHandle stream) { state().runner->enqueue(stream); }

void Replay::wait() { state().executor->interop().wait_for_enqueued(); }

GraphCounts Replay::graph_counts() const { return state().runner->counts(); }

Replay::State& Replay::state() const { return live_state(state_, "Replay"); }

}  // namespace graphsolve
