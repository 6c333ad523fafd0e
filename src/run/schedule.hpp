#pragma once

#include <cstdint>
#include <optional>

#include "lbm/case.hpp"

namespace lbm {

/// The steps at which a run looks at its state. They depend on the case alone.
class Schedule {
 public:
  Schedule(const Case& setup, std::int64_t last_step);

  std::int64_t last_step() const { return last_step_; }
  bool has_row(std::int64_t step) const { return step % setup_.output.every_at(step) == 0; }
  /// For divergence and convergence.
  bool has_check(std::int64_t step) const { return step % check_every(step) == 0; }
  bool has_frame(std::int64_t step) const { return frame_every_ && step % *frame_every_ == 0; }
  bool has_checkpoint(std::int64_t step) const {
    return step > 0 && checkpoint_every_ && step % *checkpoint_every_ == 0;
  }

  /// The first step after `step` that has any of these, or is the last.
  std::int64_t next_after(std::int64_t step) const;

 private:
  std::int64_t check_every(std::int64_t step) const;

  const Case& setup_;
  std::int64_t last_step_;
  std::optional<std::int64_t> frame_every_;
  std::optional<std::int64_t> checkpoint_every_;
};

/// No flow is steady before its faces' factors have stopped changing and sound has then crossed the box.
std::int64_t earliest_steady_step(const Case& setup, double tolerance);

}  // namespace lbm
