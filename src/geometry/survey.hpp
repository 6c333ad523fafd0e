#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lbm/case.hpp"

namespace lbm {

/// One body as the lattice sees it, in the user's units. In 2D, volumes and areas are per unit depth.
struct BodySurvey {
  std::string name;
  Box bounds;           ///< of the shape, inverted or not; for an implicit body or an image, of its solid cells
  Vec3 cells_across{};  ///< the size of `bounds` in cells
  std::int64_t solid_cells = 0;            ///< a cell inside several bodies counts for each
  double volume = 0;                       ///< of the solid cells
  Vec3 centroid{};                         ///< of the solid cells; the middle of `bounds` if there are none
  std::optional<std::int64_t> open_edges;  ///< of a mesh
  double frontal_area = 0;                 ///< seen along x, within the box
  double blockage = 0;                     ///< frontal_area over the box's cross-section
  double reference_area = 0;  ///< for coefficients: the body's `area`, else flow.length in 2D and frontal_area in 3D
};

struct Survey {
  std::vector<BodySurvey> bodies;  ///< in the order of Case::bodies
  std::int64_t fluid_cells = 0;
  double porosity = 1;
  /// Only with an image: whether fluid links lead from one end of each axis to the other (around it, if periodic).
  std::optional<std::array<bool, 3>> connected;
  /// An image blocks every axis along which the flow is driven, so the permeability is zero without a step.
  bool no_connected_path = false;
  std::vector<std::string> warnings;
};

}  // namespace lbm
