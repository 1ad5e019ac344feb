#include "graphsolve/replay.hpp"

#include <cstdlib>
#include <string_view>

#include "graphs/api/device_choice.hpp"
#include "graphs/core/recorder.hpp"
#include "graphs/cpu/pretended_capture.hpp"

namespace graphsolve {
namespace {

bool is_strict() {
  const char* value = std::getenv("GRAPHSOLVE_STRICT_REPLAY");
  return value != nullptr && std::string_view(value) == "1";
}

std::function<void(StreamHandle)> as_if_captured_now(std::function<void(StreamHandle)> work) {
  return [work = std::move(work), tick = next_tick()](StreamHandle stream) {
    const PretendedCapture capture(tick);
    work(stream);
  };
}

}  // namespace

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
  if (!state().executor->is_gpu() && is_strict()) work = as_if_captured_now(std::move(work));
  Recorder rec;
  rec.call("the caller's work",
           [work = std::move(work)](void* stream) { work(static_cast<StreamHandle>(stream)); });
  state().runner->load(rec.finish());
}

void Replay::launch(StreamHandle stream) {
  if (state().executor->interop().is_capturing(stream))
    throw InputError("a graph cannot be launched into a capture");
  state().runner->enqueue(stream);
}

void Replay::wait() { state().executor->interop().wait_for_enqueued(); }

GraphCounts Replay::graph_counts() const { return state().runner->counts(); }

Replay::State& Replay::state() const { return live_state(state_, "Replay"); }

}  // namespace graphsolve
