#include "solver/fields/field_sampler.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

constexpr double x = 0.25;
constexpr double y = 0.75;
constexpr double z = 1.5;
constexpr double t = 3;

std::vector<std::pair<std::string, double>> examples() {
  return {{"-x^2", -0.0625},
          {"2**-x", std::pow(2, -x)},
          {"t^2^3", 6561},
          {"t - y - x", 2},
          {"t / z / x", 8},
          {"1 + t*(x + y) - -z", 5.5},
          {"alpha*x + 1e-1 + .5 + 2.E1 + 1d1", 33.1},
          {"x*pi + e", x * M_PI + M_E},
          {"(x < y) + 2*(x <= x) + 4*(x > y) + 8*(y >= z) + 16*(t == 3) + 32*(t != 3)", 19},
          {"x > y and t > 0 or z > 1", 1},
          {"not x > y and not not t", 1},
          {"notable*x", 0.5},
          {"if(x < y, z, log(-1)) + if(x > y, 1, t)", 4.5},
          {"sin(x) + 2*cos(x) + 4*tan(x)", std::sin(x) + 2 * std::cos(x) + 4 * std::tan(x)},
          {"asin(x) + 2*acos(x) + 4*atan(x)", std::asin(x) + 2 * std::acos(x) + 4 * std::atan(x)},
          {"sinh(x) + 2*cosh(x) + 4*tanh(x)", std::sinh(x) + 2 * std::cosh(x) + 4 * std::tanh(x)},
          {"exp(x) + 2*log(y) + 4*sqrt(z) + erf(y)",
           std::exp(x) + 2 * std::log(y) + 4 * std::sqrt(z) + std::erf(y)},
          {"atan2(y, -x) + hypot(t, 4) + pow(z, t)", std::atan2(y, -x) + 5 + 3.375},
          {"abs(x - y) + floor(-z) + min(x, y) + 2*max(x, y)", 0.25}};
}

class Formulas : public ExecutorTest {
 protected:
  std::vector<double> sample(const Grid& grid, const std::string& text, Sign sign = Sign::any) {
    const Buffer<double> values(executor(), grid.cells.cells());
    const Field field{Formula::compile(text, {{"alpha", 10}, {"notable", 2}}), nullptr, "my.key"};
    FieldSampler(executor(), grid, field, sign).sample(t, values.view());
    return values.download();
  }
};
GS_ON_EVERY_EXECUTOR(Formulas);

TEST_P(Formulas, GiveWhatCppGives) {
  const Grid one_cell{3, {1, 1, 1}, {0, 0, 0}, {2 * x, 2 * y, 2 * z}};
  for (const auto& [text, expected] : examples())
    EXPECT_NEAR(sample(one_cell, text).front(), expected, 1e-12) << text;
}

TEST_P(Formulas, AreSampledAtCellCentresWithXFastest) {
  EXPECT_EQ(sample({2, {2, 2}, {-1, 10, 0}, {1, 30, 1}}, "x + y"), (std::vector{14.5, 15.5, 24.5, 25.5}));
}

TEST_P(Formulas, BadValuesAreRefusedWithKeyAndPosition) {
  const Grid grid{2, {4, 2}};
  EXPECT_TRUE(refuses([&] { sample(grid, "sqrt(0.5 - x)"); },
                      {"my.key", "not a number", "x = 0.625, y = 0.25", "cell 2, 0"}));
  EXPECT_TRUE(refuses([&] { sample(grid, "max(log(-x), 1)"); }, {"not a number"}));
  EXPECT_TRUE(refuses([&] { sample(grid, "0.75 - y*t/3", Sign::positive); },
                      {"is 0 at", "cell 0, 1", "t = 3", "positive"}));
  EXPECT_TRUE(refuses([&] { sample(grid, "1/0"); }, {"inf everywhere"}));
}

TEST(Formula, FoldsConstants) {
  const Formula formula = Formula::compile("2*k^2 + if(k > 1, sqrt(16), 0)", {{"k", 3}});
  EXPECT_EQ(formula.code().size(), 1U);
  EXPECT_EQ(formula.at_time(0), 22);
  EXPECT_FALSE(Formula::compile("sin(t)").varies_in_space());
  EXPECT_TRUE(Formula::compile("sin(t)").varies_in_time());
}

TEST(Formula, OperandsKeepTheirPlacesWhicheverIsDeepest) {
  const SpaceTime point{2, 3, 5, 0};
  for (const auto& [text, expected] : std::vector<std::pair<std::string, double>>{{"x - (y - z)", 4},
                                                                                  {"x^(z - y)", 4},
                                                                                  {"z/(x*x) < y - x", 0},
                                                                                  {"if(x < y*z, y, z)", 3},
                                                                                  {"if(t, x*y, z)", 5},
                                                                                  {"if(x, y - z, t)", -2},
                                                                                  {"if(t, x, y - z)", -2},
                                                                                  {"if(x, y, z - x)", 3}})
    EXPECT_DOUBLE_EQ(Formula::compile(text)(point), expected) << text;
}

TEST(Formula, NamesMistakes) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "column 1: expected a number"},
      {"2x", "column 2: expected an operator"},
      {"1 + sine(x)", "column 5: unknown name 'sine'; did you mean 'sin'"},
      {"(x + 1", "expected ')'"},
      {"x + 1)", "closes nothing"},
      {"min(x)", "min takes 2 arguments"},
      {"sin(x, y)", "sin takes 1 argument"},
      {"0,5", "decimals are written with a point"},
      {"0 < x < 1", "do not chain"},
      {"1e999", "not a finite number"},
      {"1.2.3", "not a finite number"},
      {std::string(100'000, '('), "nested more than"},
      {std::string(100'000, '-'), "nested more than"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(refuses([&] { Formula::compile(mistake.first); }, {mistake.second}));
}

}  // namespace
}  // namespace graphsolve::testing
