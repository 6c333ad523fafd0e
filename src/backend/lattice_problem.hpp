#pragma once

#include "backend/problem.hpp"
#include "lbm/case.hpp"

namespace lbm {

class Scene;

/// Takes a case to lattice units.
Problem lattice_problem(const Case& setup, const Scene& scene);

}  // namespace lbm
