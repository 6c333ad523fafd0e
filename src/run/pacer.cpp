#include "run/pacer.hpp"

#include <algorithm>

namespace lbm {
namespace {

constexpr double kPieceSeconds = 0.5;
// Guesses on the slow side, until something has been timed.
constexpr double kUpdatesPerSecond = 20e6;
constexpr double kDiskBytesPerSecond = 200e6;

}  // namespace

Pacer::Pacer(const Case& setup, int fused_steps, std::int64_t bytes_to_leave, Clock::time_point started)
    : control_(setup.run),
      cells_(static_cast<double>(setup.grid.cell_count())),
      fused_steps_(fused_steps),
      started_(started),
      piece_seconds_(std::min(kPieceSeconds, control_.wall_seconds.value_or(1e9) / 20)),
      saving_seconds_(static_cast<double>(bytes_to_leave) / kDiskBytesPerSecond) {
  aim_for(kUpdatesPerSecond / cells_);
}

void Pacer::aim_for(double steps_per_second) {
  const double passes = std::clamp(steps_per_second * piece_seconds_ / fused_steps_, 1.0, 1e9);
  longest_piece_ = static_cast<std::int64_t>(passes) * fused_steps_;
  pass_seconds_ = fused_steps_ / steps_per_second;
}

void Pacer::count_piece(std::int64_t steps, double seconds) {
  steps_ += steps;
  seconds_ += seconds;
  aim_for(static_cast<double>(steps) / seconds);
}

void Pacer::count_checkpoint(double seconds) {
  saving_seconds_ = std::max(saving_seconds_, seconds);
  last_checkpoint_ = Clock::now();
}

bool Pacer::checkpoint_due() const {
  return control_.checkpoint_seconds && seconds_since(last_checkpoint_) >= *control_.checkpoint_seconds;
}

bool Pacer::out_of_time() const {
  // Every submission must get somewhere, however short its limit.
  if (!control_.wall_seconds || steps_ == 0) return false;
  constexpr double kReportSeconds = 1;
  const double limit = *control_.wall_seconds;
  const double reserve =
      1.5 * (saving_seconds_ + std::max(piece_seconds_, pass_seconds_)) + kReportSeconds + limit / 200;
  return seconds_since(started_) >= limit - std::min(reserve, limit / 2);
}

}  // namespace lbm
