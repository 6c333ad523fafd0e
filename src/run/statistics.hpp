#pragma once

#include <optional>
#include <span>

namespace lbm {

struct SeriesStatistics {
  double mean = 0;
  double rms = 0;  ///< of the deviation from the mean
  /// Half the width of the mean's 95% confidence interval; absent for a series that is too short.
  std::optional<double> confidence;
};

/// Of a correlated series with at least one value.
SeriesStatistics statistics_of(std::span<const double> values);

/// The frequency of the series' strongest oscillation, if one stands out and at least three periods were seen.
std::optional<double> dominant_frequency(std::span<const double> times, std::span<const double> values);

}  // namespace lbm
