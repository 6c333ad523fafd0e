#pragma once

#include "backend/device/shape.hpp"
#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"

// What the host and the kernels must agree on.
namespace lbm::cuda {

/// A slab's arrays on the GPU. See FlatGeometry.
struct Arrays {
  void* populations;
  const unsigned* plane_table;
  const CellCode* codes;
  const void* records;
  int first_plane;  ///< of plane_table
};

template <class Real>
struct PassArguments {
  Arrays arrays;
  int source_shift;  ///< of the PlaneRing; the rest of it is compiled in
  int target_shift;
  int begin;
  int end;
  int chunk;  ///< planes per block
  int uncut;  ///< as in Lots
  Parameters<Real> parameters;
  Drive<Real> drives[kMaxFusedSteps];
};

/// What the kernels between passes work on: planes from `begin` on.
struct Query {
  Arrays arrays;
  Shape shape;
  PlaneRing ring;
  int begin;
  long long cells;
  double force[3];
};

constexpr int kQueryThreads = 256;
constexpr int kCellsPerTally = 4096;
constexpr int kSingleStepThreads = 256;  ///< at most

/// For how many planes the boundaries need a cell's own populations that move against the march.
enum OwnPlanes { kNoBoundaries, kSamePlane, kOnePlaneLater };

LBM_INLINE constexpr OwnPlanes own_planes_for(const Features& features, int dimensions) {
  if (features.interpolated || features.outlets != 0 || features.slip_faces >> 2 * (dimensions - 1) != 0)
    return kOnePlaneLater;
  return features.walls || features.slip_faces != 0 ? kSamePlane : kNoBoundaries;
}

/// A block's threads and shared memory for a march.
///
/// There is a thread for each cell of the tile and of a rim of steps - 1 cells around it. The tile comes first, then
/// the rim's ends of all rows, then its rows from the inside out: whole warps fall idle as the rim is used up.
struct BlockPlan {
  int directions;
  int steps;
  int width;
  int rows;
  OwnPlanes own_planes;

  LBM_INLINE constexpr int rim() const { return steps - 1; }
  LBM_INLINE constexpr int row_rim() const { return directions == 9 ? 0 : rim(); }
  /// In 2D every thread has a cell, with an unused one at each end, so that all may step without a test.
  LBM_INLINE constexpr int outer_width() const { return row_rim() == 0 ? threads() + 2 : width + 2 * rim(); }
  /// The place of the tile's first cell among those with the rim.
  LBM_INLINE constexpr int first_cell() const { return row_rim() == 0 ? steps : row_rim() * outer_width() + rim(); }
  LBM_INLINE constexpr int outer_rows() const { return rows + 2 * row_rim(); }
  LBM_INLINE constexpr int end_threads() const {
    const int ends = 2 * rim() * outer_rows();
    return row_rim() == 0 ? ends : (ends + 31) / 32 * 32;
  }
  LBM_INLINE constexpr int threads() const { return (width * outer_rows() + end_threads() + 31) / 32 * 32; }

  /// Cells in one direction's arrays for the steps before `step`; each step but the last has one. What moves
  /// `straight` along the march is read only by its own thread, so it needs a row less at each end.
  LBM_INLINE constexpr int cells_before(int step, bool straight) const {
    return outer_width() * step * (outer_rows() - (row_rim() == 0 ? 0 : step + (straight ? 1 : -1)));
  }
  /// How many planes of a direction are held. The rest population stays in a register.
  LBM_INLINE constexpr int planes_held(int along, bool straight) const {
    if (along >= 0) return along + 1;
    return straight || own_planes != kNoBoundaries ? own_planes : 1;
  }
  LBM_INLINE constexpr int shared_elements() const {
    const int oblique = directions == 9 ? 2 : directions == 19 ? 4 : 8;  // each way along the march
    const int planes = oblique * (planes_held(1, false) + planes_held(-1, false)) + directions - 3 - 2 * oblique;
    return planes * cells_before(rim(), false) +
           (planes_held(1, true) + planes_held(-1, true)) * cells_before(rim(), true);
  }
};

/// The same for a pass that holds a whole 2D patch at once.
struct PatchPlan {
  int steps;
  int width;
  int planes;

  LBM_INLINE constexpr int outer_width() const { return width + 2 * (steps - 1); }
  LBM_INLINE constexpr int cells() const { return outer_width() * (planes + 2 * (steps - 1)); }
  LBM_INLINE constexpr int threads() const { return (cells() + 31) / 32 * 32; }
  LBM_INLINE constexpr int shared_elements() const { return 2 * (D2Q9::Q - 1) * cells(); }
};

}  // namespace lbm::cuda
