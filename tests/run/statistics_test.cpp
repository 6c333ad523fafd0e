#include "run/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace lbm {
namespace {

TEST(Statistics, MeanAndRmsOfAShortSeries) {
  const SeriesStatistics result = statistics_of(std::vector<double>{1e9 + 1, 1e9 + 3});
  EXPECT_EQ(result.mean, 1e9 + 2);
  EXPECT_EQ(result.rms, 1);
  EXPECT_FALSE(result.confidence);
}

TEST(Statistics, TheIntervalCoversTheMeanOfACorrelatedSeries95TimesIn100) {
  std::mt19937 random(1);
  std::normal_distribution noise;
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> values{0};
    while (values.size() < 2000) values.push_back(0.9 * values.back() + noise(random));
    const SeriesStatistics result = statistics_of(values);
    covered += std::abs(result.mean) < result.confidence.value_or(0) ? 1 : 0;
  }
  EXPECT_NEAR(covered / 2000.0, 0.95, 0.02);
}

template <class Signal>
std::optional<double> frequency_of(double duration, Signal signal) {
  std::vector<double> times{0};
  while (times.back() < duration) times.push_back(times.back() + (times.back() < duration / 2 ? 0.1 : 0.17));
  std::vector<double> values(times.size());
  std::transform(times.begin(), times.end(), values.begin(), signal);
  return dominant_frequency(times, values);
}

TEST(Statistics, FindsAFrequencyFromUnevenSamples) {
  constexpr double kOmega = 2 * std::numbers::pi * 0.3018;
  std::mt19937 random(2);
  std::normal_distribution noise;
  EXPECT_NEAR(
      frequency_of(25, [](double t) { return 3 + std::sin(kOmega * t) + 0.3 * std::cos(3 * kOmega * t); }).value_or(0),
      0.3018, 1e-4);
  EXPECT_NEAR(frequency_of(200, [&](double t) { return std::sin(kOmega * t) + noise(random); }).value_or(0), 0.3018,
              2e-3);
}

TEST(Statistics, FindsNoFrequencyWhereThereIsNone) {
  std::mt19937 random(3);
  std::normal_distribution noise;
  EXPECT_FALSE(frequency_of(50, [](double) { return 1.0; }));
  EXPECT_FALSE(frequency_of(50, [](double t) { return std::exp(-t / 9); }));
  EXPECT_FALSE(frequency_of(50, [](double t) { return std::sin(t / 5); }));
  EXPECT_FALSE(frequency_of(200, [&](double) { return noise(random); }));
}

}  // namespace
}  // namespace lbm
