#include "bench/measure.hpp"

#include <algorithm>

#include "geometry/scene.hpp"
#include "run/initial_state.hpp"

namespace lbm::bench {
namespace {

constexpr double kRunSecondsOnGpu = 0.04;
constexpr double kRunSecondsOnCpu = 0.1;
constexpr double kMemoryShare = 0.7;  // of what is free, for the rows that are open together

std::int64_t own_length(const Row& row) { return std::max(row.setup().run.steps, kCheckSteps); }

/// A row whose grid is in memory.
class OpenRow {
 public:
  /// Warms up, and on a row's first opening takes its checksum and chooses the length of its runs.
  OpenRow(Row& row, const Opener& open) : row_(row), backend_(open(row.variant)) {
    row.execution = backend_->execution();
    const double seconds = advance(kCheckSteps);
    if (row.steps_per_run > 0) return;
    row.checksum = backend_->checksum();
    check_finite();
    row.steps_per_run =
        row.variant.length_is_given ? std::max<std::int64_t>(1, row.setup().run.steps) : steps_by_time(seconds);
  }

  void take_sample() {
    if (row_.check == Check::diverged) return;
    row_.samples.push_back(row_.cells() * static_cast<double>(row_.steps_per_run) / advance(row_.steps_per_run) / 1e6);
  }

  void check_finite() {
    if (row_.check == Check::diverged || !backend_->totals().diverged_cell) return;
    row_.check = Check::diverged;
    row_.diverged_by = step_;
  }

 private:
  std::int64_t steps_by_time(double first_seconds) {
    const double target = row_.execution.on_gpu ? kRunSecondsOnGpu : kRunSecondsOnCpu;
    const Repeatable work = [&](std::int64_t steps) { return advance(steps); };
    // One-off costs may be most of a short first run.
    const double seconds = first_seconds < 3 * target ? work(kCheckSteps) : first_seconds;
    return count_for(target, work, kCheckSteps, seconds, row_.execution.fused_steps);
  }

  /// Returns the seconds spent stepping.
  double advance(std::int64_t steps) {
    double seconds = 0;
    while (steps > 0) {
      if (row_.restarts && step_ == own_length(row_)) restart();
      const std::int64_t stretch = row_.restarts ? std::min(steps, own_length(row_) - step_) : steps;
      seconds += wall_seconds([&] { backend_->advance(step_, stretch); });
      step_ += stretch;
      steps -= stretch;
    }
    return seconds;
  }

  void restart() {
    check_finite();
    set_initial_state(row_.setup(), *backend_, row_.variant.placement.threads);
    step_ = 0;
  }

  Row& row_;
  std::shared_ptr<Backend> backend_;
  std::int64_t step_ = 0;
};

void time_together(std::span<Row> rows, int repeats, const Opener& open) {
  if (repeats == 0) return;
  std::vector<OpenRow> open_rows;
  for (Row& row : rows) {
    if (row.check != Check::diverged) open_rows.emplace_back(row, open);
  }
  interleave(open_rows.size(), repeats, [&](std::size_t i) { open_rows[i].take_sample(); });
  for (OpenRow& row : open_rows) row.check_finite();
}

std::vector<std::span<Row>> groups_that_fit(std::span<Row> rows) {
  std::vector<std::span<Row>> groups;
  double used = 0;
  for (Row& row : rows) {
    const Placement& placement = row.variant.placement;
    const double share = static_cast<double>(placement.bytes) / static_cast<double>(placement.free_bytes);
    used += share;
    if (!groups.empty() && used <= kMemoryShare) {
      groups.back() = {groups.back().data(), groups.back().size() + 1};
    } else {
      groups.emplace_back(&row, 1);
      used = share;
    }
  }
  return groups;
}

void time_all(std::span<Row> contest, int repeats, const Opener& open) {
  const std::vector<std::span<Row>> groups = groups_that_fit(contest);
  for (std::size_t i = 0; i + 1 < groups.size(); ++i) time_together(groups[i], repeats - repeats / 2, open);
  time_together(groups.back(), repeats, open);
  for (std::size_t i = groups.size() - 1; i-- > 0;) time_together(groups[i], repeats / 2, open);
}

}  // namespace

std::shared_ptr<Backend> open_at_start(const Variant& variant) {
  struct Simulation {
    explicit Simulation(const Variant& of)
        : scene(of.setup, of.placement.threads), backend(open_backend(of.setup, scene, of.placement)) {}
    Scene scene;
    std::unique_ptr<Backend> backend;
  };
  const auto simulation = std::make_shared<Simulation>(variant);
  set_initial_state(variant.setup, *simulation->backend, variant.placement.threads);
  return {simulation, simulation->backend.get()};
}

void measure(std::span<Row> contest, int repeats, const Opener& open) {
  time_all(contest, repeats, open);
  // Timing can take a flow past the end of its case, and it need not hold there.
  const auto outran_its_case = [](const Row& row) { return row.diverged_by > own_length(row); };
  if (std::none_of(contest.begin(), contest.end(), outran_its_case)) return;
  for (Row& row : contest) row = {.variant = row.variant, .limits = row.limits, .restarts = true};
  time_all(contest, repeats, open);
}

}  // namespace lbm::bench
