#include "cuda/launches.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lbm::cuda {
namespace {

// Of every card from Turing on.
constexpr int kWarp = 32;
constexpr int kSchedulers = 4;
constexpr int kRegistersPerLane = 512;  // of one scheduler, handed out in eights
constexpr int kMostThreads = 1024;
constexpr int kReservedShared = 1024;  // per block

int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }

int tiles_per_plane(const Shape& shape, const Launch& launch) {
  return ceil_div(shape.nx, launch.width) * ceil_div(shape.rows, launch.rows);
}

/// A block's time in planes. Running in and out costs part of a plane for each plane of rim.
double march_length(int chunk, int steps) { return chunk + 1.5 * (steps - 1) + 1; }

double waves(const Shape& shape, const Launch& launch, int chunk, int planes, int resident_blocks) {
  return std::ceil(1.0 * tiles_per_plane(shape, launch) * ceil_div(planes, chunk) / resident_blocks);
}

int registers_allowed(int threads, int blocks) {
  return std::min(255, kRegistersPerLane / ceil_div(blocks * threads / kWarp, kSchedulers) / 8 * 8);
}

/// Roughly: a cell's populations, the next plane's, and those that wait for a barrier.
int registers_needed(const Problem& problem, int steps) {
  const Features& features = problem.features;
  const int values = problem.directions() * 11 / 4 + steps + (problem.collision == Collision::cumulant ? 12 : 0);
  return values * problem.real_bytes() / 4 + 16 + (features.walls ? steps + 2 : 0) +
         (features.interpolated || features.outlets ? 8 : 0);
}

bool fits(const EngineSetup& setup, const Gpu& gpu, const Launch& launch) {
  const LaunchShape shape = launch_shape(setup, launch, 1);
  const int threads = static_cast<int>(shape.threads.x);
  const int records = setup.problem.features.has_records() ? static_cast<int>(kCommonRecords) : 0;
  const int shared = shape.shared_bytes + records * setup.problem.record_bytes();
  return threads <= kMostThreads && shared <= gpu.shared_per_block &&
         launch.blocks * (shared + kReservedShared) <= gpu.shared_per_multiprocessor &&
         launch.blocks * threads <= (gpu.architecture == 75 ? 1024 : 1536) &&
         registers_allowed(threads, launch.blocks) >= std::min(255, registers_needed(setup.problem, launch.steps));
}

/// An estimate of the time per step, good enough to tell which launches are worth building.
double estimated_cost(const EngineSetup& setup, const Gpu& gpu, const Launch& launch, int planes) {
  const BlockPlan plan = block_plan(setup, launch);
  double threads = 0;
  for (int reach = 0; reach < launch.steps; ++reach) {
    const int rows = launch.rows + (plan.row_rim() == 0 ? 0 : 2 * reach);
    threads += kWarp * ceil_div(launch.width * rows + (reach == 0 ? 0 : plan.end_threads()), kWarp);
  }
  // In units of one thread's step: the trip through memory, and the wait at each barrier that other blocks would hide.
  const double memory = 3.0 * launch.width * launch.rows * storage_bytes(setup.problem.precision) / setup.problem.real_bytes();
  const double latency = 128.0 * launch.steps * 19 / setup.problem.directions();
  const int resident = launch.blocks * gpu.multiprocessors;
  const int chunk = promising_chunks(setup, launch, resident, planes).front();
  const double sharing = std::min<double>(
      launch.blocks, std::ceil(1.0 * tiles_per_plane(setup.shape, launch) * ceil_div(planes, chunk) / gpu.multiprocessors));
  const double per_plane = std::hypot(sharing * threads + latency, sharing * memory);
  return per_plane * march_length(chunk, launch.steps) * waves(setup.shape, launch, chunk, planes, resident) / launch.steps;
}

/// Tile sizes for one depth: in 3D whole warps wide, in 2D as wide as fills whole warps together with the rim.
std::vector<Launch> tiles_for(const EngineSetup& setup, int steps, int blocks) {
  const Shape& shape = setup.shape;
  std::vector<Launch> launches;
  if (setup.tile) return {{steps, setup.tile->width, std::min(setup.tile->rows, shape.rows), blocks}};
  if (setup.problem.grid.dimensions == 2) {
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
          keeps_own_populations(problem.features, problem.grid.dimensions)};
}

LaunchShape launch_shape(const EngineSetup& setup, const Launch& launch, int planes) {
  const Shape& shape = setup.shape;
  const auto count = [](std::int64_t value) { return static_cast<unsigned>(value); };
  if (launch.steps == 1) {
    const std::int64_t bands = (std::int64_t{shape.rows} * planes + launch.rows - 1) / launch.rows;
    return {{count(ceil_div(shape.nx, launch.width) * bands)}, {count(launch.width), count(launch.rows)}};
  }
  const BlockPlan plan = block_plan(setup, launch);
  return {{count(std::int64_t{tiles_per_plane(shape, launch)} * ceil_div(planes, launch.chunk))},
          {count(plan.threads())},
          plan.shared_elements() * storage_bytes(setup.problem.precision)};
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

std::vector<Launch> fused_launches(const EngineSetup& setup, const Gpu& gpu, int planes, int fewest_steps, int most_steps) {
  std::vector<std::pair<double, Launch>> ranked;
  for (int steps = std::max(fewest_steps, 2); steps <= most_steps; ++steps) {
    if (fewest_steps < most_steps && kUsualStepsPerCall % steps != 0) continue;
    for (Launch launch : tiles_for(setup, steps, 1)) {
      if (!fits(setup, gpu, launch)) continue;
      for (Launch more = launch; more.blocks <= 8 && fits(setup, gpu, more); ++more.blocks) launch = more;
      ranked.emplace_back(estimated_cost(setup, gpu, launch, planes), launch);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Launch> launches;
  for (const auto& entry : ranked) {
    const Launch& launch = entry.second;
    const auto is_same = [&](const Launch& other) {
      return other.steps == launch.steps && other.width == launch.width && other.rows == launch.rows;
    };
    if (std::none_of(launches.begin(), launches.end(), is_same)) launches.push_back(launch);
  }
  return launches;
}

std::vector<int> promising_chunks(const EngineSetup& setup, const Launch& launch, int resident_blocks, int planes) {
  if (setup.tile) return {setup.tile->planes};
  // For each number of waves, the shortest chunk that needs no more.
  std::vector<std::pair<double, int>> ranked;
  const double tiles = tiles_per_plane(setup.shape, launch);
  const int fewest = static_cast<int>(waves(setup.shape, launch, planes, planes, resident_blocks));
  for (int count = fewest; count <= 4 * fewest + 12; ++count) {
    const int chunk = ceil_div(planes, static_cast<int>(std::clamp(1.0 * count * resident_blocks / tiles, 1.0, 1.0 * planes)));
    if (ranked.empty() || chunk < ranked.back().second) ranked.emplace_back(count * march_length(chunk, launch.steps), chunk);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<int> chunks;
  for (std::size_t k = 0; k < std::min<std::size_t>(ranked.size(), 5); ++k) chunks.push_back(ranked[k].second);
  return chunks;
}

}  // namespace lbm::cuda
