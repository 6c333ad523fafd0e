#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "bench/baseline.hpp"
#include "bench/plan.hpp"
#include "bench/text.hpp"
#include "bench/timing.hpp"

namespace lbm::bench {

/// Every row's checksum is taken after this many steps, which hold a whole pass at any depth.
constexpr std::int64_t kCheckSteps = kMaxFusedSteps;

/// A run that is over sooner than this mostly measures its own start and end.
constexpr double kShortestRunSeconds = 0.01;

enum class Check {
  alone,      ///< finite, with no other row of the same flow
  agrees,     ///< finite, and the same checksum as every other row of the same flow
  disagrees,  ///< one of those rows is wrong, and nothing says which
  diverged,
};

/// A variant and what was measured.
struct Row {
  Variant variant;
  Limits limits{};
  bool restarts = false;  ///< from the initial state, between timings, whenever the case has run its length
  Execution execution{};
  Check check = Check::alone;
  std::uint64_t checksum = 0;
  std::int64_t diverged_by = 0;  ///< the step at which that was seen
  std::int64_t steps_per_run = 0;
  std::vector<double> samples{};  ///< MLUPS of each timed run; none if the figure is withheld

  const Case& setup() const { return variant.setup; }
  Extent extent() const { return extent_of(setup().grid); }
  double cells() const { return static_cast<double>(setup().grid.cell_count()); }
  bool has_figure() const { return !samples.empty(); }

  // Without a figure, those that derive from it are NaN.
  Spread mlups() const { return spread_of(samples); }
  double step_seconds() const { return cells() / mlups().median / 1e6; }
  /// What one step of one cell reads and writes if every step goes through memory.
  std::int64_t bytes_per_update() const;
  double gb_per_s() const { return mlups().median * static_cast<double>(bytes_per_update()) / 1e3; }
  double cap_mlups() const { return limits.copy_gb_per_s * 1e3 / static_cast<double>(bytes_per_update()); }
  double share_of_cap() const { return mlups().median / cap_mlups(); }

  bool cache_resident() const { return execution.bytes <= execution.cache_bytes; }
  bool launch_bound() const { return step_seconds() * execution.fused_steps < 2 * limits.launch_seconds; }
  /// The case's own run.until is. Unless that length was given on the command line, the timed runs were longer.
  bool too_short() const { return step_seconds() * static_cast<double>(setup().run.steps) < kShortestRunSeconds; }
  /// What a reader of the figure should know, in a few words.
  std::string remarks() const;
};

/// Compares rows that differ only in execution, and withholds the figures of those that disagree.
void compare_checksums(std::vector<Row>& rows);

}  // namespace lbm::bench
