#pragma once

#include "lbm/physics/model.hpp"
#include "lbm/physics/moments.hpp"

namespace lbm {

// The collisions that work on the even and odd part of each pair of opposite populations.

/// A pair is even + scale * odd and even - scale * odd.
template <class V>
struct EvenOdd {
  V even;
  V odd;
  V scale;
};

/// Sets each pair from parts(Index<first direction of the pair>). The rest population takes the remaining mass:
/// rounded weights do not add up to 1, so computing it from its own weight would leak.
template <class L, class V, class Parts>
LBM_INLINE void set_pairs(V (&f)[L::Q], const V& density_excess, Parts&& parts) {
  V evens[2] = {empty_sum<V>(), empty_sum<V>()};
  unroll<L::kPairs>([&](auto p) LBM_LAMBDA {
    constexpr int kI = 2 * decltype(p)::value + 1;
    const EvenOdd<V> pair = parts(Index<kI>{});
    f[kI] = multiply_add(pair.scale, pair.odd, pair.even);
    f[kI + 1] = multiply_add(-pair.scale, pair.odd, pair.even);
    evens[p % 2] = evens[p % 2] + pair.even;
  });
  f[0] = multiply_add(V(-2), evens[0] + evens[1], density_excess);
}

template <class L, class V>
LBM_INLINE void weigh(const Rates<V>& rates, WeightedRates<V> (&by_speed)[3]) {
  unroll<L::kSpeeds>([&](auto speed) LBM_LAMBDA {
    constexpr double kW = L::weight_of_speed(decltype(speed)::value + 1);
    by_speed[speed] = {V(kW) * rates.even, V(4.5 * kW) * rates.even, V(1 / (6 * kW)) * rates.odd_lag,
                       V(3 * kW) * rates.odd};
  });
}

/// Two relaxation times, towards the second-order equilibrium. BGK is the case of equal rates.
/// Guo's force enters as a shift of the momentum in each part. The terms are ordered so that little waits for 1 / rho.
template <class L, bool Forced, class V, class Real>
LBM_INLINE void collide_trt(V (&f)[L::Q], const Moments<L, V>& m, const Rates<V>& rates,
                            const WeightedRates<V> (&by_speed)[3], const Real (&force)[3]) {
  V for_even[3], for_odd[3];
  unroll<3>([&](auto a) LBM_LAMBDA {
    for_even[a] = Forced ? multiply_add(rates.six_viscosities, V(force[a]), m.momentum[a]) : m.momentum[a];
    for_odd[a] = Forced ? multiply_add(rates.odd_lag + V(0.5), V(force[a]), m.momentum[a]) : m.momentum[a];
  });
  const V isotropic = V(-1.0 / 3) * dot<L>(m.momentum, for_even);

  set_pairs<L>(f, m.density_excess, [&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value, kSpeed = L::speed_squared(kI) - 1;
    const WeightedRates<V>& weighted = by_speed[kSpeed];
    const V quadratic = multiply_add(project<L, kI>(m.momentum), project<L, kI>(for_even), isotropic);
    const V linear = multiply_add(rates.half_kept_even, m.sum[kI / 2], weighted.of_density * m.density_excess);
    return EvenOdd<V>{multiply_add(weighted.of_squares * m.inverse_density, quadratic, linear),
                      multiply_add(weighted.of_difference, m.difference[kI / 2], project<L, kI>(for_odd)),
                      weighted.of_odd_part};
  });
}

/// The populations that have these moments up to second order, and nothing beyond. `flux` excludes the pressure.
template <class L, class V>
LBM_INLINE void expand_moments(V (&f)[L::Q], const V& density_excess, const V (&momentum)[3], const Tensor<V>& flux) {
  const V isotropic = multiply_add(V(-1.5), flux.template trace<L>(), density_excess);
  set_pairs<L>(f, density_excess, [&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr double kW = L::weight(kI);
    V even = V(kW) * isotropic;
    unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
      constexpr int kA = Tensor<V>::row(decltype(k)::value), kB = Tensor<V>::column(decltype(k)::value);
      constexpr double kShare = (kA == kB ? 4.5 : 9) * kW * L::c(kI, kA) * L::c(kI, kB);
      if constexpr (kShare != 0) even = multiply_add(V(kShare), flux.part[k], even);
    });
    return EvenOdd<V>{even, project<L, kI>(momentum), V(3 * kW)};
  });
}

/// Latt & Chopard, Math. Comput. Simul. 72, 165 (2006). `m` holds the momentum after collision.
template <class L, class V>
LBM_INLINE void collide_regularized(V (&f)[L::Q], const Moments<L, V>& m, const Flux<L, V>& flux, const V& rate,
                                    bool forced) {
  Tensor<V> total = flux.relaxed_stress(V(1) - rate);
  unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
    total.part[k] = total.part[k] + flux.advective.part[k];
    if (forced) total.part[k] = total.part[k] + flux.forcing.part[k];
  });
  expand_moments<L>(f, m.density_excess, m.momentum, total);
}

}  // namespace lbm
