#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "run/history.hpp"
#include "run/sampler.hpp"
#include "run/saved_state.hpp"

namespace lbm {

/// Follows a case's probes and lines, and the cells that convergence is judged by.
class PointMonitor {
 public:
  PointMonitor(const Case& setup, const Scene& scene, History& history);

  /// One call to the back end. The functions below use what it read.
  void read(Backend& backend, std::int64_t step, bool with_lines);

  std::vector<double> watched_velocities() const { return sampler_.cell_velocities(); }
  void add_to_row();
  void accumulate_lines();

  /// With means and RMS over the rows of steps `first` to `last`, if there are any.
  std::vector<ProbeResult> probes(std::int64_t first, std::int64_t last) const;
  std::vector<LineResult> lines() const;

  void save_means(SavedState& state) const;
  /// A line that is new, or has moved, starts its means afresh.
  void restore_means(const SavedState& state);

 private:
  /// A line's own points, followed by one at each row of its reference that lies on it.
  struct LinePoints {
    std::size_t first = 0;  ///< within points_
    std::size_t count = 0;
    std::vector<double> expected;
    double samples = 0;
    std::vector<double> means;    ///< kQuantities per point
    std::vector<double> squares;  ///< sums of squared deviations from the means
  };

  std::vector<Vec3> lay_out_points();
  std::vector<double> coordinates_of(const LinePoints& line) const;
  LineResult result_of(const Line& line, const LinePoints& points) const;

  const Case& setup_;
  History& history_;
  std::vector<LinePoints> lines_;
  std::vector<Vec3> points_;  ///< the probes, then the lines
  Sampler sampler_;
  std::vector<std::array<std::optional<std::size_t>, kQuantities>> probe_columns_;
};

}  // namespace lbm
