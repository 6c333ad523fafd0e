#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lbm::bench {

/// Of repeated measurements. All are NaN if there are none.
struct Spread {
  double median, min, max, mean;
  double deviation;  ///< the sample standard deviation; zero for one measurement

  /// Too wide for an idle device.
  bool is_noisy() const { return max > 1.5 * min; }
};

constexpr const char* kNoiseWarning =
    "Many runs differ from their repeats by over 50%, so other work was probably using the device. Run this again when "
    "it is idle.";

Spread spread_of(std::span<const double> samples);

/// median(a) / median(b), with the range of a[i] / b[i], which were measured in the same round.
struct Ratio {
  double value, min, max;
  double error;  ///< two standard errors of the mean of those; infinite for one round
};

Ratio ratio_of(std::span<const double> a, std::span<const double> b);

double wall_seconds(const std::function<void()>& work);

/// Does some work `count` times, and returns the seconds that all of it took.
using Repeatable = std::function<double(std::int64_t count)>;

/// A count, in multiples of `unit`, that takes about `target` seconds. It starts from a first run of `count` that took
/// `seconds`, and runs more only while runs are too short to judge by, which also warms the device up.
std::int64_t count_for(double target, const Repeatable& work, std::int64_t count, double seconds,
                       std::int64_t unit = 1);

/// Calls take_turn(i) for each of `contestants` in each round. Each round starts with the next contestant, so that
/// neither a drifting clock nor a fixed place in the order favours one.
void interleave(std::size_t contestants, int rounds, const std::function<void(std::size_t)>& take_turn);

/// Throws InputError unless --repeats is within its limits.
void check_repeats(int repeats);

}  // namespace lbm::bench
