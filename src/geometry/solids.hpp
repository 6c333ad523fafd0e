#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "geometry/shape.hpp"

namespace lbm::geometry {

/// A body in the box: its shape, with its copies across periodic faces, perhaps inverted.
class PlacedBody {
 public:
  PlacedBody(const Case& setup, const Body& body, int threads);

  const Shape& shape() const { return *shape_; }
  bool is_image() const { return is_image_; }
  /// False where surface may lie in open fluid, as in the inverse of overlapping parts.
  bool separates_fluid() const { return separates_fluid_; }

  Runs solid_cells(std::int64_t plane) const;
  void trace(std::int64_t plane, Crossings& crossings) const;
  /// Whether a point lies on the body's wall.
  bool touches(const Vec3& point) const;
  /// Whether all of these planes are known to see the same.
  bool is_uniform(PlaneRange planes) const;

 private:
  /// Calls visit(section) for each copy that comes near the plane.
  template <class Visit>
  void for_each_section(std::int64_t plane, Visit visit) const;

  Grid grid_;
  std::unique_ptr<Shape> shape_;
  std::optional<Box> bounds_;
  std::vector<CellIndex> shifts_{CellIndex{}};
  bool invert_;
  bool is_image_;
  bool separates_fluid_ = true;
};

struct BodyRuns {
  std::uint32_t body = 0;
  Runs runs;  ///< united
};

/// All bodies of a case. A plane's solid cells are found when first asked for, and kept as runs.
class Solids {
 public:
  Solids(const Case& setup, int threads);

  const std::vector<PlacedBody>& bodies() const { return bodies_; }

  /// Of the bodies that have solid cells in this plane.
  const std::vector<BodyRuns>& in_plane(std::int64_t plane) const;
  Runs fluid_cells(std::int64_t plane) const;
  Crossings crossings(std::int64_t plane) const;
  bool is_uniform(PlaneRange planes) const;

 private:
  struct Plane {
    std::mutex mutex;
    std::optional<std::vector<BodyRuns>> solids;
  };

  Grid grid_;
  std::vector<PlacedBody> bodies_;
  mutable std::vector<Plane> planes_;
};

}  // namespace lbm::geometry
