#include "cpu/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace lbm::cpu {
namespace {

/// Part `number` of `parts` of `whole`, cut at multiples of `unit`.
Interval part_of(Interval whole, int number, int parts, int unit) {
  const std::int64_t units = ceil_div(whole.size(), unit);
  const auto cut = [&](int k) { return std::min(whole.end, whole.begin + static_cast<int>(units * k / parts) * unit); };
  return {cut(number), cut(number + 1)};
}

std::int64_t cache_per_thread(int threads) {
  // A large last-level cache is shared with cores that are not ours.
  return processor().private_cache_bytes +
         std::min<std::int64_t>(processor().last_cache_bytes / std::max(threads, processor().cores), 12 << 20);
}

/// The time of a cell's update from the cache, as a multiple of that with plain TRT.
double collision_weight(const Problem& problem) {
  const double weight = problem.collision == Collision::cumulant      ? 1.9
                        : problem.collision == Collision::regularized ? 1.1
                                                                      : 1;
  return weight + (problem.features.smagorinsky ? 0.5 : 0);
}

/// The time of a pass, in units of one cell's plain update from the cache.
class CostModel {
 public:
  CostModel(const EngineSetup& setup, int planes, int lanes)
      : setup_(setup),
        planes_(planes),
        lanes_(lanes),
        row_rim_(setup.problem.grid.dimensions - 2),
        copies_(setup.layout.contiguous < kRowAlignment || setup.problem.precision == Precision::fp16),
        beyond_cache_(is_beyond_cache(setup)) {}

  double per_step(int steps, const Tile& tile) const {
    const Shape& shape = setup_.shape;
    const int queues = copies_ ? steps : steps - 1;
    const double width = tile.width + (tile.width < shape.nx ? 2 * x_rim(queues, lanes_, setup_.layout.contiguous) : 0);
    const auto rows_with_rim = [&](int rim) {
      return tile.rows + (tile.rows < shape.rows || shape.periodic_rows ? 2.0 * rim * row_rim_ : 0);
    };
    const double row_start =
        queues == 0 ? 0 : kRowStart * lanes_ + kJobStart * std::min<double>(lanes_, width / kVectorsPerTurn);
    double updates = 0;
    for (int rim = 0; rim < steps; ++rim) {
      updates += ((rim == 0 ? tile.width : width) + row_start) * rows_with_rim(rim) * (tile.planes + 2 * rim);
    }
    const double stream_start = beyond_cache_ ? kStreamStart * lanes_ : 0;
    const double loaded = (width + stream_start) * rows_with_rim(queues) * (tile.planes + 2 * queues);
    const double stored = (tile.width + stream_start) * tile.rows * tile.planes;
    const double narrowing = static_cast<double>(storage_bytes(setup_.problem.precision)) / setup_.problem.real_bytes();
    const double memory =
        (loaded + stored) / 2 * ((beyond_cache_ ? kMemoryTrip * narrowing : kCacheTrip) + (copies_ ? 1 : 0));

    // The queues share the cache with the rows that stream through it while they wait.
    const double plane_bytes =
        width * rows_with_rim(queues) * setup_.problem.directions() * setup_.problem.real_bytes();
    const double queued = plane_bytes * (queues * (row_rim_ == 1 ? 1.2 : 2.3) + (queues > 0 ? 1.0 : 0));
    const auto beyond = [&](std::int64_t bytes, double usable, double most) {
      return std::clamp(queued / static_cast<double>(bytes) - usable, 0.0, most);
    };
    const std::int64_t own_cache = processor().private_cache_bytes;
    const double from_last_cache = processor().has_slow_last_cache
                                       ? kFromSlowCache * beyond(own_cache, kUsablePrivate, 4)
                                       : row_rim_ * kFromSharedCache * beyond(own_cache, kUsablePrivate, 1);
    const double slowdown = collision_weight(setup_.problem) + from_last_cache +
                            kMemoryTrip * beyond(cache_per_thread(setup_.threads), kUsableShared, 1);
    const double pieces = tile.width < shape.nx ? tile.rows * tile.planes : tile.rows < shape.rows ? tile.planes : 0;
    const double contention = !beyond_cache_ && setup_.threads > 1 ? pieces * kSharedStream * lanes_ : 0;
    const double tile_time = updates * slowdown + memory + contention;

    const double tiles =
        1.0 * ceil_div(shape.nx, tile.width) * ceil_div(shape.rows, tile.rows) * ceil_div(planes_, tile.planes);
    const double barrier = setup_.threads > 1 ? kBarrier : 0;
    return (std::ceil(tiles / setup_.threads) * tile_time + barrier) / steps;
  }

