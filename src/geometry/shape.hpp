#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "geometry/lattice_space.hpp"
#include "geometry/runs.hpp"

namespace lbm::geometry {

/// Each cell owns the near half of each of its links. The halves overlap a little, so that nothing slips between them.
constexpr double kHalfLink = 0.5 + kTouch;

/// A point where a surface meets a half link.
struct Crossing {
  std::uint32_t cell = 0;  ///< within the plane
  std::uint32_t body = 0;
  float fraction = 0;  ///< of the whole link, from this cell
  int link = 0;
};
using Crossings = std::vector<Crossing>;

/// Whole numbers [begin, end).
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The cells of one plane, in the coordinates of a shape (which a periodic copy shifts).
struct Section {
  CellIndex first{};
  CellIndex size{};

  /// The cells' coordinates along an axis that lie within [low, high].
  Interval within(int axis, double low, double high) const {
    const auto begin = static_cast<double>(first[axis]);
    const auto end = static_cast<double>(first[axis] + size[axis]);
    return {static_cast<std::int64_t>(std::clamp(std::ceil(low), begin, end)),
            static_cast<std::int64_t>(std::clamp(std::floor(high) + 1, begin, end))};
  }
  Interval rows(const Box& box) const { return within(1, box.min[1], box.max[1]); }
  Box bounds() const { return {to_point(first), to_point(first) + to_point(size) - Vec3{1, 1, 1}}; }
  Vec3 point(std::int64_t x, std::int64_t y) const { return to_point(CellIndex{x, y, first[2]}); }
  std::uint32_t number(std::int64_t x, std::int64_t y) const {
    return static_cast<std::uint32_t>(x - first[0] + size[0] * (y - first[1]));
  }
  void add_run(Interval xs, std::int64_t y, Runs& runs) const {
    if (xs.begin < xs.end) runs.push_back({number(xs.begin, y), number(xs.end, y)});
  }
};

/// A region of space, in lattice coordinates. Any thread may call its functions.
class Shape {
 public:
  virtual ~Shape() = default;

  /// Unknown for a shape that is defined throughout the box.
  virtual std::optional<Box> bounds() const { return std::nullopt; }
  /// Appends the cells inside, in any order.
  virtual void fill(const Section& section, Runs& inside) const = 0;
  /// Appends where the surface meets the half links of all cells, inside or not.
  virtual void trace(const Section& section, Crossings& crossings) const = 0;
  /// Whether the surface passes within about kTouch of a point.
  virtual bool touches(const Vec3& point) const = 0;

  /// Whether all cross-sections between two positions along an axis are known to be equal.
  virtual bool is_prism(int /*axis*/, double /*low*/, double /*high*/) const { return false; }
  /// Whether parts of the surface may lie inside the shape.
  virtual bool overlaps_itself() const { return false; }
  /// The area, in cells, that it covers of a window in y and z, if it knows better than a count of rows.
  virtual std::optional<double> shadow(const Box& /*window*/) const { return std::nullopt; }
  virtual std::optional<std::int64_t> open_edges() const { return std::nullopt; }
};

/// Whether a shape with these bounds is copied across the faces of an axis, and not cut off by them.
inline bool repeats(const Grid& grid, const Box& bounds, int axis) {
  const Box box = box_of(grid);
  return axis < grid.dimensions && grid.periodic[axis] &&
         (bounds.min[axis] > box.min[axis] + kTouch || bounds.max[axis] < box.max[axis] - kTouch);
}

/// Whether is_inside(point) changes within kTouch of a point.
template <class IsInside>
bool changes_near(const Vec3& point, IsInside is_inside) {
  const bool here = is_inside(point);
  for (int i = 1; i < kMaxDirections; ++i) {
    if (is_inside(point + kTouch * along_link(i)) != here) return true;
  }
  return false;
}

/// How far a shape is grown so that cell centres on its surface are solid, whatever the rounding.
inline double surface_margin(bool invert) { return invert ? -1e-6 : 1e-6; }

std::unique_ptr<Shape> make_sphere(const Case& setup, const Sphere& sphere, bool invert);
std::unique_ptr<Shape> make_box(const Case& setup, const Box& box, bool invert);
std::unique_ptr<Shape> make_image(const VoxelImage& image);
std::unique_ptr<Shape> make_implicit(const Case& setup, const Body& body, int threads);
std::unique_ptr<Shape> make_mesh(const Case& setup, const TriangleMesh& mesh, bool invert);

}  // namespace lbm::geometry
