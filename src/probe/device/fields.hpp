#pragma once

#include "lbm/physics/layout.hpp"

namespace lbm::probe {

/// A square grid with three doubles per cell.
struct FieldGrid {
  static constexpr int kComponents = 3;
  double* values;
  long long side;
};

enum class Walk { rows, columns };

/// Adds 1 to the first component of one cell. Consecutive threads, or iterations, differ in `inner`.
template <class Layout, Walk Along>
LBM_INLINE void update_field(const FieldGrid& grid, long long inner, long long outer) {
  const long long cell = Along == Walk::rows ? inner + grid.side * outer : outer + grid.side * inner;
  grid.values[Layout::index_f(cell, 0, grid.side * grid.side, FieldGrid::kComponents)] += 1;
}

}  // namespace lbm::probe
