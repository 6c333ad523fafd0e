#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace lbm {

/// Three digits and a decimal unit, as in "19.9 MB". A double, because a grid that is refused may overflow an integer.
inline std::string readable_bytes(double bytes) {
  constexpr const char* kUnits[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
  int unit = 0;
  for (bytes /= 1000; bytes >= 999.5 && unit < 5; bytes /= 1000) ++unit;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

inline std::string readable_bytes(std::int64_t bytes) { return readable_bytes(static_cast<double>(bytes)); }

}  // namespace lbm
