#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "backend/device/cell_queries.hpp"
#include "backend/problem.hpp"
#include "cpu/host_memory.hpp"
#include "geometry/cut_links.hpp"

namespace lbm {

using LinkSource = std::function<SlabLinks(PlaneRange)>;

/// A slab's links as the arrays that kernels read.
struct FlatGeometry {
  /// `plane_table` reaches this far beyond the slab, which covers any rim and look-ahead.
  static constexpr int kMargin = kMaxFusedSteps + 4;

  int first_plane = 0;                ///< the plane of plane_table[0]
  std::vector<unsigned> plane_table;  ///< which plane of `codes`; where there is no fluid to compute, plane 0
  HostBuffer code_memory;
  std::span<CellCode> codes;       ///< distinct planes with padded rows; padding, and all of plane 0, is solid
  std::vector<std::byte> records;  ///< LinkRecord<Real, Q>, numbered across all planes
  std::vector<WallCell> wall_cells;
  std::vector<WallSegment> segments;  ///< of the slab's own planes, in order
  double solid_share = 0;             ///< of the cells in the distinct planes

  /// Among the rows of `codes`.
  std::size_t row_number(const Shape& shape, int row, int plane) const {
    return std::size_t{plane_table[plane - first_plane]} * shape.rows + row;
  }
  const CellCode* codes_of(const Shape& shape, int row, int plane) const {
    return &codes[row_number(shape, row, plane) * shape.pitch];
  }
  std::size_t bytes() const {
    return sizeof(unsigned) * (plane_table.size() + codes.size()) + records.size() +
           sizeof(WallCell) * wall_cells.size() + sizeof(WallSegment) * segments.size();
  }
};

/// Flattens the `owned` planes and `rim` more at each end, and adds to problem.features what their links need.
FlatGeometry flatten(const LinkSource& links, Problem& problem, const Shape& shape, PlaneRange owned, int rim,
                     int threads);

}  // namespace lbm
