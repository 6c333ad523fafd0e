#include "output/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace lbm {
namespace {

int decade_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string without_trailing_zeros(std::string number) {
  if (number.find('.') == std::string::npos) return number;
  number.erase(number.find_last_not_of('0') + 1);
  if (number.back() == '.') number.pop_back();
  return number;
}

std::string with_thousands(std::string number) {
  const std::size_t first = number.front() == '-' ? 1 : 0;
  std::size_t position = std::min(number.find('.'), number.size());
  if (position - first <= 4) return number;
  while (position > first + 3) number.insert(position -= 3, 1, ',');
  return number;
}

}  // namespace

std::string readable(double value, int digits) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : fmt::format("{}", value);
  const int decade = decade_of(value);
  if (decade >= -3 && decade < 10) {
    return with_thousands(without_trailing_zeros(fmt::format("{:.{}f}", value, std::max(0, digits - 1 - decade))));
  }
  const std::string text = fmt::format("{:.{}e}", value, std::max(0, digits - 1));
  const std::size_t mark = text.find('e');
  return fmt::format("{}e{}", without_trailing_zeros(text.substr(0, mark)), std::stoi(text.substr(mark + 1)));
}

RoundTicks round_ticks(double min, double max, int count) {
  const double rough = (max - min) / std::max(count, 1);
  const double largest = std::max(std::abs(min), std::abs(max));
  if (!std::isnormal(rough) || rough < 1e-15 * largest) return {{min}, {readable(min)}};
  const double power = std::pow(10.0, decade_of(rough));
  const double ratio = rough / power;
  const double step = power * (ratio < 1.5 ? 1 : ratio < 3.2 ? 2 : ratio < 7.1 ? 5 : 10);
  const int digits = decade_of(largest) - decade_of(power) + 2;
  RoundTicks ticks;
  const auto last = static_cast<std::int64_t>(std::floor(max / step + 1e-6));
  for (auto multiple = static_cast<std::int64_t>(std::ceil(min / step - 1e-6)); multiple <= last; ++multiple) {
    ticks.values.push_back(static_cast<double>(multiple) * step);
    ticks.labels.push_back(readable(ticks.values.back(), digits));
  }
  return ticks;
}

}  // namespace lbm
