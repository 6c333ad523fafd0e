#pragma once

#include "lbm/physics/collide_pairs.hpp"

namespace lbm {

// What is stored between steps is each cell's populations after collision. These two functions link it to the fields.

template <class V>
struct State {
  V density_excess;
  V velocity[3];
};

template <class L, class V, class Real>
LBM_INLINE State<V> state_of(const V (&f)[L::Q], const Real (&force)[3]) {
  Moments<L, V> m(f);
  m.add_force(force, -0.5);
  State<V> state = {m.density_excess, {V(0), V(0), V(0)}};
  unroll<L::D>([&](auto a) LBM_LAMBDA { state.velocity[a] = m.momentum[a] * m.inverse_density; });
  return state;
}

/// The equilibrium, with half a step of force, for which state_of gives `state`.
template <class L, class V, class Real>
LBM_INLINE void set_equilibrium(V (&f)[L::Q], const State<V>& state, const Real (&force)[3]) {
  const V density = V(1) + state.density_excess;
  V momentum[3];
  unroll<3>([&](auto a) LBM_LAMBDA { momentum[a] = multiply_add(density, state.velocity[a], V(force[a] / 2)); });
  Tensor<V> flux;
  unroll<kTensorParts<L>>([&](auto k) LBM_LAMBDA {
    constexpr int kA = Tensor<V>::row(decltype(k)::value), kB = Tensor<V>::column(decltype(k)::value);
    flux.part[k] = multiply_add(momentum[kA], state.velocity[kB], state.velocity[kA] * V(force[kB] / 2));
  });
  expand_moments<L>(f, state.density_excess, momentum, flux);
}

}  // namespace lbm
