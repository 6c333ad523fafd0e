#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "case/expression.hpp"
#include "lbm/case.hpp"
#include "lbm/results.hpp"
#include "run/stencil.hpp"

namespace lbm {

/// ux, uy, uz and pressure, in the user's units.
using PointValues = std::array<double, kQuantities>;

inline PointValue to_point_value(const PointValues& values) {
  return {{values[0], values[1], values[2]}, values[kPressure]};
}

/// Reads a fixed set of points and cells with one call to the back end.
class Sampler {
 public:
  Sampler(const Case& setup, const Scene& scene, std::span<const Vec3> points, std::vector<std::int64_t> cells = {});

  /// Reads the cells, and the first `points` points.
  void read(Backend& backend, std::int64_t step, std::size_t points);

  // As of the last read().
  PointValues at(std::size_t point) const;
  /// Of the constructor's `cells`: as many components each as the case has dimensions, in lattice units.
  std::vector<double> cell_velocities() const;

 private:
  Units units_;
  std::vector<std::int64_t> cells_;
  std::vector<std::size_t> cells_needed_;  ///< by none of the points, by the first, by the first two, ...
  std::vector<PointStencils> stencils_;    ///< whose cells are indices into cells_
  std::vector<Evaluator> factor_of_face_;
  std::array<double, kFaces> factors_{};
  std::vector<CellState> states_;
};

/// Up to `count` fluid cells, spread over the box. They depend on the geometry alone.
std::vector<std::int64_t> scattered_fluid_cells(const Grid& grid, const Scene& scene, std::size_t count);

}  // namespace lbm
