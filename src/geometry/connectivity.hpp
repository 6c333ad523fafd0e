#pragma once

#include <array>

#include "geometry/solids.hpp"

namespace lbm::geometry {

/// For each axis, whether links between fluid cells lead from one face to the other or, if it is periodic, around it.
std::array<bool, 3> connected_axes(const Case& setup, const Solids& solids);

}  // namespace lbm::geometry
