#include "geometry/triangle.hpp"

namespace lbm::geometry {
namespace {

/// A triangle after up to four clips, each of which adds a corner; the rest is room for rounding.
struct Polygon {
  std::array<Vec3, 16> corners;
  int count = 0;

  Box bounds() const {
    Box box = kEmptyBox;
    for (int k = 0; k < count; ++k) enclose(box, corners[k]);
    return box;
  }
};

void clip(const Polygon& polygon, int axis, double level, bool keep_above, Polygon& clipped) {
  clipped.count = 0;
  for (int k = 0; k < polygon.count; ++k) {
    const Vec3& corner = polygon.corners[k];
    if ((corner[axis] > level) == keep_above) clipped.corners[clipped.count++] = corner;
    const Segment side{corner, polygon.corners[k + 1 < polygon.count ? k + 1 : 0]};
    if (const auto point = cut(side, axis, level)) clipped.corners[clipped.count++] = *point;
  }
}

/// The part within reach of the half links of cells at this coordinate.
void clip_to_layer(const Polygon& polygon, int axis, std::int64_t layer, Polygon& clipped) {
  Polygon above;
  clip(polygon, axis, static_cast<double>(layer) - kHalfLink, true, above);
  clip(above, axis, static_cast<double>(layer) + kHalfLink, false, clipped);
}

Vec3 normal_of(const Triangle& triangle) { return cross(triangle[1] - triangle[0], triangle[2] - triangle[0]); }

/// Tells whether points in a triangle's plane lie on it.
class Outline {
 public:
  Outline(const Triangle& triangle, const Vec3& normal)
      : triangle_(triangle), bounds_(grown(bounds_of(triangle), kTouch)) {
    for (int k = 0; k < 3; ++k) {
      const Vec3 inward = cross(normal, triangle[(k + 1) % 3] - triangle[k]);
      inward_[k] = (1 / norm(inward)) * inward;
    }
  }

  bool holds(const Vec3& point) const {
    for (int k = 0; k < 3; ++k) {
      if (dot(inward_[k], point - triangle_[k]) < -kTouch) return false;
    }
    return overlap(bounds_, {point, point});  // the band reaches far beyond a sharp corner
  }

 private:
  const Triangle& triangle_;
  Box bounds_;
  std::array<Vec3, 3> inward_;
};

}  // namespace

std::optional<Vec3> cut(const Segment& segment, int axis, double level) {
  const bool first_above = segment[0][axis] > level;
  if (first_above == (segment[1][axis] > level)) return std::nullopt;
  const Vec3& low = segment[first_above ? 1 : 0];
  const Vec3& high = segment[first_above ? 0 : 1];
  return low + (level - low[axis]) / (high[axis] - low[axis]) * (high - low);
}

std::optional<Segment> cut(const Triangle& triangle, int axis, double level) {
  Segment ends{};
  int found = 0;
  for (int k = 0; k < 3; ++k) {
    if (const auto point = cut(Segment{triangle[k], triangle[(k + 1) % 3]}, axis, level)) ends[found++] = *point;
  }
  return found == 2 ? std::optional(ends) : std::nullopt;
}

bool lies_on(const Triangle& triangle, const Vec3& point) {
  const Vec3 normal = normal_of(triangle);
  return std::abs(dot(normal, point - triangle[0])) < kTouch * norm(normal) && Outline(triangle, normal).holds(point);
}

void trace_triangle(const Triangle& triangle, const Section& section, int directions, Crossings& crossings) {
  const Vec3 normal = normal_of(triangle);
  if (dot(normal, normal) == 0) return;
  const Outline outline(triangle, normal);
  Polygon whole;
  for (const Vec3& corner : triangle) whole.corners[whole.count++] = corner;
  Polygon in_plane;
  Polygon in_row;
  clip_to_layer(whole, 2, section.first[2], in_plane);

  const Interval rows = section.rows(grown(in_plane.bounds(), kHalfLink));
  for (std::int64_t y = rows.begin; y < rows.end; ++y) {
    clip_to_layer(in_plane, 1, y, in_row);
    const Box reach = grown(in_row.bounds(), kHalfLink);
    const Interval columns = section.within(0, reach.min[0], reach.max[0]);
    for (std::int64_t x = columns.begin; x < columns.end; ++x) {
      const Vec3 centre = section.point(x, y);
      const double height = dot(normal, triangle[0] - centre);
      for (int i = 1; i < directions; i += 2) {  // i + 1 is the opposite
        const double rate = dot(normal, along_link(i));
        if (rate == 0 || std::abs(height) > kHalfLink * std::abs(rate)) continue;
        const double t = height / rate;
        if (!outline.holds(centre + t * along_link(i))) continue;
        crossings.push_back({section.number(x, y), 0, static_cast<float>(std::abs(t)), t >= 0 ? i : i + 1});
      }
    }
  }
}

}  // namespace lbm::geometry
