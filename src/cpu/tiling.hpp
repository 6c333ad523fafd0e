#pragma once

#include <vector>

#include "backend/engine.hpp"
#include "cpu/tile_box.hpp"

namespace lbm::cpu {

struct Tiling {
  int steps = 1;
  Tile tile;
  int steps_in_lockstep = 0;  ///< the most that a layer takes at a time, of several passes; 0 for a march
};

/// Whether the populations are too many to stay cached from one pass to the next.
bool is_beyond_cache(const EngineSetup& setup);

/// For each depth in [fewest_steps, most_steps] that has a chance, the tile that is estimated to be fastest. The most
/// promising comes first.
std::vector<Tiling> promising_tilings(const EngineSetup& setup, int planes, int lanes, int fewest_steps,
                                      int most_steps);

/// Ways to run a whole grid in Lockstep, with the greatest suitable depth in [fewest_steps, most_steps]. There are none
/// unless it fits in the caches.
std::vector<Tiling> lockstep_tilings(const EngineSetup& setup, int fewest_steps, int most_steps);

/// `planes` cut into tiles no larger than `tile`, of sizes as equal as possible.
class Tiles {
 public:
  Tiles(const Shape& shape, PlaneRange planes, const Tile& tile);

  int count() const { return columns_ * bands_ * layers_; }
  TileBox operator[](int number) const;
  /// Whether both tiles exist and one has cells within `reach` of the other, taking each axis as periodic.
  bool are_within(int first, int second, int reach) const;

 private:
  TileBox whole_;
  int columns_;
  int bands_;
  int layers_;
};

}  // namespace lbm::cpu
