#pragma once

#include <cstdint>
#include <span>

#include "backend/backend.hpp"
#include "lbm/case.hpp"
#include "lbm/simulation.hpp"

namespace lbm {

/// The fields of some planes, in the user's units.
struct FieldSlab : Fields {
  /// They may reach past the grid: there they wrap if the axis is periodic, and count as solid if not.
  PlaneRange planes;

  /// Reuses the slab's memory.
  void read(const Case& setup, Backend& backend, PlaneRange wanted, Statistic statistic);
};

/// How many planes on each side derive_fields() looks at.
constexpr std::int64_t kGradientReach = 2;

/// The vorticity (three per cell) and the Q-criterion of `region`, with x fastest; either may be empty. Differences are
/// central, and one-sided of second order beside a face or a solid cell.
void derive_fields(const Case& setup, const FieldSlab& slab, const CellRegion& region, std::span<float> vorticity,
                   std::span<float> q_criterion, int threads);

}  // namespace lbm
