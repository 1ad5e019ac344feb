#include <cstdlib>
#include <cstring>
#include <set>

#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "graphs/api/device_choice.hpp"
#include "graphsolve/graphsolve.hpp"
#include "solver/engine/callers_grid.hpp"
#include "solver/operators/grid/partition.hpp"

namespace graphsolve::bench {
namespace {

/// A communicator of one rank, for a run without a launcher.
graphsolve_ranks lone_rank() {
  const auto exchange = [](std::intptr_t /*copy*/, const graphsolve_message* messages, std::int32_t count) {
    // Its one message is to itself, and the receiving end comes first.
    if (count == 2) std::memcpy(messages[0].data, messages[1].data, messages[0].bytes);
    return count == 2 ? 0 : 1;
  };
  return {0,
          1,
          0,
          [](std::intptr_t, std::intptr_t*) { return 0; },
          [](std::intptr_t) {},
          exchange,
          [](std::intptr_t, void*, std::int64_t) { return 0; }};
}

/// What one rank passes in one iteration.
struct MessageCounts {
  double sums = 0, gathers = 0, exchanges = 0, sent_bytes = 0, gathered_bytes = 0;
};

void count_innermost(const Program& program, MessageCounts& counts) {
  for (const Step& step : program) {
    if (const auto* loop = std::get_if<LoopStep>(&step.action)) {
      counts = {};
      count_innermost(loop->body, counts);
      return;
    }
    const auto* call = std::get_if<CallStep>(&step.action);
    if (call == nullptr || !call->messages) continue;
    const bool is_sum = call->name.starts_with("sum");
    double& gathers = is_sum ? counts.sums : counts.gathers;
    (call->messages->gathered == nullptr ? counts.exchanges : gathers) += 1;
    if (!is_sum) counts.gathered_bytes += static_cast<double>(call->messages->bytes_each);
    for (const Message& message : call->messages->list)
      counts.sent_bytes += message.is_send != 0 ? static_cast<double>(message.bytes) : 0;
  }
}

MessageCounts count_messages(const graphsolve_ranks& table, const GridMatrix& a, const Box& box,
                             const Options& options) {
  const ChosenDevice device = choose_device(options.device, std::make_shared<Communicator>(table));
  const CallersGrid given(*device.executor, a, &box);
  const GridOperator matrix(*device.executor, given.grid(), given.coefficients(), given.partition());
  const Buffer<double> vectors(*device.executor, 2 * matrix.size());
  LinearSolver solver(*device.executor, {Mode::stream});
  solver.set_operator(matrix, options);
  solver.prepare({vectors.data(), matrix.size()}, {vectors.data() + matrix.size(), matrix.size()});
  MessageCounts counts;
  count_innermost(solver.program(), counts);
  return counts;
}

Figures measure(const graphsolve_ranks& ranks, Count side, const Settings& settings) {
  GridMatrix alone{{side, side, side}};
  alone.boundary.fill(Boundary::periodic());
  // The cells of a cube that is split stand for the boxes.
  constexpr Index fine = 1 << 10;
  const Partition cube = Partition::split({fine, fine, fine}, ranks.count, ranks.rank);
  GridMatrix whole = alone;
  Box box{{}, alone.cells};
  for (int axis = 0; axis < 3; ++axis) {
    std::set<Index> cuts;
    for (const CellBox& other : cube.boxes) cuts.insert(other.lower.at(axis));
    whole.upper.at(axis) = static_cast<double>(cuts.size());
    whole.cells[axis] *= std::ssize(cuts);
    box.first.push_back(side * std::distance(cuts.begin(), cuts.find(cube.own().lower.at(axis))));
  }
  Options options = with_multigrid();
  options.device = settings.device;
  options.mode = settings.run.mode;
  const MessageCounts counts = count_messages(ranks, whole, box, options);
  std::vector<double> values = random_values(side * side * side + ranks.rank);
  values.resize(side * side * side);
  const Array b(options.device, values);
  Array x(options.device, b.size());
  Solver lone(alone, options);
  Solver shared(ranks, whole, box, options);
  SolveResult result;
  const auto solve = [&](Solver& solver) {
    return [&] { result = successful(solver.solve(b, x, {.start_from_zero = true})); };
  };
  const double alone_ms = median_times(settings.repeats, {solve(lone)}).front();
  const double shared_ms = median_times(settings.repeats, {solve(shared)}).front();
  return {ranks.count,
          result.iterations,
          shared_ms,
          alone_ms,
          alone_ms / shared_ms,
          static_cast<double>(shared.memory_bytes()) / static_cast<double>(b.size()),
          static_cast<double>(lone.memory_bytes()) / static_cast<double>(b.size()),
          counts.sums,
          counts.gathers,
          counts.exchanges,
          counts.sent_bytes / 1000,
          counts.gathered_bytes / 1000};
}

}  // namespace

Table scaling_table(Executor& /*executor*/, const Settings& settings) {
  Table table{"scaling",
              "Weak scaling of multigrid CG on a periodic box, by the cells of each rank; messages are rank "
              "0's in one iteration",
              {"ranks", "iterations", "solve_ms", "alone_ms", "efficiency", "bytes_a_cell", "alone_bytes",
               "sums", "gathers", "exchanges", "sent_kb", "gathered_kb"}};
  // One rank then shows what the halos cost.
  setenv("GRAPHSOLVE_HALOS_TO_SELF", "1", 0);
  setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", 0);
  const graphsolve_ranks ranks = settings.ranks != nullptr ? *settings.ranks : lone_rank();
  for (const Count side : {32, 64, 128, 256}) {
    const std::string label = label_of(unit_box(3, side));
    if (settings.includes(label, side * side * side))
      table.rows.push_back({label, measure(ranks, side, settings)});
  }
  return table;
}

}  // namespace graphsolve::bench
