#pragma once

#include <cstdint>
#include <functional>

#include "lbm/grid.hpp"
#include "lbm/options.hpp"
#include "lbm/physics/collide.hpp"
#include "lbm/physics/links.hpp"

namespace lbm {

/// A flow in lattice units, less its geometry.
struct Problem {
  Grid grid;
  LatticeKind lattice = LatticeKind::d3q19;
  Collision collision = Collision::trt;
  Precision precision = Precision::fp32;
  Features features;  ///< those that depend on the links are added from them
  Parameters<double> parameters{};
  /// For the step that starts at this one.
  std::function<Drive<double>(std::int64_t)> drive;
  unsigned duct_ends = 0;  ///< pressure faces, as a mask, that the flow crosses at right angles
  int bodies = 0;
  bool keeps_means = false;

  int directions() const { return direction_count(lattice); }
  int record_bytes() const { return 6 * static_cast<int>(sizeof(Links)) + directions() * real_bytes(); }
  int real_bytes() const { return precision == Precision::fp64 ? 8 : 4; }
};

template <class Real>
void weigh_rates(Parameters<Real>& p) {
  for (const LatticeKind kind : {LatticeKind::d2q9, LatticeKind::d3q19, LatticeKind::d3q27}) {
    with_lattice(kind, [&]<class L>(L /*lattice*/) { weigh<L>(p.rates, p.weighted[L::kNumber]); });
  }
}

/// Sets the collision and its rates.
inline void set_relaxation(Problem& problem, Collision collision, double tau, double smagorinsky) {
  constexpr double kEighteenRootTwo = 25.45584412271571;
  problem.collision = collision;
  problem.features.smagorinsky = smagorinsky > 0;
  problem.features.regularizes = collision == Collision::regularized || collision == Collision::cumulant;
  Parameters<double>& p = problem.parameters;
  p.tau = tau;
  p.magic = collision == Collision::trt ? kMagicParameter : 0;
  p.rates = rates_for(tau, p.magic);
  weigh_rates(p);
  p.smagorinsky = kEighteenRootTwo * smagorinsky * smagorinsky;
}

template <class Real>
Parameters<Real> rounded_to(const Parameters<double>& p) {
  Parameters<Real> rounded{{Real(p.rates.even), Real(p.rates.odd), Real(p.rates.half_kept_even), Real(p.rates.odd_lag),
                            Real(p.rates.six_viscosities)},
                           Real(p.tau),
                           Real(p.magic),
                           Real(p.smagorinsky),
                           {Real(p.force[0]), Real(p.force[1]), Real(p.force[2])},
                           {},
                           {}};
  weigh_rates(rounded);
  for (int face = 0; face < kFaces; ++face) {
    const Sponge<double>& sponge = p.sponges[face];
    rounded.sponges[face] = {Real(sponge.start), Real(sponge.slope), Real(sponge.peak_rate),
                             Real(sponge.density_excess)};
  }
  return rounded;
}

template <class Real>
Drive<Real> rounded_to(const Drive<double>& drive) {
  Drive<Real> rounded{};
  for (int face = 0; face < kFaces; ++face) rounded.face_factors[face] = Real(drive.face_factors[face]);
  for (int a = 0; a < 3; ++a) rounded.sponge_velocity[a] = Real(drive.sponge_velocity[a]);
  return rounded;
}

}  // namespace lbm
