#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "backend/backend.hpp"
#include "lbm/case.hpp"

namespace lbm {

class Scene;

/// Where a case will run, and what it will take there.
struct Placement {
  bool on_gpu = false;
  int gpu_index = 0;
  int threads = 1;  ///< host threads of this process; set-up and output may use them too
  int ranks = 1;
  std::string device;
  std::string reason;  ///< why `auto` chose this device; empty if the case named it
  std::int64_t bytes = 0;
  std::int64_t free_bytes = 0;
};

/// Chooses the device without allocating. Call it before anything that takes time or memory per cell: it throws
/// SystemError for a missing device or a grid that does not fit, stating need, free memory and the largest grid.
/// With `may_use_gpu` false (--check), a case that names a GPU is sized without looking for one.
Placement place(const Case& setup, bool may_use_gpu = true);

/// Allocates the grid, and builds and tunes its kernels. The state is undefined until it has been filled or written.
/// Under mpirun the back end spans all ranks; only rank 0 gets here.
std::unique_ptr<Backend> open_backend(const Case& setup, const Scene& scene, const Placement& placement);

/// Builds the GPU kernels of these cases on all cores, so that opening them one by one finds the cache full.
void precompile(std::span<const Case> cases);

}  // namespace lbm
