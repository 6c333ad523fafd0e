#pragma once

#include <algorithm>

#include "cpu/stages.hpp"

namespace lbm::cpu {

/// A pass over a tile by itself. The stages follow each other closely, so only a few planes wait in the cache.
/// `secure` is as Backlog::secure, for this thread.
template <class Stored, class Secure>
void march(Stages<Stored>& stages, const Pass& pass, const TileBox& tile, int directions, const Secure& secure) {
  stages.start({pass.source, pass.target, std::span(pass.drives).first(pass.steps)}, tile, Rim::recomputed);
  Interval open = tile.planes;
  while (stages.next_line(pass.steps).plane < open.end) {
    const int rows = stages.begin_turn();
    if (const int reached = stages.end_of_turn(pass.steps); reached > open.begin) {
      open = secure(reached);
      stages.end_at(open.end);
    }
    // The stages share out the next turn's reads, so that memory works all the while the core does.
    int busy = 0, served = 0;
    for (int stage = 1; stage <= pass.steps; ++stage) busy += stages.is_busy(stage) ? 1 : 0;
    const int shares = std::min(busy, directions / 3);  // a smaller share is not worth its instructions
    const auto fetched_by = [&](int count) { return count == 0 ? 0 : count * shares / busy * directions / shares; };
    for (int stage = stages.first_stage(); stage <= pass.steps; ++stage) {
      const int before = fetched_by(served);
      served += stage > 0 && stages.is_busy(stage) ? 1 : 0;
      stages.prefetch_during(stage, {before, fetched_by(served)});
      stages.advance(stage, rows);
    }
  }
}

}  // namespace lbm::cpu
