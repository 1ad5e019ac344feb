#include "solver/linalg/component.hpp"

namespace graphsolve {

void Component::refresh() {
  run_judged(executor_, [this](Recorder& rec, Verdict* verdict) { record_refresh(rec, verdict); });
}

void record_judged(Recorder& rec, Verdict* verdict, const RecordWithVerdict& record) {
  rec.make_reproducible();
  rec.run(ResetVerdict{verdict});
  record(rec, verdict);
}

void run_judged(Executor& executor, const RecordWithVerdict& record) {
  const Buffer<Verdict> verdict(executor, 1);
  run_now(executor, [&](Recorder& rec) { record_judged(rec, verdict.data(), record); });
  if (const Verdict found = verdict.download().front(); found.usable == 0)
    throw InputError(describe(found.fault));
}

}  // namespace graphsolve
