#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace lbm {

/// Decides when a flow is steady, from the velocities of a few fixed cells. Changes over a tenth of the elapsed time
/// are extrapolated as a geometric series: consecutive samples differ too little to tell slow decay from none.
class Convergence {
 public:
  /// No verdict is given before `earliest_step`.
  Convergence(double tolerance, std::int64_t earliest_step) : tolerance_(tolerance), earliest_step_(earliest_step) {}

  /// Samples are thinned as the run goes on, so that their cost and memory stay bounded.
  bool wants(std::int64_t step) const;
  void add(std::int64_t step, std::vector<double> velocities);

  bool converged() const;
  /// The relative change that is still to come, once it can be estimated.
  std::optional<double> remaining() const;

  std::vector<double> save() const;
  void restore(std::span<const double> saved);

 private:
  struct Sample {
    std::int64_t step = 0;
    std::vector<double> velocities;
  };

  const Sample& sample_nearest(std::int64_t step, std::int64_t before) const;
  std::optional<double> estimate_remaining() const;

  double tolerance_;
  std::int64_t earliest_step_;
  std::deque<Sample> samples_;
  std::deque<double> estimates_;  ///< the last few; infinite where the change was not decaying
  double peak_norm_ = 0;
};

}  // namespace lbm
