#pragma once

#include <array>

#include "backend/device/shape.hpp"
#include "lbm/physics/boundary.hpp"

namespace lbm::cpu {

constexpr int kGroups = 9;
constexpr int along_of(int group) { return group / 3 - 1; }
constexpr int across_of(int group) { return group % 3 - 1; }

/// Whether a population that moves by `move` enters through one of two opposite slip faces, given as bits 0 and 1.
constexpr bool is_mirrored(int move, unsigned faces) { return move != 0 && (faces >> (move > 0 ? 0 : 1) & 1) != 0; }

/// A lattice as run-time tables, for the code that only moves populations.
struct Stencil {
  int directions = 0;
  int dimensions = 0;
  /// A group is the directions that move alike across and along: 3 (along + 1) + across + 1.
  std::array<int, kMaxDirections> group{};
  std::array<int, kMaxDirections> c_x{};
  std::array<int, kGroups> group_sizes{};
  /// The direction that arrives as i in a row that touches these slip faces: bits 0 and 1 for the lower and upper
  /// face across the rows, bits 2 and 3 along the planes.
  std::array<std::array<int, kMaxDirections>, 16> mirrored{};
};

inline Stencil stencil_of(LatticeKind kind, unsigned continued_faces) {
  return with_lattice(kind, [=]<class L>(L /*lattice*/) {
    Stencil stencil{L::Q, L::D};
    for (int i = 0; i < L::Q; ++i) {
      stencil.group[i] = 3 * (along<L>(i) + 1) + across<L>(i) + 1;
      stencil.c_x[i] = L::c(i, 0);
      ++stencil.group_sizes[stencil.group[i]];
      for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
        const unsigned faces = L::D == 3 ? mirrors << 2 : mirrors & 12U;
        stencil.mirrored[mirrors][i] = upstream_of<L>(i, entry_axes<L>(i, faces), continued_faces).direction;
      }
    }
    return stencil;
  });
}

}  // namespace lbm::cpu
