#include "solver/study/config/value_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_name_character);
}

}  // namespace

std::size_t choice_index(const Setting& setting, std::span<const std::string_view> names) {
  const std::string word = lower_case(setting.text);
  if (const auto found = std::ranges::find(names, word); found != names.end()) return found - names.begin();
  if (word.empty()) setting.refuse(fmt::format("expected one of: {}", fmt::join(names, ", ")));
  setting.refuse(fmt::format("unknown value {}{}", in_quotes(setting.text), suggestion(word, names)));
}

bool is_word(const Setting& setting, std::string_view word) { return lower_case(setting.text) == word; }

std::span<const Setting> items_of(const Setting& setting) {
  return setting.is_list() ? std::span(setting.children) : std::span(&setting, 1);
}

ValueReader::ValueReader(const Setting& root, InputFiles& files)
    : files_(files), has_time_(root.find("time") != nullptr) {
  const Setting* parameters = root.find("parameters");
  if (parameters == nullptr || parameters->kind == Setting::Kind::empty) return;
  if (!parameters->is_map()) parameters->refuse("expected 'name: number' entries");
  for (const Setting& parameter : parameters->children) {
    if (!is_identifier(parameter.name))
      parameter.refuse("a name has letters, digits and _, and starts with no digit");
    if (Formula::is_reserved(parameter.name))
      parameter.refuse("formulas already use this name; choose another");
    const double value = number(parameter);
    parameters_[parameter.name] = value;
  }
}

double ValueReader::number(const Setting& setting) const { return number(setting, parameters_); }

double ValueReader::number(const Setting& setting, const Parameters& parameters) const {
  const Formula formula = compile(setting, "a number", parameters);
  if (formula.varies_in_space() || formula.varies_in_time())
    setting.refuse("this number cannot depend on x, y, z or t");
  const double value = formula.at_time(0);
  if (!std::isfinite(value)) setting.refuse(fmt::format("{} is not finite", in_quotes(setting.text)));
  return value;
}

double ValueReader::non_negative(const Setting& setting) const {
  const double value = number(setting);
  if (value < 0) setting.refuse(fmt::format("is {}; it must be 0 or more", value));
  return value;
}

Count ValueReader::count(const Setting& setting, Count most) const {
  const Key& key = key_of(setting);
  const Count lowest = key.lowest;
  const Count highest = std::min(key.highest, most);
  const double value = number(setting);
  if (value != std::floor(value) || value < static_cast<double>(lowest) ||
      value > static_cast<double>(highest)) {
    setting.refuse(fmt::format("is {}; it must be a whole number from {} to {}", value, lowest, highest));
  }
  return static_cast<Count>(value);
}

Field ValueReader::formula(const Setting& setting, int dimensions) const {
  const Formula formula = compile(setting, "a number or a formula", parameters_);
  if (dimensions == 0 && formula.varies_in_space()) setting.refuse("this value cannot depend on x, y or z");
  for (int axis = dimensions; axis < 3; ++axis) {
    if (formula.varies_along(axis)) {
      setting.refuse(fmt::format("uses {}, but the grid is {}D", axis_names.at(axis), dimensions));
    }
  }
  if (formula.varies_in_time() && !has_time_) setting.refuse("uses t, but there is no 'time' section");
  return {formula, nullptr, setting.origin()};
}

const Setting* ValueReader::file_in(const Setting& setting) {
  if (extension_of(setting.text) == ".npy" || extension_of(setting.text) == ".npz")
    setting.refuse(fmt::format("write a file as {{file: {}}}", setting.text));
  if (!setting.is_map()) return nullptr;
  setting.require_keys({"file"});
  return &setting.at("file");
}

Field ValueReader::field(const Setting& setting, const FieldShape& shape) const {
  const Setting* file = file_in(setting);
  if (file == nullptr) return formula(setting, static_cast<int>(shape.full.size()));
  return {0, files_.field(*file, shape), setting.origin()};
}

std::vector<double> ValueReader::edges(const Setting& setting, Count cells) const {
  if (const Setting* file = file_in(setting)) return *files_.vectors(*file, std::nullopt);
  std::vector<double> values;
  values.reserve(setting.children.size());
  for (const Setting& item : setting.children) values.push_back(number(item));
  if (setting.is_list()) return values;
  Parameters with_s = parameters_;
  for (Count n = 0; n <= cells; ++n) {
    with_s["s"] = static_cast<double>(n) / static_cast<double>(cells);
    values.push_back(number(setting, with_s));
  }
  return values;
}

Formula ValueReader::compile(const Setting& setting, const char* expected, const Parameters& parameters) {
  if (setting.kind != Setting::Kind::scalar) setting.refuse(fmt::format("expected {}", expected));
  try {
    return Formula::compile(setting.text, parameters);
  } catch (const InputError& error) {
    setting.refuse(fmt::format("expected {}, but {}", expected, error.what()));
  }
}

}  // namespace graphsolve
