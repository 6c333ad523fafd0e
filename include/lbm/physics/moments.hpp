#pragma once

#include "lbm/physics/lattice.hpp"
#include "lbm/physics/scalar.hpp"

namespace lbm {

// Populations are kept minus their weight, f_i - w_i, which leaves all the digits to the flow.

/// c_I . vector
template <class L, int I, class V>
LBM_INLINE V project(const V (&vector)[3]) {
  V sum = empty_sum<V>();
  unroll<L::D>([&](auto a) LBM_LAMBDA { add_signed<L::c(I, decltype(a)::value)>(sum, vector[a]); });
  return sum;
}

template <class L, class V>
LBM_INLINE V dot(const V (&a)[3], const V (&b)[3]) {
  const V in_plane = multiply_add(a[1], b[1], a[0] * b[0]);
  if constexpr (L::D == 2) return in_plane;
  return multiply_add(a[2], b[2], in_plane);
}

/// A cell's populations as sums and differences of opposite pairs, with its conserved moments.
template <class L, class V>
struct Moments {
  V sum[L::kPairs];
  V difference[L::kPairs];
  V density_excess;  ///< rho - 1
  V inverse_density;
  V momentum[3];

  LBM_INLINE explicit Moments(const V (&f)[L::Q]) {
    V halves[2] = {f[0], empty_sum<V>()};  // two short chains of additions overlap better than one long one
    unroll<3>([&](auto a) LBM_LAMBDA { momentum[a] = empty_sum<V>(); });
    unroll<L::kPairs>([&](auto p) LBM_LAMBDA {
      constexpr int kI = 2 * decltype(p)::value + 1;
      sum[p] = f[kI] + f[kI + 1];
      difference[p] = f[kI] - f[kI + 1];
      halves[p % 2] = halves[p % 2] + sum[p];
      add_signed<L::c(kI, 0)>(momentum[0], difference[p]);
      add_signed<L::c(kI, 1)>(momentum[1], difference[p]);
      add_signed<L::c(kI, 2)>(momentum[2], difference[p]);
    });
    density_excess = halves[0] + halves[1];
    inverse_density = reciprocal(V(1) + density_excess);
  }

  /// The flow's momentum lies half a step of force after that of arriving populations (share 1/2), and half a step
  /// before that of collided ones (share -1/2): Guo, Zheng & Shi, Phys. Rev. E 65, 046308 (2002).
  template <class Real>
  LBM_INLINE void add_force(const Real (&force)[3], double share) {
    unroll<L::D>([&](auto a) LBM_LAMBDA { momentum[a] = momentum[a] + V(Real(share) * force[a]); });
  }

  /// Sum of c_A c_B (f - w).
  template <int A, int B>
  LBM_INLINE V second_moment() const {
    V total = empty_sum<V>();
    unroll<L::kPairs>([&](auto p) LBM_LAMBDA {
      constexpr int kI = 2 * decltype(p)::value + 1;
      add_signed<L::c(kI, A) * L::c(kI, B)>(total, sum[p]);
    });
    return total;
  }
};

/// A symmetric tensor.
template <class V>
struct Tensor {
  V part[6];  ///< xx, yy, xy, zz, xz, yz; 2D uses the first three

  static LBM_INLINE constexpr int row(int k) { return k == 1 || k == 5 ? 1 : k == 3 ? 2 : 0; }
  static LBM_INLINE constexpr int column(int k) { return k == 0 ? 0 : k < 3 ? 1 : 2; }
  static LBM_INLINE constexpr int place(int a, int b) { return a == b ? a * (a + 1) / 2 : a + b == 1 ? 2 : a + b + 2; }

  template <class L>
  LBM_INLINE V trace() const {
    if constexpr (L::D == 2) return part[0] + part[1];
    return part[0] + part[1] + part[3];
  }
};

template <class L>
constexpr int kTensorParts = 3 * (L::D - 1);

/// The momentum flux rho u u of the equilibrium, and the stress by which the populations depart from it.
template <class L, class V>
struct Flux {
  Tensor<V> advective;
  Tensor<V> forcing;  ///< (u F + F u) / 2; set only for a forced flow
  Tensor<V> viscous;

  template <class Real>
  LBM_INLINE Flux(const Moments<L, V>& m, const Real (&force)[3], bool forced) {
    const V pressure = m.density_excess * V(1.0 / 3);
    unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
      constexpr int kA = Tensor<V>::row(decltype(k)::value), kB = Tensor<V>::column(decltype(k)::value);
      const V ua = m.momentum[kA] * m.inverse_density;
      advective.part[k] = ua * m.momentum[kB];
      viscous.part[k] = m.template second_moment<kA, kB>() - advective.part[k];
      if constexpr (kA == kB) viscous.part[k] = viscous.part[k] - pressure;
      forcing.part[k] = V(0);
      if (forced) {
        forcing.part[k] = V(0.5) * multiply_add(ua, V(force[kB]), m.momentum[kB] * m.inverse_density * V(force[kA]));
        viscous.part[k] = viscous.part[k] + forcing.part[k];
      }
    });
  }

  /// The stress that a collision leaves: `kept` times its traceless part. Relaxing the trace fully damps sound;
  /// without that, a regularized cavity at Re 1000 is wrong by a third.
  LBM_INLINE Tensor<V> relaxed_stress(const V& kept) const {
    const V mean = viscous.template trace<L>() * V(1.0 / L::D);
    Tensor<V> stress;
    unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
      constexpr bool kDiagonal = Tensor<V>::row(decltype(k)::value) == Tensor<V>::column(decltype(k)::value);
      stress.part[k] = kept * (kDiagonal ? viscous.part[k] - mean : viscous.part[k]);
    });
    return stress;
  }
};

}  // namespace lbm
