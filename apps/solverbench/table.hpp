#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

namespace graphsolve::bench {

/// A row has one figure for each column, which is empty where it does not apply.
using Figures = std::vector<std::optional<double>>;

struct Table {
  struct Row {
    std::string label;
    Figures figures;
  };

  std::string name;
  std::string title;
  std::vector<std::string> columns;
  std::vector<Row> rows{};

  std::string to_text() const;
  nlohmann::ordered_json to_json() const;
};

}  // namespace graphsolve::bench
