#include "solver/study/io/npz.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "graphsolve/errors.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {

template <class Work>
auto Npz::naming_the_file(const Work& work) const {
  try {
    return work();
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

Npz::Npz(std::string_view bytes, std::string file, std::size_t most_bytes)
    : file_(std::move(file)), zip_(naming_the_file([&] { return ZipReader(bytes, most_bytes); })) {
  if (zip_.files().contains("xl/workbook.xml") || zip_.files().contains("content.xml"))
    refuse("it is a spreadsheet; save it as CSV");
}

NpyArray Npz::array(const std::string& name) const { return parse_npy(member(name), describe_array(name)); }

std::string Npz::text(const std::string& name) const {
  return parse_npy_text(member(name), describe_array(name));
}

double Npz::number(const std::string& name) const {
  const std::vector<double> values = array(name).values;
  if (values.size() != 1 || !std::isfinite(values[0]))
    refuse(fmt::format("its '{}' must be one finite number", name));
  return values[0];
}

std::vector<Count> Npz::integers(const std::string& name, Count lowest, Count highest) const {
  const std::vector<double> values = array(name).values;
  std::vector<Count> whole;
  whole.reserve(values.size());
  for (const double value : values) {
    if (value != std::floor(value) || value < static_cast<double>(lowest) ||
        value > static_cast<double>(highest)) {
      refuse(fmt::format("element {} of its '{}' is {}; it must be a whole number from {} to {}", whole.size(),
                         name, value, lowest, highest));
    }
    whole.push_back(static_cast<Count>(value));
  }
  return whole;
}

std::size_t Npz::main_member() const {
  if (has("solution")) return zip_.files().at("solution.npy");
  if (has("format") && has("data")) refuse("it is a sparse matrix, but a dense array is needed");
  if (zip_.files().size() != 1)
    refuse(fmt::format("one array is needed, but {}; save that one with numpy.save", describe_contents()));
  return 0;
}

NpyArray Npz::main_array() const {
  if (has("solution")) return array("solution");
  const std::size_t number = main_member();
  return parse_npy(naming_the_file([&] { return zip_.read(number); }), file_);
}

std::optional<NpyReader> Npz::open_main_array(bool compares_checksum) const {
  const std::size_t number = main_member();
  std::optional<ByteSource> bytes = naming_the_file([&] { return zip_.open_stored(number); });
  if (!bytes) return std::nullopt;
  if (compares_checksum) naming_the_file([&] { zip_.verify(number); });
  return NpyReader(std::move(*bytes), file_);
}

void Npz::refuse(const std::string& problem) const {
  throw InputError(fmt::format("cannot read {}: {}", file_, problem));
}

std::string Npz::member(const std::string& name) const {
  if (!has(name)) refuse(fmt::format("it has no array '{}'; {}", name, describe_contents()));
  return naming_the_file([&] { return zip_.read(zip_.files().at(name + ".npy")); });
}

std::string Npz::describe_array(const std::string& name) const {
  return fmt::format("the array {} of {}", in_quotes(name), file_);
}

std::string Npz::describe_contents() const {
  constexpr int most_listed = 8;
  std::string listed;
  for (int count = 0; const auto& entry : zip_.files()) {
    if (count++ == most_listed) return "it holds " + listed + " and more";
    listed += (listed.empty() ? "" : ", ") + in_quotes(entry.first);
  }
  return listed.empty() ? "it is empty" : "it holds " + listed;
}

void NpzWriter::add(const std::string& name, const Shape& shape, std::span<const double> values) {
  std::ostringstream bytes;
  bytes.exceptions(std::ios::badbit);
  write_npy(bytes, shape, values);
  members_[name + ".npy"] = std::move(bytes).str();
}

}  // namespace graphsolve
