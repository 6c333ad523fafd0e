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
  V evens = empty_sum<V>();
  unroll<L::kPairs>([&](auto p) LBM_LAMBDA {
    constexpr int kI = 2 * decltype(p)::value + 1;
    const EvenOdd<V> pair = parts(Index<kI>{});
    f[kI] = multiply_add(pair.scale, pair.odd, pair.even);
    f[kI + 1] = multiply_add(-pair.scale, pair.odd, pair.even);
    evens = evens + pair.even;
  });
  f[0] = multiply_add(V(-2), evens, density_excess);
}

/// Two relaxation times, towards the second-order equilibrium, with Guo's force. BGK is the case of equal rates.
template <class L, bool Forced, class V, class Real>
LBM_INLINE void collide_trt(V (&f)[L::Q], const Moments<L, V>& m, const Rates<V>& rates, const Real (&force)[3]) {
  const V even_per_density = rates.even * m.inverse_density;
  const V forces[3] = {V(force[0]), V(force[1]), V(force[2])};
  const V source_even = (V(1) - V(0.5) * rates.even) * m.inverse_density;
  const V source_odd = rates.odd_lag + V(0.5);
  V isotropic = multiply_add(V(-1.5) * even_per_density, dot<L>(m.momentum, m.momentum), rates.even * m.density_excess);
  if constexpr (Forced) isotropic = multiply_add(V(-3) * source_even, dot<L>(m.momentum, forces), isotropic);

  set_pairs<L>(f, m.density_excess, [&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr double kW = L::weight(kI);
    const V cj = project<L, kI>(m.momentum);
    V slope = V(4.5 * kW) * even_per_density * cj;
    V odd = multiply_add(V(1 / (6 * kW)) * rates.odd_lag, m.difference[kI / 2], cj);
    if constexpr (Forced) {
      const V cf = project<L, kI>(forces);
      slope = multiply_add(V(9 * kW) * source_even, cf, slope);
      odd = multiply_add(source_odd, cf, odd);
    }
    const V even = multiply_add(slope, cj, V(kW) * isotropic);
    return EvenOdd<V>{multiply_add(rates.half_kept_even, m.sum[kI / 2], even), odd, V(3 * kW) * rates.odd};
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
