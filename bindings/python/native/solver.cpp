#include "solver.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <optional>

#include "descriptions.hpp"
#include "graphsolve/solver.hpp"
#include "interrupts.hpp"
#include "ranks.hpp"

namespace graphsolve::python {
namespace {

struct Outcome {
  SolveResult result;
  std::vector<double> history;
  std::string remarks;
};

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

Solver make_solver(const Description& a, const Options& options, nb::handle communicator, StreamHandle stream) {
  if (communicator.is_none()) {
    return without_gil([&] {
      return std::visit([&](const auto& matrix) { return Solver(matrix, options, stream); }, a.matrix);
    });
  }
  const graphsolve_ranks ranks = ranks_of(communicator);
  return without_gil([&] {
    if (const auto* grid = std::get_if<GridMatrix>(&a.matrix))
      return Solver(ranks, *grid, a.box, options, stream);
    return Solver(ranks, std::get<CsrArrays>(a.matrix), options, stream);
  });
}

/// It is a base of BoundSolver only so that it outlives the Solver, whose enqueued work may still read it.
struct Borrowings {
  std::vector<Tensor> matrix_arrays;
  Interrupts interrupts{};
};

/// Python's side holds a lock around every call.
class BoundSolver : Borrowings, public Solver {
 public:
  BoundSolver(const Description& a, const Options& options, const nb::object& observer, nb::handle communicator,
              StreamHandle stream)
      : Borrowings{a.arrays}, Solver(make_solver(a, options, communicator, stream)) {
    // A caching allocator hands out a few addresses in turn, for b and for x.
    constexpr int graphs = 8;
    host({graphs, interrupts.stop_request(), [this] { interrupts.look(); },
          observer.is_none() ? VectorFunction() : calling(observer, rows(), is_on_gpu())});
  }

  void take(const nb::dict& given, std::uintptr_t stream) {
    const Description a(given, is_on_gpu());
    exclusively(
        [&] { std::visit([&](const auto& matrix) { update(matrix, stream_from(stream)); }, a.matrix); });
    matrix_arrays = a.arrays;
  }

  void take_values(const Tensor& values, std::uintptr_t stream) {
    require_reachable(values, "values", is_on_gpu());
    // After a failure the solver may point to the old values or to the new ones.
    matrix_arrays.push_back(values);
    exclusively(
        [&] { with_reals(values, [&](const auto& given) { update_values(given, stream_from(stream)); }); });
    constexpr int index_arrays = 2;
    matrix_arrays.erase(matrix_arrays.begin() + index_arrays, matrix_arrays.end() - 1);
  }

  void refresh(std::uintptr_t stream) {
    exclusively([&] { enqueue_update(stream_from(stream)); });
  }

  Outcome solve_now(const Tensor& b, const Tensor& x, std::uintptr_t stream, bool from_zero) {
    SolveResult found;
    interruptibly(b, x, stream, [&](const auto& rhs, const auto& solution) {
      found = solve(rhs, solution, Call{stream_from(stream), from_zero});
    });
    return outcome_of(found);
  }

  /// Both arrays are dense, with a vector in each row.
  nb::list solve_rows(const Tensor& b, const Tensor& x, std::uintptr_t stream, bool from_zero) {
    std::vector<Outcome> outcomes;
    interruptibly(b, x, stream, [&](const auto& rhs, const auto& solution) {
      solve_many_any(static_cast<std::int64_t>(b.shape(0)), input(rhs), output(solution),
                     Call{stream_from(stream), from_zero},
                     [&](const SolveResult& found) { outcomes.push_back(outcome_of(found)); });
    });
    nb::list list;
    for (Outcome& outcome : outcomes) list.append(std::move(outcome));
    return list;
  }

  void solve_later(const Tensor& b, const Tensor& x, std::uintptr_t stream, bool from_zero) {
    with_vectors(b, x, [&](const auto& rhs, const auto& solution) {
      enqueue(rhs, solution, Call{stream_from(stream), from_zero, false});
    });
  }

  Outcome wait_for_outcome(std::uintptr_t stream) {
    Outcome outcome;
    exclusively([&] {
      const SolveResult last = result(stream_from(stream));
      outcome = {last, residual_history(stream_from(stream)), explain(last)};
    });
    return outcome;
  }

  /// Host arrays must be dense doubles.
  void apply_preconditioner(const Tensor& r, const Tensor& z, std::uintptr_t stream) {
    if (!is_on_gpu() || python::is_on_gpu(r)) {
      with_vectors(r, z, [&](const auto& in, const auto& out) { precondition(in, out, stream_from(stream)); });
      return;
    }
    const std::size_t bytes = rows() * sizeof(double);
    if (r.nbytes() != bytes || z.nbytes() != bytes) throw InputError("r must be one vector of float64");
    exclusively([&] {
      if (!staged_ || staged_->size() != 2 * rows()) staged_.emplace(options().device, 2 * rows());
      double* in = staged_->data();
      copy_bytes(in, r.data(), bytes, true, nullptr);
      precondition(in, in + rows());
      copy_bytes(const_cast<void*>(z.data()), in + rows(), bytes, true, nullptr);
    });
  }

