#pragma once

#include "geometry/solids.hpp"
#include "geometry/survey.hpp"

namespace lbm::geometry {

Survey take_survey(const Case& setup, const Solids& solids, int threads);

}  // namespace lbm::geometry
