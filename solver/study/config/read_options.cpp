#include "solver/study/config/read_options.hpp"

#include <fmt/format.h>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

void read_device(const Setting& device, Device& options) {
  const std::string word = lower_case(device.text);
  if (!word.starts_with("gpu:")) {
    options.kind = choice<DeviceKind>(device);
    return;
  }
  const auto ordinal = parse_integer(std::string_view(word).substr(4));
  if (!ordinal || *ordinal < 0 || *ordinal > 9999)
    device.refuse("expected a GPU's number after 'gpu:', as --devices lists it");
  options.kind = DeviceKind::gpu;
  options.ordinal = static_cast<int>(*ordinal);
}

void read_preconditioner_keys(const Setting& map, const ValueReader& values, std::optional<Count> unknowns,
                              SolverOptions& options) {
  const PreconditionerKind kind = options.preconditioner;
  if (kind == PreconditionerKind::chebyshev) {
    map.require_keys({"type", "degree"});
  } else if (kind == PreconditionerKind::amg) {
    map.require_keys({"type", "block_size", "near_null"});
  } else {
    map.require_keys({"type"});
  }
  if (const Setting* degree = map.find("degree"))
    options.chebyshev_degree = static_cast<int>(values.count(*degree));
  if (const Setting* block = map.find("block_size")) {
    options.amg.block_size = static_cast<int>(values.count(*block));
    if (unknowns && *unknowns % options.amg.block_size != 0)
      block->refuse(fmt::format("must divide the number of unknowns, {}", *unknowns));
  }
  if (const Setting* file = map.find("near_null"))
    options.amg.near_null = values.files().vectors(*file, unknowns);
}

}  // namespace

SolverOptions read_solver(const Setting& solver, const ValueReader& values, std::optional<Count> unknowns) {
  const Setting& given = solver.at("preconditioner");
  const Setting* preconditioner = given.is_map() ? &given.at("type") : &given;
  SolverOptions options;
  options.method = choice<Method>(solver.at("method"));
  options.preconditioner = choice<PreconditionerKind>(*preconditioner);
  if (given.is_map()) read_preconditioner_keys(given, values, unknowns, options);
  options.restart = values.count(solver.at("restart"));
  options.stopping.rtol = values.non_negative(solver.at("rtol"));
  options.stopping.atol = values.non_negative(solver.at("atol"));
  options.stopping.max_iterations = values.count(solver.at("max_iterations"));
  options.relaxation = values.number(solver.at("relaxation"));
  options.precision = choice<Precision>(solver.at("precision"));
  options.reproducible = choice<int>(solver.at("reproducible")) % 2 != 0;

  if (options.relaxation <= 0 || options.relaxation >= 2)
    solver.at("relaxation").refuse("must be above 0 and below 2");
  const std::string_view method = name_in(method_names, options.method);
  if (!takes_preconditioner(options.method) && !is_word(*preconditioner, "auto") &&
      !is_word(*preconditioner, "none") && !is_word(*preconditioner, method)) {
    preconditioner->refuse(fmt::format("method {} takes no preconditioner (allowed: auto, none)", method));
  }
  return options;
}

ExecutionOptions read_execution(const Setting& execution, const ValueReader& values) {
  const auto count_or_auto = [&](const char* name) {
    return is_word(execution.at(name), "auto") ? 0 : static_cast<int>(values.count(execution.at(name)));
  };
  ExecutionOptions options;
  read_device(execution.at("device"), options.device);
  if (!is_word(execution.at("mode"), "auto")) options.run.mode = choice<Mode>(execution.at("mode"));
  options.run.check_every = count_or_auto("check_every");
  options.device.threads = count_or_auto("threads");
  if (choice<int>(execution.at("memory")) != 0) options.memory = MemoryKind::managed;
  if (const Setting* spmv = execution.find("spmv")) options.spmv = choice<Spmv>(*spmv);
  return options;
}

}  // namespace graphsolve
