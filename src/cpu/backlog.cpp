#include "cpu/backlog.hpp"

#include <algorithm>

namespace lbm::cpu {
namespace {

std::int64_t plane_cells(const TileBox& tile) { return std::int64_t{tile.x.size()} * tile.rows.size(); }

/// Planes are dealt in batches that are worth taking a lock for.
int planes_per_batch(const TileBox& tile) {
  constexpr std::int64_t kCells = 4096;
  return static_cast<int>(std::max<std::int64_t>(1, kCells / std::max<std::int64_t>(1, plane_cells(tile))));
}

/// The share with which both threads would finish together, or 0. The owner keeps a plane that its turn may reach into.
int planes_to_spare(const TileBox& open, int steps) {
  const int planes = (open.planes.size() - steps) / 2;
  return planes >= planes_per_batch(open) ? planes : 0;
}

}  // namespace

void Backlog::open(int thread, const TileBox& tile) {
  const std::scoped_lock lock(slots_[thread].mutex);
  slots_[thread].open = tile;
}

Interval Backlog::secure(int thread, int plane) {
  const std::scoped_lock lock(slots_[thread].mutex);
  TileBox& open = slots_[thread].open;
  // Others take half at most, so a share of the rest can be secured too. A lock waits for all stores to main memory.
  const int batch = std::max(planes_per_batch(open), open.planes.size() / 16);
  open.planes.begin = std::min(open.planes.end, std::max(plane, open.planes.begin + batch));
  return open.planes;
}

std::optional<TileBox> Backlog::take_over(int steps) {
  for (;;) {
    Slot* fullest = nullptr;
    std::int64_t most = 0;
    for (Slot& slot : slots_) {
      const std::scoped_lock lock(slot.mutex);
      const std::int64_t cells = planes_to_spare(slot.open, steps) * plane_cells(slot.open);
      if (cells > most) fullest = &slot;
      most = std::max(most, cells);
    }
    if (fullest == nullptr) return std::nullopt;

    const std::scoped_lock lock(fullest->mutex);
    TileBox taken = fullest->open;
    fullest->open.planes.end -= planes_to_spare(taken, steps);
    taken.planes.begin = fullest->open.planes.end;
    if (taken.planes.size() > 0) return taken;  // or another thread came first
  }
}

}  // namespace lbm::cpu
