#pragma once

#include <array>

#include "backend/device/shape.hpp"
#include "lbm/physics/boundary.hpp"

namespace lbm::cpu {

/// A lattice as run-time tables, for the code that only moves populations.
struct Stencil {
  int directions = 0;
  int dimensions = 0;
  std::array<int, kMaxDirections> along{};
  std::array<int, kMaxDirections> across{};
  std::array<int, kMaxDirections> place_in_group{};  ///< among the directions with the same `along`
  std::array<int, 3> group_sizes{};                  ///< by along + 1
  /// The direction that arrives as i in a row that touches these slip faces: bits 0 and 1 for the lower and upper
  /// face across the rows, bits 2 and 3 along the planes.
  std::array<std::array<int, kMaxDirections>, 16> mirrored{};
};

inline Stencil stencil_of(LatticeKind kind) {
  return with_lattice(kind, []<class L>(L /*lattice*/) {
    Stencil stencil{L::Q, L::D};
    for (int i = 0; i < L::Q; ++i) {
      stencil.along[i] = along<L>(i);
      stencil.across[i] = across<L>(i);
      stencil.place_in_group[i] = stencil.group_sizes[along<L>(i) + 1]++;
      for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
        const unsigned faces = L::D == 3 ? mirrors << 2 : mirrors & 12U;
        stencil.mirrored[mirrors][i] = upstream_of<L>(i, entry_axes<L>(i, faces)).direction;
      }
    }
    return stencil;
  });
}

}  // namespace lbm::cpu
