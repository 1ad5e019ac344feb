#pragma once

#include <span>
#include <string_view>

#include "solver/krylov/iterative_method.hpp"

// Every method and preconditioner, as one row each. The rows are in the order of the enumerators.
namespace graphsolve {

using BytesOf = double (*)(const SystemShape&, const Options&);

struct MethodRow {
  std::string_view name;
  std::unique_ptr<IterativeMethod> (*make)(Executor&) = nullptr;
  BytesOf bytes = nullptr;
  /// It is set for a method that is defined by one preconditioner, and takes no other.
  std::optional<PreconditionerKind> own_preconditioner{};
};

struct PreconditionerRow {
  /// What the preconditioner asks of the operator.
  enum Needs : unsigned { nothing = 0, diagonal = 1, entries = 2, grid = 4 };
  using Keys = std::array<std::string_view, 6>;

  std::string_view name;
  std::unique_ptr<Preconditioner> (*make)(Executor&) = nullptr;
  BytesOf bytes = nullptr;
  unsigned needs = nothing;
  /// The keys of its YAML section, besides `type`.
  Keys keys{};

  bool asks_for(Needs what) const { return (needs & what) != 0; }
};

const MethodRow& row_of(Method method);
const PreconditionerRow& row_of(PreconditionerKind kind);
/// What `multigrid` stands for, which depends on the operator.
enum class Multigrid { geometric, split, composite };
/// The preconditioner that these options put to work.
const PreconditionerRow& preconditioner_for(const Options& options, Multigrid multigrid = Multigrid::geometric);

std::span<const std::string_view> method_names();
std::span<const std::string_view> preconditioner_names();

inline std::string_view name_of(Method method) { return row_of(method).name; }
inline std::string_view name_of(PreconditionerKind kind) { return row_of(kind).name; }
inline bool is_exact_inverse(PreconditionerKind kind) {
  return kind == PreconditionerKind::transform || kind == PreconditionerKind::direct;
}
/// Richardson takes the exact inverse that the options name, and otherwise the transform.
inline PreconditionerKind inverse_for_richardson(PreconditionerKind asked) {
  return is_exact_inverse(asked) ? asked : PreconditionerKind::transform;
}
inline bool takes_preconditioner(Method method) { return !row_of(method).own_preconditioner; }

}  // namespace graphsolve
