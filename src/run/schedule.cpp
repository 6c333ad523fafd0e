#include "run/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "case/expression.hpp"

namespace lbm {
namespace {

/// Checks ride on the rows of history, unless those are further apart than this.
constexpr std::int64_t kLongestUnchecked = 2400;

/// The first step from which the factor stays within `tolerance` of its last value.
std::int64_t settling_step(const Case& setup, const Expression& factor, double tolerance) {
  constexpr int kSamples = 4096;
  Evaluator evaluate(factor);
  const auto steps = static_cast<double>(setup.run.steps);
  std::vector<double> values;
  double largest = 0;
  for (int i = 0; i < kSamples; ++i) {
    // Uneven times, so that no periodic factor looks constant.
    const double step = steps * (i + std::fmod(i * std::numbers::phi, 1.0)) / kSamples;
    values.push_back(evaluate({}, step * setup.units.dt));
    largest = std::max(largest, std::abs(values.back()));
  }
  const double last = evaluate({}, steps * setup.units.dt);
  while (!values.empty() && std::abs(values.back() - last) <= tolerance * largest) values.pop_back();
  return values.empty() ? 0 : std::llround(steps * static_cast<double>(values.size() + 1) / kSamples);
}

}  // namespace

Schedule::Schedule(const Case& setup, std::int64_t last_step)
    : setup_(setup),
      last_step_(last_step),
      frame_every_(setup.output.fields.what.empty() ? std::nullopt : setup.output.fields.every),
      checkpoint_every_(setup.run.checkpoint_steps) {}

std::int64_t Schedule::check_every(std::int64_t step) const {
  return std::min(setup_.output.every_at(step), kLongestUnchecked);
}

std::int64_t Schedule::next_after(std::int64_t step) const {
  std::int64_t gap = last_step_ - step;
  for (const std::int64_t every :
       {setup_.output.every_at(step), check_every(step), frame_every_.value_or(0), checkpoint_every_.value_or(0)}) {
    if (every > 0) gap = std::min(gap, every - step % every);
  }
  return step + gap;
}

std::int64_t earliest_steady_step(const Case& setup, double tolerance) {
  std::int64_t settled = 0;
  for (const Face& face : setup.faces) {
    if (!face.factor.is_constant()) settled = std::max(settled, settling_step(setup, face.factor, tolerance));
  }
  return settled + 2 * *std::max_element(setup.grid.cells.begin(), setup.grid.cells.end());
}

}  // namespace lbm
