#pragma once

#include <cstdint>

#include "backend/backend.hpp"
#include "lbm/case.hpp"
#include "output/picture.hpp"

namespace lbm {

class Scene;

/// The plane that flow.png shows. In 3D it lies across the axis along which the least happens, and passes through the
/// middle of the box, or of the body if there is just one.
FlowSlice slice_flow(const Case& setup, const Scene& scene, Backend& backend, std::int64_t step);

}  // namespace lbm
