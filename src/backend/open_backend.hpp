#pragma once

#include <memory>
#include <span>

#include "backend/backend.hpp"
#include "backend/placement.hpp"
#include "lbm/case.hpp"

namespace lbm {

class Scene;

/// Chooses the device without allocating. Call it before anything that takes time or memory per cell: it throws
/// SystemError for a missing device or a grid that does not fit, stating need, free memory and the largest grid.
/// With `may_use_gpu` false (--check), a case that names a GPU is sized without looking for one, and a grid that a
/// larger machine could hold gets a `shortfall` in place of the error.
Placement place(const Case& setup, bool may_use_gpu = true);

/// Allocates the grid, and builds and tunes its kernels. The state is undefined until it has been filled or written.
/// Under mpirun the back end spans all ranks; only rank 0 gets here.
std::unique_ptr<Backend> open_backend(const Case& setup, const Scene& scene, const Placement& placement);

/// Builds the GPU kernels of these cases side by side, so that opening them one by one finds the cache full.
void precompile(std::span<const Case> cases);

}  // namespace lbm
