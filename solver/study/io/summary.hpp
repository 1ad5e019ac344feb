#pragma once

#include <string>

#include "solver/study/io/report.hpp"

// A report in words, for the terminal and the page.
namespace graphsolve {

struct Fact {
  std::string_view label;
  std::string text;
};

std::string in_words(Status status);
std::string describe(const SweepPoint& point);
std::vector<Fact> facts_of(const Report& report);

/// A heading and at most `most_rows` rows. It is empty for one solve, and for time steps without a sweep.
std::vector<std::vector<std::string>> table_of_solves(const Report& report, std::size_t most_rows);

/// The facts and the table, to fit a screen of 24 lines.
std::string summarise(const Report& report);

}  // namespace graphsolve
