#include "solver/study/config/read_options.hpp"

#include <fmt/format.h>

#include "solver/engine/catalog.hpp"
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

/// Returns null if the dotted key is not there.
const Setting* find_dotted(const Setting& root, std::string_view key) {
  const std::size_t dot = key.find('.');
  const Setting* child = root.is_map() ? root.find(key.substr(0, dot)) : nullptr;
  return child == nullptr || dot == std::string_view::npos ? child : find_dotted(*child, key.substr(dot + 1));
}

void read_numbers(const Setting& root, const ValueReader& values, Options& options) {
  for (const NumberOption& option : number_options()) {
    const Setting* given = find_dotted(root, option.key);
    if (given == nullptr) continue;
    const double value = option.is_whole() ? static_cast<double>(values.count(*given)) : values.number(*given);
    if (const auto complaint = option.complaint(value)) given->refuse(*complaint);
    option.set(options, value);
  }
}

void require_keys_of(const PreconditionerRow& row, const Setting& map) {
  std::vector<std::string_view> names{"type"};
  std::ranges::remove_copy(row.keys, std::back_inserter(names), std::string_view());
  map.require_keys(names);
}

void read_coordinates(const Setting& file, const ValueReader& values, const OwnUnknowns& own_unknowns,
                      AmgOptions& amg) {
  const std::shared_ptr<const NumberTable> table = values.files().table(file);
  if (table->columns != 2 && table->columns != 3)
    file.refuse(fmt::format("has {} column{}; it needs one for each of 2 or 3 axes", table->columns,
                            table->columns == 1 ? "" : "s"));
  const auto axes = static_cast<int>(table->columns);
  if (amg.block_size != 1 && amg.block_size != axes)
    file.refuse(fmt::format("has {} columns, but block_size is {}", axes, amg.block_size));
  amg.block_size = axes;
  amg.coordinates = {table, &table->values};
  if (!own_unknowns) return;
  const ArrayPart own = own_unknowns(axes);
  const Count nodes = std::ssize(table->values) / axes;
  if (nodes * axes != size_of(own.shape))
    file.refuse(fmt::format("has {} nodes in {} dimensions, but there are {} unknowns", nodes, axes,
                            size_of(own.shape)));
  if (!values.files().is_shared() || own.shape.size() != 1) return;
  auto part = std::make_shared<std::vector<double>>();
  for (auto axis = table->values.begin(); axis != table->values.end(); axis += nodes)
    part->insert(part->end(), axis + own.first[0] / axes, axis + own.end[0] / axes);
  amg.coordinates = std::move(part);
}

void read_amg(const Setting& map, const ValueReader& values, const OwnUnknowns& own_unknowns, AmgOptions& amg) {
  if (const Setting* word = map.find("coarsening")) amg.coarsening = choice<AmgCoarsening>(*word);
  if (const Setting* word = map.find("smoother")) amg.smoother = choice<AmgSmoother>(*word);
  if (const Setting* table = map.find("coordinates")) read_coordinates(*table, values, own_unknowns, amg);
  const Setting* file = map.find("near_null");
  if (!own_unknowns) {
    if (file != nullptr) amg.near_null = values.files().vectors(*file, std::nullopt);
    return;
  }
  const ArrayPart own = own_unknowns(amg.block_size);
  if (const Count unknowns = size_of(own.shape); unknowns % amg.block_size != 0)
    map.at("block_size").refuse(fmt::format("must divide the number of unknowns, {}", unknowns));
  if (file != nullptr) amg.near_null = values.files().vectors(*file, own).values;
}

void read_execution(const Setting& execution, const ValueReader& values, Options& options) {
  const auto count_or_auto = [&](const char* name) {
    return is_word(execution.at(name), "auto") ? 0 : static_cast<int>(values.count(execution.at(name)));
  };
  read_device(execution.at("device"), options.device);
  if (!is_word(execution.at("mode"), "auto")) options.mode = choice<Mode>(execution.at("mode"));
  options.check_every = count_or_auto("check_every");
  options.device.threads = count_or_auto("threads");
  if (const Setting* spmv = execution.find("spmv")) options.spmv = choice<Spmv>(*spmv);
}

}  // namespace

Options read_options(const Setting& root, const ValueReader& values, const OwnUnknowns& own_unknowns) {
  const Setting& solver = root.at("solver");
  const Setting& preconditioner = solver.at("preconditioner");
  Options options;
  read_execution(root.at("execution"), values, options);
  options.method = choice<Method>(solver.at("method"));
  options.preconditioner =
      choice<PreconditionerKind>(preconditioner.is_map() ? preconditioner.at("type") : preconditioner);
  options.precision = choice<Precision>(solver.at("precision"));
  // The words for no and yes alternate in the key's list.
  options.reproducible = choice<int>(solver.at("reproducible")) % 2 != 0;
  if (preconditioner.is_map()) require_keys_of(row_of(options.preconditioner), preconditioner);
  read_numbers(root, values, options);
  if (preconditioner.is_map()) read_amg(preconditioner, values, own_unknowns, options.amg);
  if (const Setting* blocks = find_dotted(preconditioner, "blocks"))
    options.schur_blocks = values.files().vectors(*blocks, std::nullopt);
  if (const auto conflict = find_conflict(options))
    root.at(conflict->section).at(conflict->name).refuse(conflict->reason);
  return options;
}

MemoryKind read_memory(const Setting& root) {
  return choice<int>(root.at("execution").at("memory")) != 0 ? MemoryKind::managed : MemoryKind::device;
}

}  // namespace graphsolve
