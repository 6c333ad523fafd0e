#pragma once

#include <string>
#include <vector>

namespace lbm {

/// For people: "0.5192", "17,602", "1.5e-5". It keeps `digits` significant digits, and all digits before the point.
std::string readable(double value, int digits = 4);

struct RoundTicks {
  std::vector<double> values;
  std::vector<std::string> labels;  ///< with enough digits to differ
};

/// About `count` multiples of 1, 2 or 5 times a power of ten, within [min, max].
RoundTicks round_ticks(double min, double max, int count);

}  // namespace lbm
