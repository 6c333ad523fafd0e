#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

enum class Collision { bgk, trt, regularized, cumulant };

constexpr int kMaxFusedSteps = 16;

/// What a case uses. These are constants in a GPU kernel, so that it carries no code for the rest.
/// In a mask of faces, bit 2 * axis is the lower face and the next bit the upper one.
struct Features {
  bool forced = false;
  bool smagorinsky = false;
  bool walls = false;  ///< any cut link or solid cell
  bool interpolated = false;
  unsigned outlets = 0;  ///< the directions that enter anywhere through a pressure face
  unsigned moving_faces = 0;
  unsigned slip_faces = 0;
  unsigned sponge_faces = 0;
  bool damps_backflow = false;   ///< at pressure faces, where none is meant to let fluid in
  unsigned continued_faces = 0;  ///< duct ends beyond which the flow goes on unchanged
  bool regularizes = false;      ///< the collision keeps no moment above the stress

  LBM_INLINE constexpr bool has_records() const { return interpolated || outlets != 0 || moving_faces != 0; }
};

/// The rates at which the even and odd parts of the populations relax, and the forms in which a collision uses them.
template <class V>
struct Rates {
  V even;
  V odd;
  V half_kept_even;   ///< (1 - even) / 2
  V odd_lag;          ///< 1 / odd - 1
  V six_viscosities;  ///< 2 / even - 1
};

/// The products of the rates and one weight that two relaxation times need.
template <class V>
struct WeightedRates {
  V of_density;
  V of_squares;
  V of_difference;
  V of_odd_part;
};

/// (tau_even - 1/2)(tau_odd - 1/2) that puts a straight wall exactly half-way for Poiseuille flow:
/// Ginzburg, Verhaeghe & d'Humieres, Commun. Comput. Phys. 3, 427 (2008).
constexpr double kMagicParameter = 3.0 / 16;

/// An absorbing layer. Its depth s = (cell coordinate - start) * slope rises from 0 to 1 at the face.
template <class Real>
struct Sponge {
  Real start;
  Real slope;
  Real peak_rate;
  Real density_excess;
};

/// The numbers of a case, in lattice units.
template <class Real>
struct Parameters {
  Rates<Real> rates;
  Real tau;
  Real magic;        ///< kMagicParameter for TRT; 0 for BGK, whose two rates are equal
  Real smagorinsky;  ///< 18 sqrt(2) C^2
  Real force[3];     ///< per volume
  Sponge<Real> sponges[6];
  /// By Lattice::kNumber and squared speed less 1. Computed in a kernel, each would take a register in every thread.
  WeightedRates<Real> weighted[3][3];
};

/// What changes from step to step.
template <class Real>
struct Drive {
  Real face_factors[6];
  Real sponge_velocity[3];
};

}  // namespace lbm
