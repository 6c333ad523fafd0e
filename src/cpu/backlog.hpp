#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "cpu/tile_box.hpp"

namespace lbm::cpu {

/// The planes that each thread has yet to reach in its tile. Cores differ in speed and tiles in work, so a thread that
/// finds no tile left takes over the far planes of another's.
class Backlog {
 public:
  explicit Backlog(int threads) : slots_(threads) {}

  void open(int thread, const TileBox& tile);

  /// Secures the thread's planes below `plane`, and perhaps a few more. Returns those that are still open to others;
  /// its tile ends where they do.
  Interval secure(int thread, int plane);

  /// Cuts off about half of the largest backlog, unless running in and out of `steps` would take as long.
  std::optional<TileBox> take_over(int steps);

 private:
  struct alignas(128) Slot {
    std::mutex mutex;
    TileBox open;
  };
  std::vector<Slot> slots_;
};

}  // namespace lbm::cpu
