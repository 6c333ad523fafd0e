#pragma once

#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"
#include "lbm/physics/moments.hpp"

namespace lbm {

// A back end streams by pulling. Along a cut link it reads the cell's own opposite population (half-way bounce-back),
// and across a slip face or duct end that of a neighbour along it; apply_record then corrects the links that are more
// than resting walls.

/// The face through which direction i enters the box along `axis`, given that it moves along that axis.
template <class L>
LBM_INLINE constexpr int entry_face(int i, int axis) {
  return 2 * axis + (L::c(i, axis) < 0 ? 1 : 0);
}

/// All of them, as a mask.
template <class L>
LBM_INLINE constexpr unsigned entry_faces(int i) {
  unsigned faces = 0;
  for (int a = 0; a < L::D; ++a) faces |= L::c(i, a) != 0 ? 1U << entry_face<L>(i, a) : 0;
  return faces;
}

/// The direction that enters through `face` at right angles.
template <class L>
LBM_INLINE constexpr int inward_link(int face) {
  const int axis = face / 2, inward = face % 2 == 0 ? 1 : -1;
  return L::direction(axis == 0 ? inward : 0, axis == 1 ? inward : 0, axis == 2 ? inward : 0);
}

/// The continued faces that a cell touches: only there is a normal outlet link not cut.
template <class L, class Record>
LBM_INLINE unsigned continued_faces_of(const Record& record) {
  unsigned faces = 0;
  unroll<2 * L::D>([&](auto face) LBM_LAMBDA {
    constexpr int kFace = decltype(face)::value, kInward = inward_link<L>(kFace);
    faces |= ((record.outlet & ~record.cut) >> kInward & 1) << kFace;
  });
  return faces;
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
/// order. Reflecting within the cell is only first order. At `continued_faces` it comes from the same neighbour,
/// unturned.
template <class L>
LBM_INLINE constexpr Upstream upstream_of(int i, unsigned mirrored_axes, unsigned continued_faces = 0) {
  const unsigned turned_axes = mirrored_axes & ~entry_axes<L>(i, continued_faces);
  Upstream from = {};
  int c[3] = {};
  for (int a = 0; a < 3; ++a) {
    c[a] = (turned_axes >> a & 1) != 0 ? -L::c(i, a) : L::c(i, a);
    from.offset[a] = (mirrored_axes >> a & 1) != 0 ? 0 : -L::c(i, a);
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

/// The pressure within planes normal to Axis, as a density less 1.
template <class L, int Axis, class Real>
LBM_INLINE Real lateral_pressure(const Moments<L, Real>& m) {
  Real flux = 0;
  unroll<L::D>([&](auto a) LBM_LAMBDA {
    constexpr int kA = decltype(a)::value;
    if constexpr (kA != Axis) {
      flux += multiply_add(-m.momentum[kA] * m.inverse_density, m.momentum[kA], m.template second_moment<kA, kA>());
    }
  });
  return flux * Real(3.0 / (L::D - 1));
}

/// The share of its own viscous stress that the normal link of a continued face drops. With none, the face yields to
/// a stretching flow, and a slit's profile turns lopsided from Re 400 on; with all, it is 1.6% off at Re 100.
constexpr double kDroppedNormalStress = 0.15;

/// The sum of the two populations along Axis, less their equilibrium at density 1 + `excess`.
template <class L, int Axis, class Real>
LBM_INLINE Real normal_stress(const Moments<L, Real>& m, Real excess) {
  constexpr int kI = inward_link<L>(2 * Axis);
  constexpr Real kTwoWeights = Real(2 * L::weight(kI));
  const Real squares = multiply_add(3 * m.momentum[Axis], m.momentum[Axis], -dot<L>(m.momentum, m.momentum));
  return multiply_add(-kTwoWeights, multiply_add(Real(1.5) * m.inverse_density, squares, excess), m.sum[kI / 2]);
}

/// The links that a cell has read along one of its continued `faces`.
template <class L, class Record>
LBM_INLINE Links continued_links(const Record& record, unsigned faces) {
  Links entering = 0;
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    constexpr unsigned kEntries = entry_faces<L>(kI);
    entering |= (faces & kEntries) != 0 ? 1U << kI : 0;
  });
  return entering & record.outlet & ~record.cut;
}

/// The links through continued `faces` hold what the cells beyond would send if they were copies of those within.
/// Shifting their density puts the face's pressure half-way, so developed flow passes with all its inertial terms.
template <class L, class Cell, class Real, class Own>
LBM_INLINE void apply_continued(Cell& f, const LinkRecord<Real, L::Q>& record, unsigned faces, Own&& own,
                                bool regularizes) {
  if (faces == 0) return;
  Real populations[L::Q];
  unroll<L::Q>([&](auto i) LBM_LAMBDA { populations[i] = own(i); });
  const Moments<L, Real> m(populations);
  unroll<2 * L::D>([&](auto face) LBM_LAMBDA {
    constexpr int kFace = decltype(face)::value, kAxis = kFace / 2, kInward = inward_link<L>(kFace);
    if ((faces >> kFace & 1) == 0) return;
    // Regularizing leaves a normal stress across a duct, which the density offsets; only their sum is uniform.
    const Real within = regularizes ? lateral_pressure<L, kAxis>(m) : m.density_excess;
    f[kInward] = multiply_add(Real(-kDroppedNormalStress), normal_stress<L, kAxis>(m, within), f[kInward]);
    const Links links = record.outlet & ~record.cut;
    unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
      constexpr int kI = decltype(i)::value;
      if constexpr ((entry_faces<L>(kI) >> kFace & 1) != 0) {
        constexpr Real kTwoWeights = Real(2 * L::weight(kI));
        if ((links >> kI & 1) != 0) f[kI] = multiply_add(kTwoWeights, record.value[kI] - within, f[kI]);
      }
    });
  });
}

/// Anti-bounce-back on the links `outlet`, with the velocity of the cell itself.
template <class L, class Cell, class Real, class Own>
LBM_INLINE void apply_outlet(Cell& f, const LinkRecord<Real, L::Q>& record, Links outlet, Own&& own,
                             bool damps_backflow) {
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
  const unsigned continued =
      features.continued_faces == 0 ? 0 : features.continued_faces & continued_faces_of<L>(record);
  const Links negated = continued == 0 ? record.outlet : record.outlet & ~continued_links<L>(record, continued);
  // The mask changes nothing, but where it is a constant, the code for all other directions falls away.
  apply_outlet<L>(f, record, negated & features.outlets, own, features.damps_backflow);
  if (features.interpolated) apply_interpolated<L>(f, record, own);
  apply_continued<L>(f, record, continued, own, features.regularizes);  // last, or forces would miss its shift
}

}  // namespace lbm
