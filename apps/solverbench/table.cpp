#include "apps/solverbench/table.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace graphsolve::bench {

std::string Table::to_text() const {
  constexpr int label_width = 22;
  const auto width = [&](std::size_t column) {
    return std::max<std::size_t>(columns.at(column).size(), 9) + 2;
  };
  std::string text = fmt::format("{}\n{:{}}", title, "", label_width);
  for (std::size_t n = 0; n < columns.size(); ++n) text += fmt::format("{:>{}}", columns[n], width(n));
  for (const Row& row : rows) {
    text += fmt::format("\n{:{}}", row.label, label_width);
    for (std::size_t n = 0; n < row.figures.size(); ++n) {
      const std::optional<double>& figure = row.figures[n];
      text += fmt::format("{:>{}}", figure ? fmt::format("{:.4g}", *figure) : "-", width(n));
    }
  }
  return text + '\n';
}

nlohmann::ordered_json Table::to_json() const {
  auto entries = nlohmann::ordered_json::array();
  for (const Row& row : rows) {
    nlohmann::ordered_json entry{{"case", row.label}};
    for (std::size_t n = 0; n < row.figures.size(); ++n) {
      if (const std::optional<double>& figure = row.figures[n]) entry[columns.at(n)] = *figure;
    }
    entries.push_back(entry);
  }
  return {{"title", title}, {"rows", entries}};
}

}  // namespace graphsolve::bench
