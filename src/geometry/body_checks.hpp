#pragma once

#include "geometry/solids.hpp"

namespace lbm::geometry {

/// Throws InputError for a body that is of the wrong scale, lies outside the box or leaves no fluid.
void check_bodies(const Case& setup, const Solids& solids);

}  // namespace lbm::geometry
