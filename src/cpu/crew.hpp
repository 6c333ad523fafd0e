#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "cpu/backlog.hpp"
#include "cpu/lockstep.hpp"
#include "cpu/tiling.hpp"

namespace lbm::cpu {

/// The threads that run passes, each one tile at a time.
template <class Stored>
class Crew {
 public:
  explicit Crew(const PassContext<Stored>& context) : context_(context) {}

  /// As Engine::tune.
  void tune(const Pass& trial, bool or_fewer);
  const Tiling& tiling() const { return tiling_; }

  /// Passes are collected, so that the threads run many without being started again.
  void enqueue(const Pass& pass);
  void run_queued();

 private:
  Tiling fastest_of(const std::vector<Tiling>& tilings, Pass pass);
  void adopt(const Tiling& tiling);
  /// Whether the queued passes go back and forth between two buffers, over the same planes.
  bool queue_is_regular() const;
  /// The queued passes in as few trips as the tiling allows. These point into `drives`.
  std::vector<Trip> joined_passes(std::vector<Drive<double>>& drives) const;
  void march_own_tile(const Pass& pass, const TileBox& tile, int thread);
  /// One thread's part in a pass: its first tile, then any that are left, then parts of the others'.
  void march_shared_tiles(const Pass& pass, std::atomic<int>& taken, int thread, int team);

  const PassContext<Stored>& context_;
  Tiling tiling_;
  std::vector<Pass> queued_;
  std::vector<std::unique_ptr<Stages<Stored>>> stages_;  ///< by thread
  std::optional<Lockstep<Stored>> lockstep_;
  Backlog backlog_{context_.setup.threads};
};

}  // namespace lbm::cpu
