#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lbm/case.hpp"

namespace lbm {

class Scene;

/// The quantities at a point are ux, uy, uz and pressure, in this order.
constexpr int kQuantities = 4;
constexpr int kPressure = 3;

/// One quantity at one point, as a weighted sum of cells' values plus what the faces prescribe.
struct Stencil {
  struct CellTerm {
    std::int64_t cell = 0;
    double weight = 0;
  };
  struct FaceTerm {
    int face = 0;
    double value = 0;  ///< weighted, in the user's units, before the face's factor
  };
  std::vector<CellTerm> cells;
  std::vector<FaceTerm> faces;

  /// As deep inside a body.
  bool empty() const { return cells.empty() && faces.empty(); }
};

using PointStencils = std::array<Stencil, kQuantities>;

/// Multilinear between cells, and between a cell and a face that prescribes the quantity. Across other faces the
/// quantity is wrapped, mirrored or extrapolated. Next to a body it is a quadratic fit to the fluid cells around.
std::vector<PointStencils> stencils_at(const Case& setup, const Scene& scene, std::span<const Vec3> points);

}  // namespace lbm
