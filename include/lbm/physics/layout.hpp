#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

// A layout only computes addresses: index_f gives the place of one population in main memory.
// `cell` counts storage slots, of which there are `cells`, a multiple of kRowAlignment.
// Each aligned group of kContiguous cells lies side by side within one direction.

/// Rows of cells are padded to a multiple of this, so that a row of FP32 values starts on a 128-byte line.
constexpr int kRowAlignment = 32;

/// kContiguous of a layout that never breaks a run of cells.
constexpr int kAllCells = 1 << 30;

/// Structure of arrays: one array per direction.
struct SoA {
  static constexpr const char* kName = "soa";
  static constexpr int kContiguous = kAllCells;
  template <class Int>
  static LBM_INLINE constexpr Int index_f(Int cell, int direction, Int cells, int /*directions*/) {
    return direction * cells + cell;
  }
};

/// Array of structures: the populations of one cell side by side.
struct AoS {
  static constexpr const char* kName = "aos";
  static constexpr int kContiguous = 1;
  template <class Int>
  static LBM_INLINE constexpr Int index_f(Int cell, int direction, Int /*cells*/, int directions) {
    return cell * directions + direction;
  }
};

/// Array of structures of arrays: SoA within each block of 32 cells.
struct AoSoA {
  static constexpr const char* kName = "aosoa";
  static constexpr int kContiguous = 32;
  template <class Int>
  static LBM_INLINE constexpr Int index_f(Int cell, int direction, Int /*cells*/, int directions) {
    const Int lane = cell & (kContiguous - 1);
    return (cell - lane) * directions + lane + Int(direction) * kContiguous;
  }
};

template <class... Layout>
struct LayoutList {
  /// Calls visit(layout) for each layout in turn.
  template <class Visit>
  static LBM_INLINE constexpr void for_each(Visit&& visit) {
    (visit(Layout{}), ...);
  }
};

/// The values of `compute.layout`.
using Layouts = LayoutList<SoA, AoS, AoSoA>;

}  // namespace lbm
