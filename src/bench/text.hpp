#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lbm/grid.hpp"

// Text for people, in the terminal and in a report.
namespace lbm::bench {

/// Cells along each axis.
using Extent = std::vector<std::int64_t>;
inline Extent extent_of(const Grid& grid) { return {grid.cells.begin(), grid.cells.begin() + grid.dimensions}; }

/// "256x256x256"
std::string joined_by_x(const Extent& extent);
/// "256³", "64²" or "440x82"
std::string readable_extent(const Extent& extent);
/// "2.5 µs", "1.87 ms"
std::string readable_seconds(double seconds);
/// As readable(), but "-" for NaN.
std::string figure_text(double value, int digits = 3);
/// "85%", or "-" for NaN.
std::string percent_text(double share);

/// Breaks a paragraph into lines for the terminal, and ends the last.
std::string wrapped(const std::string& paragraph);

struct TextTable {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows{};

  /// Aligned in columns, numbers to the right.
  std::string str() const;
};

}  // namespace lbm::bench
