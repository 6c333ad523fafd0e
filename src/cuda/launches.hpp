#pragma once

#include <vector>

#include "backend/engine.hpp"
#include "cuda/device/arguments.hpp"
#include "cuda/runtime.hpp"

namespace lbm::cuda {

/// One way to run a pass.
struct Launch {
  int steps = 1;
  int width = 128;  ///< of a block's tile
  int rows = 1;
  int blocks = 1;         ///< that must fit on a multiprocessor, which caps the registers
  int chunk = 1;          ///< planes per block
  bool is_patch = false;  ///< in 2D: the block holds all its planes at once, and does not march
  int uncut = 0;          ///< tiles that are not cut into chunks
};

BlockPlan block_plan(const EngineSetup& setup, const Launch& launch);
LaunchShape launch_shape(const EngineSetup& setup, const Launch& launch, int planes);

/// Block shapes for a single step. They share one kernel.
std::vector<Launch> single_step_launches(const EngineSetup& setup);

/// The fused launches that fit the card's limits, the most promising first. Their chunks are not yet set.
std::vector<Launch> fused_launches(const EngineSetup& setup, const Gpu& gpu, int planes, int fewest_steps,
                                   int most_steps);

/// `launch` with the few ways to cut the planes for which the blocks fill the card's last wave best, the best first.
std::vector<Launch> promising_cuts(const EngineSetup& setup, const Launch& launch, int resident_blocks, int planes);

}  // namespace lbm::cuda
