#pragma once

#include <cstdint>

#include "backend/device/shape.hpp"
#include "lbm/grid.hpp"

namespace lbm {

/// What one rank has to store.
struct StorageNeed {
  Grid grid;
  std::int64_t planes = 0;    ///< the rank's own
  int population_bytes = 0;   ///< of one cell
  double geometry_bytes = 0;  ///< per cell
  int mean_bytes = 0;         ///< per cell
  int fused_steps = 1;        ///< the most that will be asked for
  bool has_neighbours = false;
  int ghost_copies = 0;  ///< that GhostExchange keeps in the same memory, of one end's planes
};

/// Storage is a ring of planes: the rank's own, ghosts at each end, and spare ones. A pass writes each slab into
/// planes that the slab before it has freed. With as many spare planes as others, this is the usual pair of buffers.
struct StoragePlan {
  int fused_steps = 1;  ///< the most that the plan allows
  std::int64_t planes = 0;
  std::int64_t ghosts = 0;
  std::int64_t spare = 0;
  double bytes = 0;  ///< a double, since a request may be absurdly large

  std::int64_t slots() const { return planes + 2 * ghosts + spare; }
  bool is_pair() const { return spare == planes + 2 * ghosts; }
  bool is_lean() const { return spare < planes + 2 * ghosts; }
};

/// The fastest plan within `budget` bytes or, if there is none, the smallest.
StoragePlan plan_storage(const StorageNeed& need, double budget);

/// For a plan that fits.
Shape shape_of(const Grid& grid, const StoragePlan& plan);

/// The planes of `rank`. Sizes differ by at most one, the larger first.
PlaneRange planes_of_rank(std::int64_t planes, int rank, int ranks);

}  // namespace lbm
