#include "bench/measure.hpp"

#include <algorithm>

#include "geometry/scene.hpp"
#include "run/initial_state.hpp"

namespace lbm::bench {
namespace {

constexpr double kRunSecondsOnGpu = 0.04;
constexpr double kRunSecondsOnCpu = 0.1;
constexpr double kMemoryShare = 0.7;  // of what is free, for the rows that are open together

/// A row whose grid is in memory.
class OpenRow {
 public:
  /// Warms up, and on a row's first opening takes its checksum and chooses the length of its runs.
  OpenRow(Row& row, const Opener& open) : row_(row), backend_(open(row.variant)) {
    row.execution = backend_->execution();
    row.steps_taken = 0;
    const double seconds = advance(kCheckSteps);
    if (row.steps_per_run > 0) return;
    row.checksum = backend_->checksum();
    check_finite();
    if (row.check == Check::diverged) return;
    const std::int64_t steps = count_for(
        row.execution.on_gpu ? kRunSecondsOnGpu : kRunSecondsOnCpu, [&](std::int64_t count) { return advance(count); },
        kCheckSteps, seconds, row.execution.fused_steps);
    row.steps_per_run = row.variant.length_is_given ? std::max<std::int64_t>(1, row.setup().run.steps) : steps;
  }

  void take_sample() {
    if (row_.check == Check::diverged) return;
    row_.samples.push_back(row_.cells() * static_cast<double>(row_.steps_per_run) / advance(row_.steps_per_run) / 1e6);
  }

  void check_finite() {
    if (backend_->totals().diverged_cell) row_.check = Check::diverged;
  }

 private:
  double advance(std::int64_t steps) {
    const double seconds = wall_seconds([&] { backend_->advance(row_.steps_taken, steps); });
    row_.steps_taken += steps;
    return seconds;
  }

  Row& row_;
  std::shared_ptr<Backend> backend_;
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
  const std::vector<std::span<Row>> groups = groups_that_fit(contest);
  for (std::size_t i = 0; i + 1 < groups.size(); ++i) time_together(groups[i], repeats - repeats / 2, open);
  time_together(groups.back(), repeats, open);
  for (std::size_t i = groups.size() - 1; i-- > 0;) time_together(groups[i], repeats / 2, open);
}

}  // namespace lbm::bench
