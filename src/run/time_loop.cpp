#include "run/time_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "output/numbers.hpp"
#include "run/describe.hpp"
#include "run/flow_slice.hpp"

namespace lbm {
namespace {

constexpr double kProgressSeconds = 0.2;
constexpr double kLongestUncheckedSeconds = 30;
/// Below this, start-up effects and the clock's noise show in MLUPS.
constexpr double kShortestTiming = 0.1;
/// A checkpoint up to this size costs so little that every run keeps one at its end, and so can be extended.
constexpr std::int64_t kSmallCheckpointBytes = 64 << 20;

std::int64_t checkpoint_bytes(const Case& setup, const Backend& backend) {
  const std::size_t means = setup.output.average_from ? backend.bytes_per_plane(Store::means) : 0;
  return setup.grid.planes() * static_cast<std::int64_t>(backend.bytes_per_plane(Store::populations) + means);
}

bool is_restartable(const RunControl& control, const RunOptions& options) {
  return control.checkpoint_steps || control.checkpoint_seconds || control.wall_seconds ||
         options.existing == ExistingResults::resume;
}

std::string describe_unconverged(const Case& setup, std::optional<double> remaining) {
  return fmt::format(
      "The flow had not converged to {} by {}: {}. Raise run.until and resume, or, if the flow is unsteady, "
      "replace run.converged with output.average_from.",
      readable(setup.run.converged.value_or(0)), describe_step(setup, setup.run.steps),
      remaining ? "a relative change of about " + readable(*remaining, 2) + " remains" : "it was not yet settling");
}

}  // namespace

TimeLoop::TimeLoop(const RunParts& parts)
    : RunParts(parts),
      setup_(prepared.setup),
      step_(record.steps),
      frames_(setup_, prepared.placement, folder, record.provenance),
      results_(folder),
      pacer_(setup_, record.fused_steps, checkpoint_bytes(setup_, backend) + frame_bytes(setup_), options.started) {}

void TimeLoop::run() {
  if (!record.resumed_from_step) observe();
  end_if_done();
  if (!has_ended() && !record.resumed_from_step) write_what_is_due();
  while (!has_ended()) {
    advance();
    observe();
    end_if_done();
    if (!has_ended()) write_what_is_due();
    if (!has_ended()) end_if_asked_to_stop();
    report_progress();
  }
  finish();
}

void TimeLoop::end(Status status, std::string message) {
  record.status = status;
  record.message = std::move(message);
}

std::optional<double> TimeLoop::mlups_since(Mark& mark) const {
  const Mark earlier = std::exchange(mark, {pacer_.steps(), pacer_.seconds()});
  if (mark.steps == earlier.steps) return std::nullopt;
  return pacer_.mlups(mark.steps - earlier.steps, mark.seconds - earlier.seconds);
}

void TimeLoop::advance() {
  const std::int64_t steps = std::min(schedule.next_after(step_) - step_, pacer_.longest_piece());
  const Clock::time_point start = Clock::now();
  backend.advance(step_, steps);
  pacer_.count_piece(steps, seconds_since(start));
  step_ += steps;
}

std::optional<Totals> TimeLoop::checked_totals() {
  const Totals totals = backend.totals();
  check_time_ = Clock::now();
  if (!totals.diverged_cell) return totals;
  end(Status::diverged, describe_divergence(setup_, step_, *totals.diverged_cell));
  return std::nullopt;
}

void TimeLoop::observe() {
  const bool row = schedule.has_row(step_);
  const bool check = schedule.has_check(step_);
  if (!row && !check && !schedule.has_frame(step_) && step_ != schedule.last_step() &&
      seconds_since(check_time_) < kLongestUncheckedSeconds) {
    return;
  }
  const Clock::time_point start = Clock::now();
  if (const std::optional<Totals> totals = checked_totals()) {
    monitor.observe(backend, step_, *totals, {row, row, check, row ? mlups_since(last_row_) : std::nullopt});
  }
  if (step_ > 0) pacer_.count_monitoring(seconds_since(start));
}

void TimeLoop::end_if_done() {
  if (has_ended()) return;
  if (prepared.scene.survey().no_connected_path) {
    end(Status::finished, "No connected path leads through the sample along the drive, so its permeability is zero.");
  } else if (monitor.converged()) {
    end(Status::converged, fmt::format("Converged at {}: less than {} of the velocity's change remains.",
                                       describe_step(setup_, step_), readable(setup_.run.converged.value_or(0))));
  } else if (step_ == schedule.last_step() && setup_.run.converged) {
    end(Status::unconverged, describe_unconverged(setup_, monitor.remaining_change()));
  } else if (step_ == schedule.last_step()) {
    end(Status::finished, fmt::format("Finished at {}.", describe_step(setup_, step_)));
  }
}

void TimeLoop::end_if_asked_to_stop() {
  const char* cause = signals != nullptr ? signals->received() : nullptr;
  if (cause == nullptr && pacer_.out_of_time()) cause = "run.wall_time";
  if (cause == nullptr || !checked_totals()) return;
  end(Status::stopped,
      fmt::format("Stopped by {} at {}. Run again with --resume to go on.", cause, describe_step(setup_, step_)));
}

void TimeLoop::write_what_is_due() {
  frames_.check();
  if (schedule.has_frame(step_)) frames_.write(backend, step_, false);
  if ((schedule.has_checkpoint(step_) || pacer_.checkpoint_due()) && checked_totals()) save_checkpoint();
  if (!has_ended() && results_.due()) write_results("");
}

void TimeLoop::report_progress() {
  if (seconds_since(progress_time_) < kProgressSeconds) return;
  progress_time_ = Clock::now();
  const double seconds_per_step = seconds_since(started_) / static_cast<double>(pacer_.steps());
  listener.progress({step_, schedule.last_step(), static_cast<double>(step_) * setup_.units.dt,
                     mlups_since(last_progress_).value_or(0),
                     seconds_per_step * static_cast<double>(schedule.last_step() - step_), monitor.remaining_change()});
}

void TimeLoop::save_checkpoint() {
  const Clock::time_point start = Clock::now();
  frames_.wait();  // a run resumed from here will not write them again
  restart.save(step_, backend, monitor, record.provenance);
  pacer_.count_checkpoint(seconds_since(start));
}

void TimeLoop::write_results(const std::string& picture) {
  Mark start;
  record.time = static_cast<double>(step_) * setup_.units.dt;
  record.mlups = record.status == Status::diverged ? std::nullopt : mlups_since(start);
  record.too_short = pacer_.seconds() < kShortestTiming;
  monitor.fill(record, backend);
  record.wall_seconds = seconds_since(options.started);
  results_.write(record, picture);
}

void TimeLoop::finish() {
  const bool complete = record.status != Status::diverged && record.status != Status::stopped;
  if (complete) frames_.write(backend, step_, monitor.has_means());
  const bool extensible =
      is_restartable(setup_.run, options) || checkpoint_bytes(setup_, backend) <= kSmallCheckpointBytes;
  if (record.status == Status::stopped || (complete && extensible && step_ > 0)) save_checkpoint();

  // The checkpoint lacks this last row, so that an extended run has the rows of an unbroken one.
  if (complete && !schedule.has_row(step_)) {
    monitor.observe(backend, step_, backend.totals(), {true, false, false, mlups_since(last_row_)});
  }
  if (complete && setup_.output.average_from && !monitor.has_means()) {
    record.warnings.emplace_back(
        "the run ended before the first row of history after output.average_from, so it has no means");
    listener.warning(record.warnings.back());
  }
  if (record.status != Status::diverged) record.checksum = backend.checksum();
  const std::string picture = draw_flow(slice_flow(setup_, prepared.scene, backend, step_));
  frames_.wait();
  write_results(picture);
  restart.mark({record.status, step_});
}

}  // namespace lbm
