#pragma once

#include "lbm/physics/lattice.hpp"

namespace lbm {

// The back ends see a grid as planes of rows and march from plane to plane: along z in 3D, and along y in 2D, where a
// plane is one row. Planes keep their numbers in the whole grid on every rank.

/// How far direction i moves from row to row, and from plane to plane.
template <class L>
LBM_INLINE constexpr int across(int i) {
  return L::D == 3 ? L::c(i, 1) : 0;
}
template <class L>
LBM_INLINE constexpr int along(int i) {
  return L::c(i, L::D - 1);
}

LBM_INLINE constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }
LBM_INLINE constexpr int wrapped(int value, int period) { return (value % period + period) % period; }

/// The table of LinkRecords begins with this many places for those that many cells share, such as a lid's.
constexpr unsigned kCommonRecords = 32;

struct CellPlace {
  int x;
  int row;
  int plane;
};

struct Shape {
  int nx = 1;
  int rows = 1;
  int planes = 1;
  int pitch = 1;  ///< storage slots per row
  bool periodic_x = false;
  bool periodic_rows = false;
  long long cells = 0;  ///< storage slots in all, as index_f counts them

  LBM_INLINE constexpr int plane_slots() const { return pitch * rows; }
  LBM_INLINE constexpr int plane_cells() const { return nx * rows; }
  LBM_INLINE constexpr CellPlace place_of(long long number) const {
    return {static_cast<int>(number % nx), static_cast<int>(number / nx % rows),
            static_cast<int>(number / plane_cells())};
  }

  /// The faces that a cell touches, as a mask.
  template <class L>
  LBM_INLINE constexpr unsigned faces_at(int x, int row, int plane) const {
    const unsigned ends = (plane == 0 ? 1U : 0U) | (plane == planes - 1 ? 2U : 0U);
    const unsigned sides = L::D == 3 ? (row == 0 ? 4U : 0U) | (row == rows - 1 ? 8U : 0U) : 0U;
    return (x == 0 ? 1U : 0U) | (x == nx - 1 ? 2U : 0U) | sides | ends << 2 * (L::D - 1);
  }
};

/// Where the planes of one time step lie in storage, which is a ring of `slots` planes.
struct PlaneRing {
  int shift = 0;
  int slots = 0;   ///< 0 if no plane lies beyond the last slot
  int period = 0;  ///< without ghost planes, the grid's depth: planes beyond an end are those at the other; else 0

  LBM_INLINE constexpr int slot(int plane) const {
    if (period != 0) plane += plane < 0 ? period : plane >= period ? -period : 0;
    const int place = plane + shift;
    return slots != 0 && place >= slots ? place - slots : place;
  }
};

}  // namespace lbm
