#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "output/chart.hpp"

namespace lbm {

/// Maps values to pixels: include() the data, place() the axis, then ask.
class PlacedAxis {
 public:
  explicit PlacedAxis(Axis axis) : axis_(std::move(axis)) {}

  bool accepts(double value) const;
  void include(double value);
  /// `margin` is the share of the data's range that is added at each end that is not fixed.
  void place(double from, double to, double pixels_per_tick, double margin);

  double pixel(double value) const;
  bool shows(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }
  double from() const { return from_; }
  double to() const { return to_; }

 private:
  double scaled(double value) const;
  void choose_ticks(int count);

  Axis axis_;
  double low_ = std::numeric_limits<double>::infinity();  ///< both scaled
  double high_ = -std::numeric_limits<double>::infinity();
  double from_ = 0;
  double to_ = 1;
  std::vector<Tick> ticks_;
};

}  // namespace lbm
