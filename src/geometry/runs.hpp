#pragma once

#include <cstdint>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm::geometry {

/// Cells [begin, end) of one row, numbered within their plane.
struct Run {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};
using Runs = std::vector<Run>;

/// Appends the runs of the cells x in [0, width) for which holds(x); `first` numbers the row's first cell.
template <class Holds>
void append_runs(std::uint32_t first, std::uint32_t width, Holds holds, Runs& runs) {
  for (std::uint32_t x = 0; x < width; ++x) {
    if (!holds(x)) continue;
    const std::uint32_t begin = x;
    while (x < width && holds(x)) ++x;
    runs.push_back({first + begin, first + x});
  }
}

/// Sorts the runs, and joins those of a row that overlap or touch.
void unite(Runs& runs, const Grid& grid);

// These take united runs.
Runs complement(const Runs& runs, const Grid& grid);
bool contains(const Runs& runs, std::uint32_t cell);
std::int64_t count_cells(const Runs& runs);

}  // namespace lbm::geometry
