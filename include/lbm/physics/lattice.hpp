#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

/// The velocity sets of Qian, d'Humieres & Lallemand, Europhys. Lett. 17, 479 (1992).
/// Direction 0 rests; directions 2p + 1 and 2p + 2 are opposite.
template <int Dimensions, int Directions>
struct Lattice {
  static constexpr int D = Dimensions;
  static constexpr int Q = Directions;
  static constexpr int kPairs = Q / 2;
  static constexpr int kNumber = Q == 9 ? 0 : Q == 19 ? 1 : 2;
  static constexpr int kSpeeds = Q == 27 ? 3 : 2;  ///< besides rest

  /// Component `axis` (x, y, z) of direction i.
  static LBM_INLINE constexpr int c(int i, int axis) {
    constexpr int kFirstOfPair[13][3] = {{1, 0, 0},  {0, 1, 0},  {1, 1, 0},  {1, -1, 0}, {0, 0, 1},
                                         {1, 0, 1},  {1, 0, -1}, {0, 1, 1},  {0, 1, -1}, {1, 1, 1},
                                         {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
    return i == 0 ? 0 : (i % 2 == 1 ? 1 : -1) * kFirstOfPair[(i - 1) / 2][axis];
  }

  static LBM_INLINE constexpr int speed_squared(int i) {
    return c(i, 0) * c(i, 0) + c(i, 1) * c(i, 1) + c(i, 2) * c(i, 2);
  }

  static LBM_INLINE constexpr double weight_of_speed(int squared) {
    constexpr double kBySpeed[3][4] = {
        {4.0 / 9, 1.0 / 9, 1.0 / 36, 0}, {1.0 / 3, 1.0 / 18, 1.0 / 36, 0}, {8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216}};
    return kBySpeed[kNumber][squared];
  }
  static LBM_INLINE constexpr double weight(int i) { return weight_of_speed(speed_squared(i)); }

  static LBM_INLINE constexpr int opposite(int i) { return i == 0 ? 0 : i % 2 == 1 ? i + 1 : i - 1; }

  /// The direction with these components, or -1.
  static LBM_INLINE constexpr int direction(int cx, int cy, int cz) {
    for (int i = 0; i < Q; ++i) {
      if (c(i, 0) == cx && c(i, 1) == cy && c(i, 2) == cz) return i;
    }
    return -1;
  }
};

using D2Q9 = Lattice<2, 9>;
using D3Q19 = Lattice<3, 19>;
using D3Q27 = Lattice<3, 27>;

constexpr int kMaxDirections = D3Q27::Q;

enum class LatticeKind { d2q9, d3q19, d3q27 };

/// Calls visit(lattice) with the lattice that `kind` names.
template <class Visit>
constexpr auto with_lattice(LatticeKind kind, Visit&& visit) {
  if (kind == LatticeKind::d2q9) return visit(D2Q9{});
  if (kind == LatticeKind::d3q19) return visit(D3Q19{});
  return visit(D3Q27{});
}

constexpr int direction_count(LatticeKind kind) {
  return kind == LatticeKind::d2q9 ? D2Q9::Q : kind == LatticeKind::d3q19 ? D3Q19::Q : D3Q27::Q;
}

}  // namespace lbm
