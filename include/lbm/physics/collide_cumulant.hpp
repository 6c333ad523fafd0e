#pragma once

#include "lbm/physics/moments.hpp"

namespace lbm {

// The cumulant collision of Geier, Schoenherr, Pasquali & Krafczyk, Comput. Math. Appl. 70, 507 (2015), with every rate
// but the shear rate at 1. All cumulants beyond second order then vanish, so the central moments after collision are
// those of a Gaussian and no forward transform is needed. Like the populations, they are kept minus their value at
// rest.

/// Central moments by their order along x, y and z, given the velocity covariance I / 3 + s (Isserlis' theorem).
template <class V>
LBM_INLINE void gaussian_moments(V (&m)[3][3][3], const V& density_excess, const Tensor<V>& s) {
  const V density = V(1) + density_excess;
  const V third = V(1.0 / 3);
  unroll<27>([&](auto n) LBM_LAMBDA { m[n / 9][n / 3 % 3][n % 3] = V(0); });
  m[0][0][0] = density_excess;
  V sixth = multiply_add(V(8) * s.part[2] * s.part[4], s.part[5], s.part[0] * s.part[1] * s.part[3]);
  unroll<3>([&](auto axis) LBM_LAMBDA {
    constexpr int kA = decltype(axis)::value, kB = (kA + 1) % 3, kC = (kA + 2) % 3;
    const V aa = s.part[Tensor<V>::place(kA, kA)], ab = s.part[Tensor<V>::place(kA, kB)];
    const V ac = s.part[Tensor<V>::place(kA, kC)], bc = s.part[Tensor<V>::place(kB, kC)];
    const V bb_cc = s.part[Tensor<V>::place(kB, kB)] * s.part[Tensor<V>::place(kC, kC)];
    const V twice_bc_bc = (bc + bc) * bc;
    const auto moment = [&](int along, int others) LBM_LAMBDA -> V& {
      return m[kA == 0 ? along : others][kA == 1 ? along : others][kA == 2 ? along : others];
    };
    moment(2, 0) = multiply_add(density, aa, third * density_excess);
    moment(0, 1) = density * bc;
    moment(2, 1) = density * multiply_add(third + aa, bc, (ab + ab) * ac);
    // s is traceless, so bb + cc = -aa.
    moment(0, 2) =
        multiply_add(density, multiply_add(V(-1.0 / 3), aa, bb_cc + twice_bc_bc), V(1.0 / 9) * density_excess);
    sixth = multiply_add(third + aa, twice_bc_bc, multiply_add(third, bb_cc, sixth));
  });
  m[2][2][2] = multiply_add(density, sixth, V(1.0 / 27) * density_excess);
}

/// Turns central moments of order 0, 1, 2 along one axis into the populations that move by -1, 0, 1 along it.
/// `at_rest` is the order-0 moment of a fluid at rest, which has been subtracted.
template <class V>
LBM_INLINE void moments_to_populations(V& first, V& second, V& third, const V& velocity, double at_rest) {
  const V mass = first;
  const V momentum = multiply_add(velocity, at_rest == 0 ? mass : mass + V(at_rest), second);
  const V flux = multiply_add(velocity, momentum + second, third);
  const V half_flux = V(0.5) * flux;
  first = multiply_add(V(-0.5), momentum, half_flux);
  second = mass - flux;
  third = multiply_add(V(0.5), momentum, half_flux);
}

LBM_INLINE constexpr double moment_at_rest(int order) { return order == 0 ? 1 : order == 1 ? 0 : 1.0 / 3; }
LBM_INLINE constexpr double population_at_rest(int place) { return place == 1 ? 2.0 / 3 : 1.0 / 6; }

/// `m` holds the momentum after collision.
template <class V>
LBM_INLINE void collide_cumulant(V (&f)[27], const Moments<D3Q27, V>& m, const Flux<D3Q27, V>& flux, const V& rate) {
  V g[3][3][3];
  gaussian_moments(g, m.density_excess, flux.relaxed_stress((V(1) - rate) * m.inverse_density));
  const V u[3] = {m.momentum[0] * m.inverse_density, m.momentum[1] * m.inverse_density,
                  m.momentum[2] * m.inverse_density};
  unroll<9>([&](auto n) LBM_LAMBDA {
    constexpr int kX = decltype(n)::value / 3, kY = decltype(n)::value % 3;
    moments_to_populations(g[kX][kY][0], g[kX][kY][1], g[kX][kY][2], u[2], moment_at_rest(kX) * moment_at_rest(kY));
  });
  unroll<9>([&](auto n) LBM_LAMBDA {
    constexpr int kX = decltype(n)::value / 3, kZ = decltype(n)::value % 3;
    moments_to_populations(g[kX][0][kZ], g[kX][1][kZ], g[kX][2][kZ], u[1], moment_at_rest(kX) * population_at_rest(kZ));
  });
  unroll<9>([&](auto n) LBM_LAMBDA {
    constexpr int kY = decltype(n)::value / 3, kZ = decltype(n)::value % 3;
    moments_to_populations(g[0][kY][kZ], g[1][kY][kZ], g[2][kY][kZ], u[0],
                           population_at_rest(kY) * population_at_rest(kZ));
  });
  unroll<27>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr int kX = D3Q27::c(kI, 0) + 1, kY = D3Q27::c(kI, 1) + 1, kZ = D3Q27::c(kI, 2) + 1;
    f[kI] = g[kX][kY][kZ];
  });
}

}  // namespace lbm
