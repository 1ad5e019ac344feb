#include <algorithm>
#include <random>

#include "solver/linalg/vector_kernels.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {
namespace {

using Values = std::vector<double>;

double sum_of(const Values& values) {
  ReproducibleSum sum;
  for (const double value : values) sum.add(value);
  return sum.value();
}

Values wide_values(int count, int lowest_exponent, int exponents, std::mt19937_64& random) {
  Values values(count);
  for (double& value : values)
    value = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                       lowest_exponent + static_cast<int>(random() % exponents));
  return values;
}

TEST(ReproducibleSum, IsExactWithinItsWindow) {
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1e16, 1, -1e16}), 1);
  EXPECT_EQ(sum_of({1e308, 1e308, -1e308}), 1e308);
  EXPECT_EQ(sum_of({5e-324, 5e-324}), 1e-323);
  for (int exponent = -1000; exponent <= 1023; ++exponent) {
    const double large = std::ldexp(4.0 / 3, exponent);
    const double small = std::ldexp(-1.0, exponent - 63);
    EXPECT_EQ(sum_of({-large}), -large);
    EXPECT_EQ(sum_of({small, large, -large}), small) << exponent;
  }
}

TEST(ReproducibleSum, CannotHideWhatIsNotFinite) {
  for (const double bad : {HUGE_VAL, -HUGE_VAL, std::nan("")}) EXPECT_TRUE(std::isnan(sum_of({1, bad, 1e308})));
  EXPECT_EQ(sum_of({1e308, 1e308}), HUGE_VAL);
}

TEST(ReproducibleSum, IgnoresOrderAndGrouping) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random(seed);
    Values values = wide_values(300, 9 * seed - 1070, 1 + seed, random);
    const double expected = sum_of(values);
    std::ranges::shuffle(values, random);
    std::vector<ReproducibleSum> parts(1 + seed);
    for (const double value : values) parts[random() % parts.size()].add(value);
    ReproducibleSum total;
    for (const ReproducibleSum& part : parts) total.merge(part);
    EXPECT_EQ(total.value(), expected) << seed;
  }
}

using ReproduciblePrograms = ExecutorTest;
GS_ON_EVERY_EXECUTOR(ReproduciblePrograms);

TEST_P(ReproduciblePrograms, SumAsOneThreadDoes) {
  for (const int count : {1, 300, 400'001}) {
    std::mt19937_64 random(count);
    const Values values = wide_values(count, -60, 120, random);
    const Buffer<double> x = upload(values);
    const Buffer<double> ones = upload(Values(count, 1));
    const Buffer<double> result(executor(), 1);
    run_now(executor(), [&](Recorder& rec) {
      rec.make_reproducible();
      rec.run(count, DotProduct{{}, x.view(), ones.view(), result.data()});
    });
    EXPECT_EQ(result.download().front(), sum_of(values)) << count;
  }
}

}  // namespace
}  // namespace graphsolve::testing
