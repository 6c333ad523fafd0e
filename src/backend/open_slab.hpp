#pragma once

#include <memory>

#include "backend/placement.hpp"
#include "backend/slab.hpp"

namespace lbm {

class Scene;

SlabOptions slab_options(const Case& setup, const Placement& placement, int rank);

std::unique_ptr<Slab> open_slab(const Case& setup, const Scene& scene, const SlabOptions& options);

}  // namespace lbm
