#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

namespace graphsolve::bench {

struct Table {
  struct Row {
    std::string label;
    /// One for each column; empty where a figure does not apply.
    std::vector<std::optional<double>> figures;
  };

  std::string name;
  std::string title;
  std::vector<std::string> columns;
  std::vector<Row> rows{};

  std::string to_text() const;
  nlohmann::ordered_json to_json() const;
};

}  // namespace graphsolve::bench
