#pragma once

#include <memory>
#include <vector>

#include "cpu/march.hpp"
#include "cpu/tiling.hpp"

namespace lbm::cpu {

/// The threads that run passes, each marching one tile at a time.
template <class Stored>
class Crew {
 public:
  explicit Crew(const MarchContext<Stored>& context) : context_(context) {}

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

  const MarchContext<Stored>& context_;
  Tiling tiling_;
  std::vector<Pass> queued_;
  std::vector<std::unique_ptr<March<Stored>>> marches_;
};

}  // namespace lbm::cpu
