#include "solver/engine/catalog.hpp"

#include "solver/amr/composite_multigrid.hpp"
#include "solver/krylov/bicgstab.hpp"
#include "solver/krylov/conjugate_gradient.hpp"
#include "solver/krylov/gmres.hpp"
#include "solver/krylov/richardson.hpp"
#include "solver/krylov/weighted_jacobi.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "solver/preconditioners/chebyshev.hpp"
#include "solver/preconditioners/custom.hpp"
#include "solver/preconditioners/direct/direct_solve.hpp"
#include "solver/preconditioners/identity.hpp"
#include "solver/preconditioners/incomplete_lu.hpp"
#include "solver/preconditioners/jacobi.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"
#include "solver/preconditioners/schur/schur.hpp"
#include "solver/preconditioners/split/split_multigrid.hpp"
#include "solver/preconditioners/transform/transform.hpp"

namespace graphsolve {
namespace {

using enum PreconditionerRow::Needs;

template <class Base, class Derived>
std::unique_ptr<Base> make(Executor& executor) {
  return std::make_unique<Derived>(executor);
}

template <class M>
constexpr MethodRow method(std::string_view name, std::optional<PreconditionerKind> own = {}) {
  return {name, &make<IterativeMethod, M>, &M::bytes, own};
}

template <class P>
constexpr PreconditionerRow preconditioner(std::string_view name, unsigned needs = nothing,
                                           PreconditionerRow::Keys keys = {}) {
  return {name, &make<Preconditioner, P>, &P::bytes, needs, keys};
}

constexpr std::array methods{
    MethodRow{"auto"},
    method<WeightedJacobi>("jacobi", PreconditionerKind::jacobi),
    method<ConjugateGradient>("cg"),
    method<ConjugateGradient>("multigrid", PreconditionerKind::multigrid),
    method<Bicgstab>("bicgstab"),
    method<Gmres>("gmres"),
    method<Richardson>("richardson"),
};

constexpr std::array preconditioners{
    PreconditionerRow{"auto"},
    preconditioner<IdentityPreconditioner>("none"),
    preconditioner<JacobiPreconditioner>("jacobi", diagonal),
    preconditioner<GeometricMultigrid>("multigrid", grid),
    preconditioner<ChebyshevPreconditioner>("chebyshev", diagonal, {"degree"}),
    preconditioner<AlgebraicMultigrid>(
        "amg", diagonal | entries,
        {"block_size", "near_null", "coordinates", "coarsening", "smoother", "sweeps"}),
    preconditioner<IncompleteLu>("ilu0", entries),
    preconditioner<Transform>("transform", grid),
    preconditioner<DirectSolve>("direct", entries),
    preconditioner<SchurPreconditioner>("schur", entries, {"blocks"}),
};

// These preconditioners have no PreconditionerKind of their own.
constexpr PreconditionerRow callers_function = preconditioner<CustomPreconditioner>("custom");
constexpr PreconditionerRow split_multigrid = preconditioner<SplitMultigrid>("multigrid", grid);
constexpr PreconditionerRow composite_multigrid = preconditioner<CompositeMultigrid>("multigrid", grid);

template <class Row, std::size_t N>
constexpr std::array<std::string_view, N> names_in(const std::array<Row, N>& rows) {
  std::array<std::string_view, N> names;
  std::ranges::transform(rows, names.begin(), &Row::name);
  return names;
}

template <class Row, std::size_t N, class Enum>
const Row& row_in(const std::array<Row, N>& rows, Enum value, const char* what) {
  const auto position = static_cast<std::size_t>(value);
  if (position >= N)
    throw InputError(std::string(what) + " cannot be " + std::to_string(static_cast<int>(value)));
  return rows[position];
}

}  // namespace

const MethodRow& row_of(Method method) { return row_in(methods, method, "method"); }
const PreconditionerRow& row_of(PreconditionerKind kind) {
  return row_in(preconditioners, kind, "preconditioner");
}

const PreconditionerRow& preconditioner_for(const Options& options, Multigrid multigrid) {
  if (options.custom_preconditioner) return callers_function;
  if (options.method == Method::richardson) return row_of(inverse_for_richardson(options.preconditioner));
  const PreconditionerKind kind = row_of(options.method).own_preconditioner.value_or(options.preconditioner);
  if (kind != PreconditionerKind::multigrid || multigrid == Multigrid::geometric) return row_of(kind);
  return multigrid == Multigrid::split ? split_multigrid : composite_multigrid;
}

std::span<const std::string_view> method_names() {
  static constexpr auto names = names_in(methods);
  return names;
}

std::span<const std::string_view> preconditioner_names() {
  static constexpr auto names = names_in(preconditioners);
  return names;
}

}  // namespace graphsolve
