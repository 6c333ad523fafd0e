#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "backend/open_backend.hpp"
#include "lbm/case.hpp"
#include "lbm/results.hpp"

namespace lbm {

Box box_of(const Case& setup);
std::optional<double> reynolds_of(const Flow& flow);

/// "(0.5, 1)"
std::string describe_vector(const Vec3& vector, int dimensions);
std::string describe_box(const Box& box, int dimensions);
/// "step 2,560 (t = 1)"
std::string describe_step(const Case& setup, std::int64_t step);

/// What was derived from the case, for people.
LabelledValues describe_setup(const Case& setup, const Scene& scene, const Placement& placement);

/// When and where the flow was found to have diverged, and what might cure it.
std::string describe_divergence(const Case& setup, std::int64_t step, std::int64_t cell);

}  // namespace lbm
