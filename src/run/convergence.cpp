#include "run/convergence.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

namespace lbm {
namespace {

constexpr std::size_t kAgreeingEstimates = 3;
constexpr std::int64_t kLagsPerRun = 10;
constexpr std::int64_t kSamplesPerRun = 256;
/// A change this small is rounding, which does not decay.
constexpr double kNoise = 1e-6;
constexpr double kUnknown = std::numeric_limits<double>::infinity();

double norm_of(const std::vector<double>& a) {
  return std::sqrt(std::inner_product(a.begin(), a.end(), a.begin(), 0.0));
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

}  // namespace

bool Convergence::wants(std::int64_t step) const {
  const auto spacing = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(step / kSamplesPerRun)));
  return samples_.empty() || step - samples_.back().step >= std::max<std::int64_t>(spacing, 1);
}

void Convergence::add(std::int64_t step, std::vector<double> velocities) {
  peak_norm_ = std::max(peak_norm_, norm_of(velocities));
  samples_.push_back({step, std::move(velocities)});
  while (samples_.size() > 3 && samples_[1].step < step - step / 4) samples_.pop_front();

  estimates_.push_back(estimate_remaining().value_or(kUnknown));
  if (estimates_.size() > kAgreeingEstimates) estimates_.pop_front();
}

const Convergence::Sample& Convergence::sample_nearest(std::int64_t step, std::int64_t before) const {
  const Sample* nearest = &samples_.front();
  for (const Sample& sample : samples_) {
    if (sample.step < before && std::abs(sample.step - step) < std::abs(nearest->step - step)) nearest = &sample;
  }
  return *nearest;
}

std::optional<double> Convergence::estimate_remaining() const {
  const Sample& now = samples_.back();
  if (now.step < earliest_step_) return std::nullopt;
  const Sample& recent = sample_nearest(now.step - now.step / kLagsPerRun, now.step);
  const std::int64_t lag = now.step - recent.step;
  const Sample& old = sample_nearest(recent.step - lag, recent.step);
  if (old.step == recent.step) return std::nullopt;

  // A flow that dies away never settles relative to itself, so it is measured against its peak.
  const double norm = norm_of(now.velocities);
  const bool at_rest = norm <= tolerance_ * peak_norm_;
  const double scale = at_rest ? tolerance_ * peak_norm_ : norm;
  const double change = distance(now.velocities, recent.velocities);
  if (change <= kNoise * (at_rest ? peak_norm_ : norm)) return 0;

  const double lag_ratio = static_cast<double>(lag) / static_cast<double>(recent.step - old.step);
  const double decay = change / (distance(recent.velocities, old.velocities) * lag_ratio);
  if (decay >= 1) return std::nullopt;
  return change / scale * std::max(1.0, decay / (1 - decay));
}

bool Convergence::converged() const {
  return estimates_.size() == kAgreeingEstimates &&
         *std::max_element(estimates_.begin(), estimates_.end()) < tolerance_;
}

std::optional<double> Convergence::remaining() const {
  if (estimates_.empty() || estimates_.back() == kUnknown) return std::nullopt;
  return estimates_.back();
}

// Saved as: peak, number of estimates, the estimates, values per sample, then each sample's step and values.
std::vector<double> Convergence::save() const {
  std::vector<double> saved{peak_norm_, static_cast<double>(estimates_.size())};
  std::copy(estimates_.begin(), estimates_.end(), std::back_inserter(saved));  // g++ 15 warns wrongly of insert()
  saved.push_back(samples_.empty() ? 0 : static_cast<double>(samples_.front().velocities.size()));
  for (const Sample& sample : samples_) {
    saved.push_back(static_cast<double>(sample.step));
    saved.insert(saved.end(), sample.velocities.begin(), sample.velocities.end());
  }
  return saved;
}

void Convergence::restore(std::span<const double> saved) {
  auto next = saved.begin();
  peak_norm_ = *next++;
  const auto estimates = static_cast<std::ptrdiff_t>(*next++);
  estimates_.assign(next, next + estimates);
  next += estimates;
  const auto values = static_cast<std::ptrdiff_t>(*next++);
  samples_.clear();
  for (; saved.end() - next > values; next += values + 1) {
    samples_.push_back({static_cast<std::int64_t>(*next), {next + 1, next + 1 + values}});
  }
}

}  // namespace lbm
