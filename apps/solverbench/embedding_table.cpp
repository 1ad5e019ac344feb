#include <algorithm>

#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {
namespace {

/// The median microseconds that `work` keeps the host busy, after a warm-up. `before` is not timed.
double host_microseconds(int repeats, const std::function<void()>& before, const std::function<void()>& work) {
  std::vector<double> times;
  for (int n = 0; n <= repeats; ++n) {
    before();
    const Stopwatch watch;
    work();
    if (n > 0) times.push_back(1000 * watch.milliseconds());
  }
  return median(times);
}

class EmbeddingCase {
 public:
  EmbeddingCase(Executor& executor, const Grid& grid, int repeats)
      : options_{.preconditioner = PreconditionerKind::multigrid, .device = device_of(executor)},
        matrix_{counts_of(grid)},
        solver_(matrix_, options_),
        host_b_(to_host(executor, Workbench(executor, solver_.rows(), 0).b())),
        b_(options_.device, host_b_),
        x_{Array(options_.device, b_.size()), Array(options_.device, b_.size())},
        repeats_(repeats) {
    from_zero_.start_from_zero = true;
  }

  Figures measure() {
    const double build = build_anew();
    const double patch = host_microseconds(
        many(), [&] { std::swap(x_[0], x_[1]); }, [&] { solver_.prepare(b_, x_[0], from_zero_); });
    const double enqueue = host_microseconds(
        many(), [&] { static_cast<void>(solver_.result()); }, [&] { solver_.enqueue(b_, x_[0], from_zero_); });
    successful(solver_.result());
    const double on_device =
        host_microseconds(repeats_, [] {}, [&] { successful(solver_.solve(b_, x_[0], from_zero_)); });
    std::vector<double> host_x(host_b_.size());
    const double on_host =
        host_microseconds(repeats_, [] {}, [&] { successful(solver_.solve(host_b_, host_x, from_zero_)); });
    return {build, patch, build / patch, enqueue, on_device, on_host, managed(true), managed(false)};
  }

 private:
  int many() const { return 10 * repeats_; }

  double build_anew() {
    Solver fresh(matrix_, options_);
    return host_microseconds(
        repeats_, [&] { fresh = Solver(matrix_, options_); }, [&] { fresh.prepare(b_, x_[0], from_zero_); });
  }

  /// The host has written b and x before, and reads x afterwards, as it would in a program that needs them
  /// managed.
  double managed(bool prefetch) {
    Array b(options_.device, b_.size(), Memory::managed);
    Array x(options_.device, b_.size(), Memory::managed);
    Call call;
    call.prefetch = call.prefetch_back = prefetch;
    const auto write = [&] {
      std::ranges::copy(host_b_, b.data());
      std::fill_n(x.data(), x.size(), 0);
    };
    return host_microseconds(repeats_, write, [&] {
      successful(solver_.solve(b, x, call));
      constexpr std::int64_t values_per_page = 512;
      for (std::int64_t n = 0; n < x.size(); n += values_per_page) {
        if (!std::isfinite(x.data()[n])) throw Error("a managed solution is not finite");
      }
    });
  }

  Options options_;
  GridMatrix matrix_;
  Solver solver_;
  std::vector<double> host_b_;
  Array b_;
  std::array<Array, 2> x_;
  Call from_zero_;
  int repeats_;
};

}  // namespace

Table embedding_table(Executor& executor, const Settings& settings) {
  Table table{"embedding",
              "The public Solver with multigrid, in host microseconds: graphs, enqueue, and solves by where b "
              "and x are",
              {"build", "patch", "cheaper", "enqueue", "device", "host", "managed", "no_prefetch"}};
  for (const Grid& grid : {unit_box(2, 128), unit_box(2, 1024), unit_box(3, 128)}) {
    if (settings.includes(label_of(grid), grid.cells.cells()))
      table.rows.push_back({label_of(grid), EmbeddingCase(executor, grid, settings.repeats).measure()});
  }
  return table;
}

}  // namespace graphsolve::bench
