#pragma once

#include <chrono>
#include <cstdint>

#include "lbm/case.hpp"

namespace lbm {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Everything about a run that depends on the clock. None of it changes the results.
class Pacer {
 public:
  /// `bytes_to_leave` is what may have to reach the disk before the run can stop.
  Pacer(const Case& setup, int fused_steps, std::int64_t bytes_to_leave, Clock::time_point started);

  /// The most steps to take at once, so that the run answers a signal or a deadline soon. Whole fused passes.
  std::int64_t longest_piece() const { return longest_piece_; }
  void count_piece(std::int64_t steps, double seconds);
  void count_monitoring(double seconds) { seconds_ += seconds; }
  void count_checkpoint(double seconds);

  std::int64_t steps() const { return steps_; }
  /// Spent stepping and monitoring.
  double seconds() const { return seconds_; }
  double mlups(std::int64_t steps, double seconds) const { return cells_ * static_cast<double>(steps) / seconds / 1e6; }

  bool checkpoint_due() const;
  /// Whether run.wall_time leaves just enough to save and stop.
  bool out_of_time() const;

 private:
  void aim_for(double steps_per_second);

  RunControl control_;
  double cells_;
  int fused_steps_;
  Clock::time_point started_;
  Clock::time_point last_checkpoint_ = Clock::now();
  double piece_seconds_;
  double pass_seconds_ = 0;
  double saving_seconds_;
  std::int64_t longest_piece_ = 1;
  std::int64_t steps_ = 0;
  double seconds_ = 0;
};

}  // namespace lbm
