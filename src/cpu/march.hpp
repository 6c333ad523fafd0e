#pragma once

#include "cpu/stages.hpp"

namespace lbm::cpu {

/// A pass over a tile by itself. The stages follow each other closely, so only a few planes wait in the cache.
template <class Stored>
void march(Stages<Stored>& stages, const Pass& pass, const TileBox& tile, int directions) {
  stages.start({pass.source, pass.target, std::span(pass.drives).first(pass.steps)}, tile, Rim::recomputed);
  while (stages.next_line(pass.steps).plane < tile.planes.end) {
    const int rows = stages.begin_turn();
    // The stages share out the next turn's reads, so that memory works all the while the core does.
    int sharing = 0, fetched = 0;
    for (int stage = 1; stage <= pass.steps; ++stage) sharing += stages.is_busy(stage) ? 1 : 0;
    for (int stage = stages.first_stage(); stage <= pass.steps; ++stage) {
      const int share = stage > 0 && stages.is_busy(stage) ? (directions - fetched) / sharing-- : 0;
      stages.prefetch_during(stage, {fetched, fetched + share});
      fetched += share;
      stages.advance(stage, rows);
    }
  }
}

}  // namespace lbm::cpu
