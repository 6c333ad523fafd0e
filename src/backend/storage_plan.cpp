#include "backend/storage_plan.hpp"

#include <algorithm>
#include <cmath>

#include "lbm/physics/layout.hpp"
#include "lbm/physics/links.hpp"

namespace lbm {
namespace {

/// A lean ring takes at most this many times one copy of the populations, geometry included: 86.6 bytes per D3Q19
/// FP32 cell. Thicker slabs would gain little, since each slab only repeats its rim.
constexpr double kLeanFactor = 1.14;

/// A box without bodies has this many distinct planes of cell codes: both ends, the rest, and all solid.
constexpr double kUsualCodePlanes = 4;
constexpr std::int64_t kPage = 1024;  // cells

std::int64_t pitch_of(const Grid& grid) { return (grid.cells[0] + kRowAlignment - 1) / kRowAlignment * kRowAlignment; }

}  // namespace

StoragePlan plan_storage(const StorageNeed& need, double budget) {
  const auto rows = static_cast<double>(need.grid.rows());
  const auto planes = static_cast<double>(need.planes);
  const double plane_slots = static_cast<double>(pitch_of(need.grid)) * rows;
  const double plane_bytes = plane_slots * need.population_bytes;
  const double geometry = (planes * need.geometry_bytes + kUsualCodePlanes * sizeof(CellCode)) * plane_slots;
  const double fixed = geometry + static_cast<double>(2 * kPage + kRowAlignment) * need.population_bytes +
                       planes * rows * static_cast<double>(need.grid.cells[0]) * need.mean_bytes;
  const auto sized = [&](int steps, std::int64_t ghosts, std::int64_t spare) {
    StoragePlan plan{steps, need.planes, ghosts, spare, 0};
    plan.bytes = fixed + static_cast<double>(plan.slots() + need.ghost_copies * ghosts) * plane_bytes;
    return plan;
  };

  const int ghosts = need.has_neighbours ? need.fused_steps : 0;
  const StoragePlan pair = sized(need.fused_steps, ghosts, need.planes + std::int64_t{2} * ghosts);
  if (pair.bytes <= budget) return pair;

  const double useful = std::floor(planes * (kLeanFactor - 1) - geometry / plane_bytes);
  for (int steps = need.fused_steps; steps >= 1; --steps) {
    // A slab is `steps` planes thinner than the spare ones, and not worth fusing unless it is that thick itself.
    const double least = 4.0 * steps;
    const double affordable = std::floor((budget - fixed) / plane_bytes - planes) - need.ghost_copies * steps;
    if (affordable < least) continue;
    const double extra = std::min(affordable, std::max(useful, 2 * least));
    return sized(steps, steps, static_cast<std::int64_t>(extra) - std::int64_t{2} * steps);
  }
  const StoragePlan leanest = sized(1, 1, 2);
  return leanest.bytes < pair.bytes ? leanest : pair;
}

Shape shape_of(const Grid& grid, const StoragePlan& plan) {
  Shape shape;
  shape.nx = static_cast<int>(grid.cells[0]);
  shape.rows = static_cast<int>(grid.rows());
  shape.planes = static_cast<int>(grid.planes());
  shape.pitch = static_cast<int>(pitch_of(grid));
  shape.periodic_x = grid.periodic[0];
  shape.periodic_rows = grid.dimensions == 3 && grid.periodic[1];
  // An odd number of pages, and a little more, between the arrays of SoA, so that they fall into different sets of each
  // cache. Otherwise a grid of 2^n cells runs at half the speed on a Xeon.
  shape.cells = ((plan.slots() * shape.plane_slots() + kPage - 1) / kPage | 1) * kPage + kRowAlignment;
  return shape;
}

PlaneRange planes_of_rank(std::int64_t planes, int rank, int ranks) {
  const auto start = [&](std::int64_t r) { return r * (planes / ranks) + std::min(r, planes % ranks); };
  return {start(rank), start(rank + 1)};
}

}  // namespace lbm
