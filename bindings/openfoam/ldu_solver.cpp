// Registers the lduMatrix solver `graphsolve` when OpenFOAM opens this library.
#include <Time.H>

#include <cfenv>
#include <map>

#include "field_system.hpp"

namespace graphsolve::foam {
namespace {

using Foam::label;
using Foam::scalarField;
using Foam::word;

/// OpenFOAM traps invalid operations, and the kernels find bad values by computing with them.
class WithoutTraps {
 public:
  WithoutTraps() { std::feholdexcept(&before_); }
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;
  ~WithoutTraps() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

/// OpenFOAM makes a new solver for every solve, so the systems live in the mesh's registry.
class KeptSystems final : public Foam::regIOobject {
 public:
  static KeptSystems& of(const Foam::objectRegistry& mesh) {
    const word name = "graphsolveSystems";
    auto* kept = mesh.getObjectPtr<KeptSystems>(name);
    return kept != nullptr ? *kept : store(new KeptSystems({name, mesh.time().constant(), mesh}));
  }

  /// The key is the field's name and the configuration's.
  std::map<std::pair<std::string, std::string>, std::unique_ptr<FieldSystem>> systems;

  bool writeData(Foam::Ostream& /*out*/) const override { return true; }

 private:
  explicit KeptSystems(const Foam::IOobject& io) : regIOobject(io) {}
};

class LduSolver final : public LduSystem {
 public:
  TypeName("graphsolve");

  using LduSystem::LduSystem;

  Foam::solverPerformance solve(scalarField& psi, const scalarField& source,
                                Foam::direction component) const override;

 private:
  label communicator() const { return matrix_.mesh().comm(); }
  bool has_converged(Foam::solverPerformance& performance) const {
    return performance.checkConvergence(tolerance_, relTol_, log_);
  }
  scalarField product_with(const scalarField& psi, Foam::direction component) const;
  FieldSystem& follow_or_build(std::unique_ptr<FieldSystem>& kept, Foam::direction component) const;
  void iterate(FieldSystem& system, scalarField& psi, const scalarField& source, Foam::direction component,
               double norm_factor, scalarField& residual, Foam::solverPerformance& performance) const;
  std::string config() const { return controlDict_.getOrDefault<Foam::fileName>("config", {}).expand(); }
};

defineTypeNameAndDebug(LduSolver, 0);
const LduSystem::addsymMatrixConstructorToTable<LduSolver> for_symmetric_matrices;
const LduSystem::addasymMatrixConstructorToTable<LduSolver> for_asymmetric_matrices;

scalarField LduSolver::product_with(const scalarField& psi, Foam::direction component) const {
  scalarField product(psi.size());
  matrix_.Amul(product, psi, interfaceBouCoeffs_, interfaces_, component);
  return product;
}

Foam::solverPerformance LduSolver::solve(scalarField& psi, const scalarField& source,
                                         Foam::direction component) const {
  Foam::solverPerformance performance(typeName, fieldName_);
  const scalarField product = product_with(psi, component);
  scalarField residual(psi.size());
  const double norm_factor = normFactor(psi, source, product, residual);
  residual = source - product;
  matrix_.setResidualField(residual, fieldName_, true);
  performance.finalResidual() = performance.initialResidual() =
      Foam::gSumMag(residual, communicator()) / norm_factor;

  if (!has_converged(performance) || minIter_ > 0) {
    // The coarse levels of GAMG have no registry.
    std::unique_ptr<FieldSystem> for_this_solve;
    std::unique_ptr<FieldSystem>& kept =
        matrix_.mesh().hasDb() ? KeptSystems::of(matrix_.mesh().thisDb()).systems[{fieldName_, config()}]
                               : for_this_solve;
    try {
      const WithoutTraps without_traps;
      iterate(follow_or_build(kept, component), psi, source, component, norm_factor, residual, performance);
    } catch (const Error& error) {
      kept.reset();
      FatalErrorInFunction << "graphsolve cannot solve for " << fieldName_ << ": " << error.what()
                           << Foam::exit(Foam::FatalError);
    }
  }
  matrix_.setResidualField(residual, fieldName_, false);
  return performance;
}

FieldSystem& LduSolver::follow_or_build(std::unique_ptr<FieldSystem>& kept, Foam::direction component) const {
  if (!kept || !kept->follow(*this, component)) {
    // The old one goes first, so that both need not fit into memory.
    kept.reset();
    kept = std::make_unique<FieldSystem>(*this, component, config());
    if (log_ > 0 && matrix_.mesh().hasDb()) {
      Foam::Info << typeName << ":  Built for " << fieldName_ << " on the "
                 << (kept->solver().is_on_gpu() ? "GPU" : "CPU") << ": " << kept->solver().choice().c_str()
                 << Foam::endl;
    }
  }
  return *kept;
}

/// OpenFOAM's own product judges each correction, which also brings in the jumps of cyclic patches.
void LduSolver::iterate(FieldSystem& system, scalarField& psi, const scalarField& source,
                        Foam::direction component, double norm_factor, scalarField& residual,
                        Foam::solverPerformance& performance) const {
  const auto cells =
      Foam::returnReduce<double>(psi.size(), Foam::sumOp<double>(), Foam::UPstream::msgType(), communicator());
  // OpenFOAM sums magnitudes, and that sum is at most √cells times the 2-norm.
  const double enough =
      0.99 * std::max(tolerance_, relTol_ * performance.initialResidual()) * norm_factor / std::sqrt(cells);
  const label most = std::max({maxIter_, minIter_, label{1}});
  label& iterations = performance.nIterations();
  while (true) {
    const double norm = std::sqrt(Foam::gSumSqr(residual, communicator()));
    if (norm == 0) return;
    if (!std::isfinite(norm))
      throw InputError("the field, the source or the matrix has a value that is not finite");
    // Halving takes an iteration even where only `minIter` asks for one.
    const double target = std::clamp(enough, norm * std::numeric_limits<double>::epsilon(), norm / 2);
    const SolveResult result = system.correct(psi, residual, target, most - iterations);
    iterations += static_cast<label>(result.iterations);
    residual = source - product_with(psi, component);
    const double before =
        std::exchange(performance.finalResidual(), Foam::gSumMag(residual, communicator()) / norm_factor);

    const bool is_done = has_converged(performance) || performance.finalResidual() > before / 2;
    if (iterations < most && result.iterations > 0 && is_success(result.status) &&
        (!is_done || iterations < minIter_))
      continue;
    const std::string remark = system.solver().explain(result);
    if (!performance.converged() && result.status != Status::max_iterations && !remark.empty())
      WarningInFunction << "graphsolve, solving for " << fieldName_ << ": " << remark.c_str() << Foam::endl;
    return;
  }
}

}  // namespace
}  // namespace graphsolve::foam
