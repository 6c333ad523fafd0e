#include "bench/timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "lbm/errors.hpp"

namespace lbm::bench {

Spread spread_of(std::span<const double> samples) {
  if (samples.empty()) return {NAN, NAN, NAN, NAN, NAN};
  std::vector<double> sorted(samples.begin(), samples.end());
  std::sort(sorted.begin(), sorted.end());
  const std::size_t n = sorted.size();
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / static_cast<double>(n);
  double squares = 0;
  for (const double sample : sorted) squares += (sample - mean) * (sample - mean);
  return {.median = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2,
          .min = sorted.front(),
          .max = sorted.back(),
          .mean = mean,
          .deviation = n > 1 ? std::sqrt(squares / static_cast<double>(n - 1)) : 0};
}

Ratio ratio_of(std::span<const double> a, std::span<const double> b) {
  std::vector<double> by_round(std::min(a.size(), b.size()));
  for (std::size_t i = 0; i < by_round.size(); ++i) by_round[i] = a[i] / b[i];
  const Spread spread = spread_of(by_round);
  const auto rounds = static_cast<double>(by_round.size());
  return {spread_of(a).median / spread_of(b).median, spread.min, spread.max,
          rounds > 1 ? 2 * spread.deviation / std::sqrt(rounds) : INFINITY};
}

double wall_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::int64_t count_for(double target, const Repeatable& work, std::int64_t count, double seconds, std::int64_t unit) {
  constexpr double kMostGrowth = 100;           // a very short run says little about a long one
  constexpr std::int64_t kMostCount = 1 << 28;  // ends the search if the clock stands still
  while (true) {
    const double growth = std::min(target / seconds, kMostGrowth);
    const double units = std::round(static_cast<double>(count) * growth / static_cast<double>(unit));
    count = unit * std::max<std::int64_t>(1, static_cast<std::int64_t>(units));
    if (growth < 4 || count > kMostCount) return count;
    seconds = work(count);
  }
}

void interleave(std::size_t contestants, int rounds, const std::function<void(std::size_t)>& take_turn) {
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < contestants; ++turn) take_turn((turn + round) % contestants);
  }
}

void check_repeats(int repeats) {
  constexpr int kMostRepeats = 1000;
  if (repeats < 1 || repeats > kMostRepeats) {
    throw InputError(fmt::format("--repeats is {}: give a number from 1 to {}", repeats, kMostRepeats));
  }
}

}  // namespace lbm::bench
