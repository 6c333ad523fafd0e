#include "output/chart_axis.hpp"

#include <algorithm>
#include <cmath>

#include "output/numbers.hpp"

namespace lbm {

bool PlacedAxis::accepts(double value) const {
  return std::abs(value) < 1e300 && (axis_.scale == Scale::linear || value > 0);
}

double PlacedAxis::scaled(double value) const { return axis_.scale == Scale::log ? std::log10(value) : value; }

void PlacedAxis::include(double value) {
  if (!accepts(value)) return;
  low_ = std::min(low_, scaled(value));
  high_ = std::max(high_, scaled(value));
}

void PlacedAxis::place(double from, double to, double pixels_per_tick, double margin) {
  from_ = from;
  to_ = to;
  if (low_ > high_) low_ = high_ = 0;
  const bool fixed_low = axis_.min && accepts(*axis_.min);
  const bool fixed_high = axis_.max && accepts(*axis_.max);
  if (fixed_low) low_ = scaled(*axis_.min);
  if (fixed_high) high_ = scaled(*axis_.max);
  double extra = margin * (high_ - low_);
  const bool flat = high_ - low_ <= 1e-9 * std::abs(high_);
  if (flat) {
    high_ = low_;
    extra = axis_.scale == Scale::log || low_ == 0 ? 1 : 0.1 * std::abs(low_);
  }
  if (!fixed_low) low_ -= extra;
  if (!fixed_high || flat) high_ += extra;
  choose_ticks(std::max(2, static_cast<int>(std::abs(to - from) / pixels_per_tick)));
}

void PlacedAxis::choose_ticks(int count) {
  const auto offer = [this](double value, const std::string& label) {
    if (shows(value)) ticks_.push_back({value, label});
  };
  const bool log = axis_.scale == Scale::log;
  const double span = high_ - low_;
  if (!axis_.ticks.empty()) {
    for (const Tick& tick : axis_.ticks) offer(tick.value, tick.label);
  } else if (log && span >= 1) {
    const int stride = static_cast<int>(std::ceil(span / (count + 2)));
    const int multiples = 3 * span <= count + 2 ? 3 : 1;
    constexpr double kMultiples[] = {1, 2, 5};
    for (int decade = stride * static_cast<int>(std::floor(low_ / stride)); decade <= high_; decade += stride) {
      for (int i = 0; i < multiples; ++i) {
        const double value = kMultiples[i] * std::pow(10.0, decade);
        offer(value, readable(value));
      }
    }
  } else {
    const RoundTicks round = round_ticks(log ? std::pow(10.0, low_) : low_, log ? std::pow(10.0, high_) : high_, count);
    for (std::size_t i = 0; i < round.values.size(); ++i) offer(round.values[i], round.labels[i]);
  }
}

double PlacedAxis::pixel(double value) const {
  return from_ + (to_ - from_) * std::clamp((scaled(value) - low_) / (high_ - low_), -100.0, 100.0);
}

bool PlacedAxis::shows(double value) const {
  const double slack = 1e-6 * (high_ - low_);
  return accepts(value) && scaled(value) >= low_ - slack && scaled(value) <= high_ + slack;
}

}  // namespace lbm
