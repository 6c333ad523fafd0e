#include "cpu/crew.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "cpu/march.hpp"
#include "cpu/threads.hpp"

namespace lbm::cpu {

template <class Stored>
void Crew<Stored>::tune(const Pass& trial, bool or_fewer) {
  const EngineSetup& setup = context_.setup;
  const bool is_whole_grid = !setup.has_ghosts;
  std::vector<Tiling> tilings = promising_tilings(setup, static_cast<int>(trial.planes.size()), context_.kernels.lanes,
                                                  or_fewer ? 1 : trial.steps, trial.steps);
  if (is_whole_grid) {
    const std::vector<Tiling> layered = lockstep_tilings(setup, or_fewer ? 2 : trial.steps, trial.steps);
    if (setup.tile && !layered.empty()) tilings.clear();
    tilings.insert(tilings.end(), layered.begin(), layered.end());
  }
  // The estimates hold where memory is the limit. On smaller grids they do not, but there trials take little time.
  // Ranks would disturb each other's.
  constexpr std::int64_t kMostCellsPerThread = 600'000;
  const bool is_small = setup.problem.grid.cell_count() <= kMostCellsPerThread * setup.threads;
  adopt(tilings.size() > 1 && is_whole_grid && is_small ? fastest_of(tilings, trial) : tilings.front());
}

template <class Stored>
Tiling Crew<Stored>::fastest_of(const std::vector<Tiling>& tilings, Pass pass) {
  constexpr int kRounds = 3;
  constexpr std::int64_t kUpdatesPerThread = 500'000, kMostSteps = 60;
  const EngineSetup& setup = context_.setup;
  const std::int64_t steps =
      std::min(kMostSteps, 1 + kUpdatesPerThread * setup.threads / setup.problem.grid.cell_count());
  std::vector<double> seconds_per_step(tilings.size(), std::numeric_limits<double>::infinity());
  for (std::size_t trial = 0; trial < kRounds * tilings.size(); ++trial) {
    const std::size_t k = trial % tilings.size();
    adopt(tilings[k]);
    pass.steps = tiling_.steps;
    const auto time = [&](int passes) {
      for (int left = passes; left > 0; --left) {
        enqueue(pass);
        std::swap(pass.source, pass.target);
      }
      const double start = omp_get_wtime();
      run_queued();
      return (omp_get_wtime() - start) / (passes * pass.steps);
    };
    // A short trip would be mostly its copies in and out.
    constexpr int kShortestTrip = 12;
    const int passes =
        ceil_div(std::max(static_cast<int>(steps), std::min(kShortestTrip, tiling_.steps_in_lockstep)), pass.steps);
    time(lockstep_ ? passes : 1);  // touches the new queues
    seconds_per_step[k] = std::min(seconds_per_step[k], time(passes));
  }
  return tilings[std::min_element(seconds_per_step.begin(), seconds_per_step.end()) - seconds_per_step.begin()];
}

template <class Stored>
void Crew<Stored>::adopt(const Tiling& tiling) {
  tiling_ = tiling;
  const bool in_lockstep = tiling.steps_in_lockstep > 0;
  stages_.clear();
  for (int thread = 0; thread < context_.setup.threads; ++thread) {
    stages_.push_back(std::make_unique<Stages<Stored>>(context_, tiling.tile,
                                                       std::max(tiling.steps, tiling.steps_in_lockstep),
                                                       in_lockstep ? Rim::handed_in : Rim::recomputed));
  }
  lockstep_.reset();
  if (in_lockstep) lockstep_.emplace(context_, ceil_div(context_.setup.shape.planes, tiling.tile.planes));
}

template <class Stored>
void Crew<Stored>::enqueue(const Pass& pass) {
  constexpr std::size_t kMostQueued = 512;
  if (queued_.size() == kMostQueued) run_queued();
  queued_.push_back(pass);
}

template <class Stored>
bool Crew<Stored>::queue_is_regular() const {
  const auto differs = [](const Pass& pass, const Pass& next) {
    return next.planes.begin != pass.planes.begin || next.planes.end != pass.planes.end ||
           next.target.shift != pass.source.shift;
  };
  return std::adjacent_find(queued_.begin(), queued_.end(), differs) == queued_.end();
}

template <class Stored>
std::vector<Trip> Crew<Stored>::joined_passes(std::vector<Drive<double>>& drives) const {
  for (const Pass& pass : queued_) drives.insert(drives.end(), pass.drives.begin(), pass.drives.begin() + pass.steps);
  std::vector<Trip> trips;
  const Drive<double>* next = drives.data();
  for (const Pass& pass : queued_) {
    if (trips.empty() || trips.back().steps() + pass.steps > tiling_.steps_in_lockstep)
      trips.push_back({pass.source, {}, {next, next}});
    next += pass.steps;
    trips.back() = {trips.back().source, pass.target, {trips.back().drives.data(), next}};
  }
  return trips;
}

template <class Stored>
void Crew<Stored>::march_own_tile(const Pass& pass, const TileBox& tile, int thread) {
  const auto secure_all = [&](int /*plane*/) { return Interval{tile.planes.end, tile.planes.end}; };
  march(*stages_[thread], pass, tile, context_.stencil.directions, secure_all);
}

template <class Stored>
void Crew<Stored>::march_shared_tiles(const Pass& pass, std::atomic<int>& taken, int thread, int team) {
  const auto run = [&](const TileBox& tile) {
    backlog_.open(thread, tile);
    march(*stages_[thread], pass, tile, context_.stencil.directions,
          [&](int plane) { return backlog_.secure(thread, plane); });
  };
  const Tiles tiles(context_.setup.shape, pass.planes, tiling_.tile);
  for (int tile = thread; tile < tiles.count(); tile = team + taken++) run(tiles[tile]);
  while (const std::optional<TileBox> tile = backlog_.take_over(pass.steps)) run(*tile);
}

template <class Stored>
void Crew<Stored>::run_queued() {
  if (queued_.empty()) return;
  const Tiles tiles(context_.setup.shape, queued_.front().planes, tiling_.tile);
  const bool stays_cached = queue_is_regular() && (lockstep_ || !context_.beyond_cache);
  std::vector<Drive<double>> drives;
  const std::vector<Trip> trips = lockstep_ ? joined_passes(drives) : std::vector<Trip>{};
  Progress progress(context_.setup.threads);
  std::vector<std::atomic<int>> taken(queued_.size());  // tiles of each pass, beyond each thread's first

#pragma omp parallel num_threads(context_.setup.threads)
  {
    [[maybe_unused]] const SubnormalsFlushed flushed;
    const int thread = omp_get_thread_num(), team = omp_get_num_threads();
    // A thread that keeps one tile from pass to pass waits only for its neighbours, and without a tile for nobody.
    const bool keeps_tile = stays_cached && tiles.count() <= team;
    // OpenMP may have started fewer threads than there are layers.
    const bool in_lockstep = lockstep_ && keeps_tile;
    std::vector<int> awaited;
    for (int other = 0; other < team; ++other) {
      if (!keeps_tile || tiles.are_within(thread, other, in_lockstep ? 1 : tiling_.steps)) awaited.push_back(other);
    }
    for (std::size_t k = 0; k < (in_lockstep ? trips.size() : queued_.size()); ++k) {
      if (!keeps_tile) {
        march_shared_tiles(queued_[k], taken[k], thread, team);
      } else if (thread < tiles.count()) {
        in_lockstep ? lockstep_->run(*stages_[thread], trips[k], tiles[thread], thread)
                    : march_own_tile(queued_[k], tiles[thread], thread);
      }
      progress.finish_pass(thread, awaited);
    }
  }
  queued_.clear();
}

template class Crew<Half>;
template class Crew<float>;
template class Crew<double>;

}  // namespace lbm::cpu
