#pragma once

#include <array>
#include <cstdint>

namespace lbm {

/// x, y, z. In 2D, z is zero.
using Vec3 = std::array<double, 3>;
using CellIndex = std::array<std::int64_t, 3>;

/// Faces are numbered xmin, xmax, ymin, ymax, zmin, zmax: 2 * axis, plus 1 for the upper one.
constexpr int kFaces = 6;

/// Planes [begin, end).
struct PlaneRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

/// The cells of a box, numbered with x fastest. A *plane* is the cells that share the last coordinate: z in 3D, y in
/// 2D.
struct Grid {
  int dimensions = 3;
  CellIndex cells{1, 1, 1};  ///< cells[2] is 1 in 2D
  std::array<bool, 3> periodic{};

  std::int64_t rows() const { return dimensions == 3 ? cells[1] : 1; }  ///< per plane
  std::int64_t planes() const { return cells[dimensions - 1]; }
  std::int64_t plane_cells() const { return cells[0] * rows(); }
  std::int64_t cell_count() const { return plane_cells() * planes(); }

  std::int64_t number_of(const CellIndex& cell) const { return cell[0] + cells[0] * (cell[1] + cells[1] * cell[2]); }
  CellIndex index_of(std::int64_t number) const {
    return {number % cells[0], number / cells[0] % cells[1], number / cells[0] / cells[1]};
  }
};

}  // namespace lbm