 private:
  // Fitted to sweeps of tiles on Zen 5 and Sapphire Rapids.
  static constexpr double kMemoryTrip = 2.5;  // reading and writing a cell in main memory
  static constexpr double kCacheTrip = 0.25;  // the same in the last-level cache
  static constexpr double kRowStart = 0.3;    // in vectors
  static constexpr double kJobStart = 2.5;
  static constexpr double kStreamStart = 12;     // in vectors, in main memory
  static constexpr double kUsablePrivate = 0.9;  // share of a cache that the queues may fill for free
  static constexpr double kUsableShared = 0.7;
  static constexpr double kFromSharedCache = 0.15;  // slowdown once they have left the private one; none in 2D
  static constexpr double kFromSlowCache = 0.22;    // this one grows on, for each time that they would fill it
  static constexpr double kSharedStream = 16;       // in vectors: prefetchers run on into what another core writes
  static constexpr double kBarrier = 500;

  const EngineSetup& setup_;
  int planes_;
  int lanes_;
  int row_rim_;
  bool copies_;
  bool beyond_cache_;
};

/// The sizes that cut `size` into 1, 2, 3, ... parts, in multiples of `unit`, up to `largest`.
std::vector<int> part_sizes(int size, int unit, int largest, int most_parts) {
  std::vector<int> sizes;
  const int units = ceil_div(size, unit), fewest = ceil_div(size, largest);
  for (int parts = fewest; parts <= std::min(units, fewest + most_parts); ++parts) {
    const int part = std::min(size, ceil_div(units, parts) * unit);
    if (sizes.empty() || part < sizes.back()) sizes.push_back(part);
  }
  return sizes;
}

Tile cheapest_tile(const EngineSetup& setup, const CostModel& model, int planes, int steps) {
  const std::vector<int> heights = part_sizes(setup.shape.rows, 1, 512, 256);
  const std::vector<int> depths = part_sizes(planes, 1, planes, 2 * setup.threads);
  Tile best;
  double least = std::numeric_limits<double>::infinity();
  for (const int width : part_sizes(setup.shape.nx, kRowAlignment, 8192, 64)) {
    for (const int rows : heights) {
      for (const int depth : depths) {
        const double cost = model.per_step(steps, {width, rows, depth});
        if (cost >= least) continue;
        least = cost;
        best = {width, rows, depth};
      }
    }
  }
  return best;
}

}  // namespace

bool is_beyond_cache(const EngineSetup& setup) {
  const std::int64_t bytes = setup.shape.cells * setup.problem.directions() * storage_bytes(setup.problem.precision);
  return bytes > setup.threads * cache_per_thread(setup.threads);
}

std::vector<Tiling> promising_tilings(const EngineSetup& setup, int planes, int lanes, int fewest_steps,
                                      int most_steps) {
  const CostModel model(setup, planes, lanes);
  std::multimap<double, Tiling> by_cost;
  for (int steps = fewest_steps; steps <= most_steps; ++steps) {
    if (steps != fewest_steps && kUsualStepsPerCall % steps != 0) continue;
    Tile tile = setup.tile ? *setup.tile : cheapest_tile(setup, model, planes, steps);
    const double cost = model.per_step(steps, tile);
    tile.width = std::min(setup.shape.nx, static_cast<int>(round_up(tile.width, kRowAlignment)));
    tile.rows = std::min(setup.shape.rows, tile.rows);
    by_cost.insert({cost, {steps, tile}});
  }
  constexpr double kHopeless = 2;  // times the best estimate
  std::vector<Tiling> tilings;
  for (const auto& [cost, tiling] : by_cost) {
    if (cost <= kHopeless * by_cost.begin()->first) tilings.push_back(tiling);
  }
  return tilings;
}