 private:
  template <class Work>
  void exclusively(const Work& work) {
    if (is_busy_) throw InputError("a solver cannot be used from within its own callback or preconditioner");
    is_busy_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> reset(&is_busy_, [](bool* flag) { *flag = false; });
    without_gil(work);
  }

  template <class Use>
  void with_vectors(const Tensor& in, const Tensor& out, const Use& use) {
    require_reachable(in, "b", is_on_gpu());
    require_reachable(out, "x", is_on_gpu());
    exclusively([&] {
      with_reals(in,
                 [&](const auto& first) { with_reals(out, [&](const auto& second) { use(first, second); }); });
    });
  }

  template <class Use>
  void interruptibly(const Tensor& b, const Tensor& x, std::uintptr_t stream, const Use& use) {
    with_vectors(b, x, [&](const auto& rhs, const auto& solution) {
      interrupts.begin();
      try {
        use(rhs, solution);
      } catch (...) {
        raise_interrupt(stream);
        throw;
      }
      raise_interrupt(stream);
    });
  }

  /// `found` must be the result of the last solve.
  Outcome outcome_of(const SolveResult& found) const { return {found, last_history(), explain(found)}; }

  void raise_interrupt(std::uintptr_t stream) {
    const std::exception_ptr raised = interrupts.end();
    if (!raised) return;
    // The device learns at the next wait that the request is withdrawn, and a captured solve has no wait.
    std::ignore = result(stream_from(stream));
    std::rethrow_exception(raised);
  }

  std::optional<Array> staged_;
  bool is_busy_ = false;
};

void define_outcome(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def_prop_ro("status", [](const Outcome& outcome) { return name_of(outcome.result.status); })
      .def_prop_ro("code", [](const Outcome& outcome) { return static_cast<int>(outcome.result.status); })
      .def_prop_ro("converged", [](const Outcome& outcome) { return is_success(outcome.result.status); })
      .def_prop_ro("iterations", [](const Outcome& outcome) { return outcome.result.iterations; })
      .def_prop_ro("relative_residual", [](const Outcome& outcome) { return outcome.result.relative_residual; })
      .def_prop_ro("projected_out", [](const Outcome& outcome) { return outcome.result.projected_out; })
      .def_prop_ro("history",
                   [](const Outcome& outcome) {
                     return nb::bytes(outcome.history.data(), outcome.history.size() * sizeof(double));
                   })
      .def_ro("remarks", &Outcome::remarks);
  module.def("status_name", [](int code) { return name_of(static_cast<Status>(code)); });
}

}  // namespace

void define_solver(nb::module_& module) {
  define_outcome(module);
  nb::class_<Options>(module, "Options")
      .def("__init__",
           [](Options* place, const std::string& yaml) { new (place) Options(Options::parse(yaml)); })
      .def("set_array",
           [](Options& options, const std::string& key,
              const nb::ndarray<const double, nb::c_contig, nb::device::cpu>& values) {
             const auto copy =
                 std::make_shared<const std::vector<double>>(values.data(), values.data() + values.size());
             if (key == "near_null") options.amg.near_null = copy;
             if (key == "coordinates") options.amg.coordinates = copy;
             if (key == "blocks") options.schur_blocks = copy;
           })
      .def("set_preconditioner", [](Options& options, nb::object function, std::size_t size) {
        options.custom_preconditioner = calling(std::move(function), size, options.device.is_gpu());
      });
  nb::class_<BoundSolver>(module, "Solver")
      .def(
          "__init__",
          [](BoundSolver* place, const nb::dict& a, const Options& options, const nb::object& observer,
             nb::handle communicator, std::uintptr_t stream) {
            const bool is_on_gpu = without_gil([&] { return options.device.is_gpu(); });
            new (place)
                BoundSolver(Description(a, is_on_gpu), options, observer, communicator, stream_from(stream));
          },
          nb::arg("a"), nb::arg("options"), nb::arg("observer").none(), nb::arg("comm").none(),
          nb::arg("stream"))
      .def("update", &BoundSolver::take)
      .def("update_values", &BoundSolver::take_values)
      .def("refresh", &BoundSolver::refresh)
      .def("solve", &BoundSolver::solve_now)
      .def("solve_rows", &BoundSolver::solve_rows)
      .def("enqueue", &BoundSolver::solve_later)
      .def("wait", &BoundSolver::wait_for_outcome)
      .def("precondition", &BoundSolver::apply_preconditioner)
      .def("sealed_regions", [](const BoundSolver& solver) { return solver.sealed_regions(); })
      .def("choice", [](const BoundSolver& solver) { return solver.choice(); })
      .def("is_on_gpu", [](const BoundSolver& solver) { return solver.is_on_gpu(); })
      .def("captures", [](const BoundSolver& solver) { return solver.graph_counts().captures; });
}

}  // namespace graphsolve::python
