#include "cuda/launches.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda/device/lots.hpp"

namespace lbm::cuda {
namespace {

// Of every card from Turing on.
constexpr int kWarp = 32;
constexpr int kSchedulers = 4;
constexpr int kRegistersPerLane = 512;  // of one scheduler, handed out in eights
constexpr int kMostThreads = 1024;
constexpr int kReservedShared = 1024;  // per block

int tiles_per_plane(const Shape& shape, const Launch& launch) {
  return ceil_div(shape.nx, launch.width) * ceil_div(shape.rows, launch.rows);
}

/// A block's time in planes. Running in and out costs part of a plane for each plane of rim.
double march_length(int chunk, int steps) { return chunk + 1.5 * (steps - 1) + 1; }

double waves(const Shape& shape, const Launch& launch, int planes, int resident_blocks) {
  return std::ceil(1.0 * (tiles_per_plane(shape, launch) - launch.uncut) * ceil_div(planes, launch.chunk) /
                   resident_blocks);
}

/// A pass's time in planes.
double pass_length(const Shape& shape, const Launch& launch, int planes, int resident_blocks) {
  return march_length(planes, launch.steps) * launch.uncut / resident_blocks +
         march_length(launch.chunk, launch.steps) * waves(shape, launch, planes, resident_blocks);
}

void sort_by_length(std::vector<Launch>& launches, const Shape& shape, int planes, int resident_blocks) {
  std::stable_sort(launches.begin(), launches.end(), [&](const Launch& a, const Launch& b) {
    return pass_length(shape, a, planes, resident_blocks) < pass_length(shape, b, planes, resident_blocks);
  });
}

/// For each number of waves, the shortest chunk that needs no more. The quickest `most` of these.
std::vector<Launch> best_chunks(const Shape& shape, Launch launch, int resident_blocks, int planes, std::size_t most) {
  const double tiles = tiles_per_plane(shape, launch) - launch.uncut;
  const int fewest = static_cast<int>(std::ceil(tiles / resident_blocks));
  std::vector<Launch> launches;
  for (int count = fewest; count <= 4 * fewest + 12; ++count) {
    launch.chunk = ceil_div(planes, static_cast<int>(std::clamp(count * resident_blocks / tiles, 1.0, 1.0 * planes)));
    if (launches.empty() || launch.chunk < launches.back().chunk) launches.push_back(launch);
  }
  sort_by_length(launches, shape, planes, resident_blocks);
  launches.resize(std::min(launches.size(), most));
  return launches;
}

int registers_allowed(int threads, int blocks) {
  return std::min(255, kRegistersPerLane / ceil_div(blocks * threads / kWarp, kSchedulers) / 8 * 8);
}

/// Roughly: a cell's populations, the next plane's, and those that wait for a barrier.
int registers_needed(const Problem& problem, const Launch& launch) {
  if (launch.is_patch) return 16 + 6 * problem.real_bytes();
  const Features& features = problem.features;
  const int steps = launch.steps;
  const int values = problem.directions() * 11 / 4 + steps + (problem.collision == Collision::cumulant ? 12 : 0);
  return values * problem.real_bytes() / 4 + 16 + (features.walls ? steps + 2 : 0) +
         (features.interpolated || features.outlets != 0 ? 4 : 0);
}

bool fits(const EngineSetup& setup, const Gpu& gpu, const Launch& launch) {
  const LaunchShape shape = launch_shape(setup, launch, 1);
  const int threads = static_cast<int>(shape.threads.x);
  const int records = setup.problem.features.has_records() ? static_cast<int>(kCommonRecords) : 0;
  const int shared = shape.shared_bytes + records * setup.problem.record_bytes();
  return threads <= kMostThreads && shared <= gpu.shared_per_block &&
         launch.blocks * (shared + kReservedShared) <= gpu.shared_per_multiprocessor &&
         launch.blocks * threads <= (gpu.architecture == 75 ? 1024 : 1536) &&
         ((setup.tile && launch.blocks == 1) ||
          registers_allowed(threads, launch.blocks) >= std::min(255, registers_needed(setup.problem, launch)));
}

// Estimates of the time per step, good enough to tell which launches are worth building. Their unit is the time that
// a multiprocessor spends on one thread's step.
constexpr double kLaunchCost = 3000;
constexpr double kHopeless = 1.5;  // times the best estimate

double patch_cost(const EngineSetup& setup, const Gpu& gpu, const Launch& launch, int planes) {
  const PatchPlan plan{launch.steps, launch.width, launch.chunk};
  const double blocks = waves(setup.shape, launch, planes, gpu.multiprocessors);
  const double working = plan.outer_width() * (launch.chunk + plan.steps - 1);
  const double latency = std::ceil(blocks / launch.blocks) * (200.0 * launch.steps + 1000);
  return (blocks * (working * launch.steps + 5 * plan.cells()) + latency + kLaunchCost) / launch.steps;
}

double march_cost(const EngineSetup& setup, const Gpu& gpu, const Launch& launch, int planes) {
  const BlockPlan plan = block_plan(setup, launch);
  const bool has_ends = launch.width < setup.shape.nx || setup.shape.periodic_x;
  double threads = 0;
  for (int reach = 0; reach < launch.steps; ++reach) {
    const int rows = launch.rows + (plan.row_rim() == 0 ? 0 : 2 * reach);
    threads += kWarp * ceil_div(launch.width * rows + (reach > 0 && has_ends ? plan.end_threads() : 0), kWarp);
  }
  // Loads in flight need first-level cache, which is what shared memory leaves.
  const int shared = launch.blocks * (launch_shape(setup, launch, 1).shared_bytes + kReservedShared);
  const bool is_cached = setup.shape.cells * plan.directions * storage_bytes(setup.problem.precision) <
                         static_cast<std::int64_t>(2 * gpu.cache_bytes);
  const bool is_crowded = shared > gpu.shared_per_multiprocessor - (32 << 10);
  const double trip = plan.row_rim() == 0 ? (is_cached ? 6 : 9) : is_cached ? 1.5 : is_crowded ? 5.8 : 4.5;
  const double memory =
      trip * launch.width * launch.rows * storage_bytes(setup.problem.precision) / setup.problem.real_bytes();
  // The waits for the next plane and at each barrier, which other blocks hide.
  const double latency = (400 + 64.0 * launch.steps) * 19 / setup.problem.directions();
  const int resident = launch.blocks * gpu.multiprocessors;
  const Launch cut = promising_cuts(setup, launch, resident, planes).front();
  const double blocks = launch_shape(setup, cut, planes).blocks.x;
  const double sharing = std::min<double>(launch.blocks, std::ceil(blocks / gpu.multiprocessors));
  const double per_plane = std::hypot(sharing * threads + latency, sharing * memory);
  return (per_plane * pass_length(setup.shape, cut, planes, resident) + kLaunchCost) / launch.steps;
}

/// Tile sizes for one depth: in 3D whole warps wide, in 2D as wide as fills whole warps together with the rim.
std::vector<Launch> tiles_for(const EngineSetup& setup, int steps, int blocks) {
  const Shape& shape = setup.shape;
  std::vector<Launch> launches;
  const bool is_flat = setup.problem.grid.dimensions == 2;
  if (setup.tile && is_flat && setup.tile->rows > 1)
    return {{steps, setup.tile->width, 1, blocks, setup.tile->rows, true}};
  if (setup.tile) return {{steps, setup.tile->width, std::min(setup.tile->rows, shape.rows), blocks}};
  if (is_flat) {
    for (const int width : {8, 16, 24, 32}) {
      for (const int planes : {8, 16, 24}) launches.push_back({steps, width, 1, blocks, planes, true});
    }
    const int sector = 32 / storage_bytes(setup.problem.precision);
    for (const int threads : {64, 128, 192, 256, 384, 512}) {
      const int widest = (threads - 2 * (steps - 1)) / sector * sector;
      launches.push_back({steps, ceil_div(ceil_div(shape.nx, ceil_div(shape.nx, widest)), sector) * sector, 1, blocks});
    }
    return launches;
  }
  for (const int width : {32, 64}) {
    for (int rows = 1; rows <= 24; ++rows) {
      const bool is_even_share = rows == ceil_div(shape.rows, ceil_div(shape.rows, rows));
      if (is_even_share && (width == 32 || shape.nx > 32)) launches.push_back({steps, width, rows, blocks});
    }
  }
  return launches;
}

}  // namespace

BlockPlan block_plan(const EngineSetup& setup, const Launch& launch) {
  const Problem& problem = setup.problem;
  return {problem.directions(), launch.steps, launch.width, launch.rows,
          own_planes_for(problem.features, problem.grid.dimensions)};
}

LaunchShape launch_shape(const EngineSetup& setup, const Launch& launch, int planes) {
  const Shape& shape = setup.shape;
  const auto count = [](std::int64_t value) { return static_cast<unsigned>(value); };
  if (launch.steps == 1) {
    const std::int64_t bands = (std::int64_t{shape.rows} * planes + launch.rows - 1) / launch.rows;
    return {{count(ceil_div(shape.nx, launch.width) * bands)}, {count(launch.width), count(launch.rows)}};
  }
  const Lots lots{ceil_div(shape.nx, launch.width),
                  ceil_div(shape.rows, launch.rows),
                  !shape.periodic_x,
                  0,
                  planes,
                  launch.chunk,
                  launch.uncut};
  const auto shape_for = [&](const auto& plan) {
    return LaunchShape{{count(lots.count())},
                       {count(plan.threads())},
                       plan.shared_elements() * storage_bytes(setup.problem.precision)};
  };
  return launch.is_patch ? shape_for(PatchPlan{launch.steps, launch.width, launch.chunk})
                         : shape_for(block_plan(setup, launch));
}

std::vector<Launch> single_step_launches(const EngineSetup& setup) {
  std::vector<Launch> launches;
  for (int threads = 32; threads <= kSingleStepThreads; threads *= 2) {
    for (int width = 32; width <= threads; width *= 2) {
      if (width < 2 * setup.shape.pitch) launches.push_back({1, width, threads / width});
    }
  }
  return launches;
}

std::vector<Launch> fused_launches(const EngineSetup& setup, const Gpu& gpu, int planes, int fewest_steps,
                                   int most_steps) {
  std::vector<std::pair<double, Launch>> ranked;
  for (int steps = std::max(fewest_steps, 2); steps <= most_steps; ++steps) {
    if (fewest_steps < most_steps && kUsualStepsPerCall % steps != 0) continue;
    for (Launch launch : tiles_for(setup, steps, 1)) {
      if (!fits(setup, gpu, launch)) continue;
      for (Launch more = launch; more.blocks <= 8 && fits(setup, gpu, more); ++more.blocks) launch = more;
      ranked.emplace_back((launch.is_patch ? patch_cost : march_cost)(setup, gpu, launch, planes), launch);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Launch> launches;
  for (const auto& entry : ranked) {
    if (entry.first > kHopeless * ranked.front().first) break;
    const Launch& launch = entry.second;
    const auto is_same = [&](const Launch& other) {
      return other.steps == launch.steps && other.width == launch.width && other.rows == launch.rows &&
             other.chunk == launch.chunk;
    };
    if (std::none_of(launches.begin(), launches.end(), is_same)) launches.push_back(launch);
  }
  return launches;
}

std::vector<Launch> promising_cuts(const EngineSetup& setup, const Launch& launch, int resident_blocks, int planes) {
  const auto with_chunk = [&](int chunk) {
    Launch cut = launch;
    cut.chunk = chunk;
    return cut;
  };
  if (launch.is_patch) return {launch};
  if (setup.tile) return {with_chunk(setup.tile->planes)};
  std::vector<Launch> cuts = best_chunks(setup.shape, launch, resident_blocks, planes, 5);
  // Where rims are much of the work, it may pay to leave the card partly empty.
  if (const int chunk = cuts.front().chunk; chunk < 4 * launch.steps) {
    cuts.insert(cuts.end(), {with_chunk(chunk * 3 / 2 + 1), with_chunk(2 * chunk + 1)});
  }
  const int tiles = tiles_per_plane(setup.shape, launch);
  if (tiles > resident_blocks && tiles % resident_blocks != 0) {
    Launch mixed = launch;
    mixed.uncut = tiles - tiles % resident_blocks;
    const std::vector<Launch> more = best_chunks(setup.shape, mixed, resident_blocks, planes, 3);
    cuts.insert(cuts.end(), more.begin(), more.end());
  }
  sort_by_length(cuts, setup.shape, planes, resident_blocks);
  return cuts;
}

}  // namespace lbm::cuda