std::vector<Tiling> lockstep_tilings(const EngineSetup& setup, int fewest_steps, int most_steps) {
  const Shape& shape = setup.shape;
  int steps = most_steps;
  while (steps > fewest_steps && kUsualStepsPerCall % steps != 0) --steps;
  if (steps < std::max(fewest_steps, 2)) return {};

  const int rows = setup.problem.grid.dimensions == 2 ? 1 : rows_in_layer(shape.rows);
  const std::int64_t plane_bytes =
      std::int64_t{rows} * shape.pitch * setup.problem.directions() * setup.problem.real_bytes();
  std::vector<int> depths{ceil_div(shape.planes, setup.threads)};
  // Thin layers trade much of what they hold.
  if (setup.threads > 2 && depths.front() < 4) depths.push_back(2 * depths.front());
  if (setup.tile) depths = {setup.tile->planes};
  std::vector<Tiling> tilings;
  for (const int planes : depths) {
    const Tile tile{shape.nx, shape.rows, std::min(planes, shape.planes)};
    // A layer moves through its queues by a plane with each step, and all that should stay near the core.
    const auto spare_planes = [&](std::int64_t bytes) { return bytes / plane_bytes - tile.planes; };
    const std::int64_t near =
        processor().has_slow_last_cache ? processor().private_cache_bytes : cache_per_thread(setup.threads) / 2;
    const bool is_as_asked = !setup.tile || (setup.tile->width >= shape.nx && setup.tile->rows >= shape.rows);
    if (is_as_asked && ceil_div(shape.planes, tile.planes) <= setup.threads &&
        spare_planes(cache_per_thread(setup.threads)) >= steps) {
      // Each trip copies the layer in and out, which outweighs moving through as many planes again.
      const std::int64_t joined = std::max<std::int64_t>(spare_planes(near), tile.planes);
      tilings.push_back({steps, tile, static_cast<int>(std::clamp<std::int64_t>(joined, steps, kUsualStepsPerCall))});
    }
  }
  return tilings;
}

Tiles::Tiles(const Shape& shape, PlaneRange planes, const Tile& tile)
    : whole_{{0, shape.nx}, {0, shape.rows}, {static_cast<int>(planes.begin), static_cast<int>(planes.end)}},
      columns_(ceil_div(shape.nx, tile.width)),
      bands_(ceil_div(shape.rows, tile.rows)),
      layers_(ceil_div(whole_.planes.size(), tile.planes)) {}

TileBox Tiles::operator[](int number) const {
  return {part_of(whole_.x, number % columns_, columns_, kRowAlignment),
          part_of(whole_.rows, number / columns_ % bands_, bands_, 1),
          part_of(whole_.planes, number / columns_ / bands_, layers_, 1)};
}

bool Tiles::are_within(int first, int second, int reach) const {
  if (std::max(first, second) >= count()) return false;
  const auto are_near = [&](Interval TileBox::*axis) {
    const Interval a = (*this)[first].*axis, b = (*this)[second].*axis;
    const int between = std::max(a.begin, b.begin) - std::min(a.end, b.end);
    const int around = (whole_.*axis).size() - (std::max(a.end, b.end) - std::min(a.begin, b.begin));
    return std::min(between, around) < reach;
  };
  return are_near(&TileBox::x) && are_near(&TileBox::rows) && are_near(&TileBox::planes);
}

}  // namespace lbm::cpu
