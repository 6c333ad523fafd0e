#pragma once

#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"
#include "lbm/physics/moments.hpp"

namespace lbm {

// A back end streams by pulling. Along a cut link it reads the cell's own opposite population (half-way bounce-back),
// and across a slip face the mirrored one; apply_record then corrects the links that are more than resting walls.

/// The face through which direction i enters the box along `axis`, given that it moves along that axis.
template <class L>
LBM_INLINE constexpr int entry_face(int i, int axis) {
  return 2 * axis + (L::c(i, axis) < 0 ? 1 : 0);
}

/// The axes, as bits, along which population i enters a cell through one of `faces`, which the cell touches.
template <class L>
LBM_INLINE constexpr unsigned entry_axes(int i, unsigned faces) {
  unsigned axes = 0;
  for (int a = 0; a < L::D; ++a) {
    if (L::c(i, a) != 0 && (faces >> entry_face<L>(i, a) & 1) != 0) axes |= 1U << a;
  }
  return axes;
}

/// Where a population was one step ago.
struct Upstream {
  int direction;
  int offset[3];
};

/// Slip faces on `mirrored_axes` reflect: the population comes from the tangential neighbour, which makes slip second
/// order. Reflecting within the cell is only first order.
template <class L>
LBM_INLINE constexpr Upstream upstream_of(int i, unsigned mirrored_axes) {
  Upstream from = {};
  int c[3] = {};
  for (int a = 0; a < 3; ++a) {
    const bool mirrored = (mirrored_axes >> a & 1) != 0;
    c[a] = mirrored ? -L::c(i, a) : L::c(i, a);
    from.offset[a] = mirrored ? 0 : -L::c(i, a);
  }
  from.direction = L::direction(c[0], c[1], c[2]);
  return from;
}

/// What the linear rule of Bouzidi, Firdaouss & Lallemand, Phys. Fluids 13, 3452 (2001), adds to half-way bounce-back.
/// `arrived` is the population that came in heading for the wall; `leaving` the cell's own, heading away from it.
template <class Real>
LBM_INLINE Real interpolation_change(Real fraction, Real bounced, Real arrived, Real leaving) {
  const bool near = fraction < Real(0.5);
  return (1 - (near ? 2 * fraction : reciprocal(2 * fraction))) * ((near ? arrived : leaving) - bounced);
}

/// Velocity faces push at the reference density (Ladd, J. Fluid Mech. 271, 285 (1994)); the cell's own would make a
/// closed cavity gain mass.
template <class L, class Cell, class Real>
LBM_INLINE void apply_moving(Cell& f, const LinkRecord<Real, L::Q>& record, unsigned moving_faces,
                             const Drive<Real>& drive) {
  unroll<2 * L::D>([&](auto face) LBM_LAMBDA {
    constexpr int kFace = decltype(face)::value, kAxis = kFace / 2;
    if ((moving_faces >> kFace & 1) == 0) return;
    const Links moving = record.moving[kAxis];
    unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
      constexpr int kI = decltype(i)::value;
      if constexpr (L::c(kI, kAxis) != 0 && entry_face<L>(kI, kAxis) == kFace) {
        const Real pushed = multiply_add(record.value[kI], drive.face_factors[kFace], f[kI]);
        f[kI] = (moving >> kI & 1) != 0 ? pushed : f[kI];
      }
    });
  });
}

/// Anti-bounce-back, with the velocity of the cell itself.
template <class L, class Cell, class Real, class Own>
LBM_INLINE void apply_outlet(Cell& f, const LinkRecord<Real, L::Q>& record, Own&& own, bool damps_backflow) {
  const Links outlet = record.outlet;
  if (outlet == 0) return;
  Real density = 1 + own(Index<0>{}), momentum[3] = {0, 0, 0};
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    const Real population = own(i);
    density += population;
    add_signed<L::c(kI, 0)>(momentum[0], population);
    add_signed<L::c(kI, 1)>(momentum[1], population);
    add_signed<L::c(kI, 2)>(momentum[2], population);
  });
  const Real inverse_density = reciprocal(density);
  Real squares = dot<L>(momentum, momentum);
  // Fluid that a vortex draws back in loses its dynamic pressure, or the inflow would feed itself.
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    if constexpr (L::speed_squared(kI) == 1) {
      const Real backflow = damps_backflow && (outlet >> kI & 1) != 0 ? positive_part(project<L, kI>(momentum)) : 0;
      squares = multiply_add(backflow, backflow, squares);
    }
  });
  const Real isotropic = Real(-1.5) * squares;
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr Real kTwoWeights = Real(2 * L::weight(kI));
    if ((outlet >> kI & 1) == 0) return;
    const Real cj = project<L, kI>(momentum);
    const Real even = multiply_add(multiply_add(Real(4.5) * cj, cj, isotropic), inverse_density, record.value[kI]);
    f[kI] = multiply_add(kTwoWeights, even, -f[kI]);
  });
}

template <class L, class Cell, class Real, class Own>
LBM_INLINE void apply_interpolated(Cell& f, const LinkRecord<Real, L::Q>& record, Own&& own) {
  const Links interpolated = record.interpolated;
  if (interpolated == 0) return;
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value, kOpposite = L::opposite(kI);
    if ((interpolated >> kI & 1) == 0) return;
    const Real change = interpolation_change(record.value[kI], f[kI], f[kOpposite], own(i));
    f[kI] += change;
    f[0] -= change;  // the rule alone leaks mass
  });
}

/// The populations f[i] have streamed and bounced; own(Index<i>) is the cell's population i as it left the last
/// collision.
template <class L, class Cell, class Real, class Own>
LBM_INLINE void apply_record(Cell& f, const LinkRecord<Real, L::Q>& record, Own&& own, const Features& features,
                             const Drive<Real>& drive) {
  apply_moving<L>(f, record, features.moving_faces, drive);
  if (features.outlets) apply_outlet<L>(f, record, own, features.damps_backflow);
  if (features.interpolated) apply_interpolated<L>(f, record, own);
}

}  // namespace lbm
