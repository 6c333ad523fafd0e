#pragma once

#include "lbm/physics/collide_cumulant.hpp"
#include "lbm/physics/collide_pairs.hpp"

namespace lbm {

template <class V>
LBM_INLINE Rates<V> rates_of(const V& tau_even, const V& tau_odd) {
  const V even = reciprocal(tau_even);
  return {even, reciprocal(tau_odd), V(0.5) - V(0.5) * even, tau_odd - V(1), tau_even + tau_even - V(1)};
}

/// `magic` is as in Parameters.
template <class V, class Real>
LBM_INLINE Rates<V> rates_for(const V& tau, Real magic) {
  if (magic == 0) return rates_of(tau, tau);
  const V excess = tau - V(0.5) + V(1e-20);  // in FP32, tau may have rounded to 1/2
  return rates_of(tau, multiply_add(V(magic), reciprocal(excess), V(0.5)));
}

/// Rates with Smagorinsky's eddy viscosity, found from the cell's own stress:
/// Hou, Sterling, Chen & Doolen, Fields Inst. Commun. 6, 151 (1996).
template <class L, class V, class Real>
LBM_INLINE Rates<V> smagorinsky_rates(const Moments<L, V>& m, const Flux<L, V>& flux, const Parameters<Real>& p) {
  V diagonal = empty_sum<V>(), shear = empty_sum<V>();
  unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
    V& squares = Tensor<V>::row(k) == Tensor<V>::column(k) ? diagonal : shear;
    squares = multiply_add(flux.viscous.part[k], flux.viscous.part[k], squares);
  });
  const V stress = square_root(multiply_add(V(2), shear, diagonal));
  const V twice_tau =
      V(p.tau) + square_root(multiply_add(V(p.smagorinsky) * m.inverse_density, stress, V(p.tau * p.tau)));
  return rates_for(V(0.5) * twice_tau, p.magic);
}

/// Draws density and velocity towards the far field inside sponges. Relaxing both at one rate keeps the acoustic
/// impedance, so a wave enters without reflection.
template <class L, class V, class Real>
LBM_INLINE void absorb(V (&f)[L::Q], const Moments<L, V>& m, const V (&position)[3], unsigned faces,
                       const Parameters<Real>& p, const Drive<Real>& drive) {
  V rate = V(0), mass = V(0);
  unroll<2 * L::D>([&](auto face) LBM_LAMBDA {
    if ((faces >> face & 1) == 0) return;
    const Sponge<Real>& sponge = p.sponges[face];
    const V depth = positive_part((position[face / 2] - V(sponge.start)) * V(sponge.slope));
    const V own_rate = V(sponge.peak_rate) * depth * depth;
    rate = rate + own_rate;
    mass = multiply_add(own_rate, V(sponge.density_excess) - m.density_excess, mass);
  });
  if (!any_positive(rate)) return;
  V push[3] = {V(0), V(0), V(0)};
  unroll<L::D>([&](auto a) LBM_LAMBDA {
    push[a] = V(3) * rate * (V(drive.sponge_velocity[a]) - m.momentum[a] * m.inverse_density);
  });
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr double kW = L::weight(kI);
    f[kI] = multiply_add(V(kW), mass + project<L, kI>(push), f[kI]);
  });
}

/// Takes the populations that have arrived at a cell to those that leave it. `position` is the cell's index.
template <class L, Collision Kind, class V, class Real>
LBM_INLINE void collide(V (&f)[L::Q], const V (&position)[3], const Features& features, const Parameters<Real>& p,
                        const Drive<Real>& drive) {
  Moments<L, V> m(f);
  if (features.forced) m.add_force(p.force, 0.5);
  Rates<V> rates = {V(p.rates.even), V(p.rates.odd), V(p.rates.half_kept_even), V(p.rates.odd_lag),
                    V(p.rates.six_viscosities)};

  if constexpr (Kind == Collision::bgk || Kind == Collision::trt) {
    WeightedRates<V> weighted[3];
    if (features.smagorinsky) {
      rates = smagorinsky_rates(m, Flux<L, V>(m, p.force, features.forced), p);
      weigh<L>(rates, weighted);
    } else {
      unroll<L::kSpeeds>([&](auto speed) LBM_LAMBDA {
        const WeightedRates<Real>& given = p.weighted[L::kNumber][speed];
        weighted[speed] = {V(given.of_density), V(given.of_squares), V(given.of_difference), V(given.of_odd_part)};
      });
    }
    if (features.forced) {
      collide_trt<L, true>(f, m, rates, weighted, p.force);
    } else {
      collide_trt<L, false>(f, m, rates, weighted, p.force);
    }
  } else {
    const Flux<L, V> flux(m, p.force, features.forced);
    if (features.smagorinsky) rates = smagorinsky_rates(m, flux, p);
    Moments<L, V> after = m;
    if (features.forced) after.add_force(p.force, 0.5);
    if constexpr (Kind == Collision::regularized) {
      collide_regularized(f, after, flux, rates.even, features.forced);
    } else {
      collide_cumulant(f, after, flux, rates.even);
    }
  }
  if (features.sponge_faces != 0) absorb(f, m, position, features.sponge_faces, p, drive);
}

}  // namespace lbm
