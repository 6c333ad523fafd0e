#pragma once

#include <array>
#include <optional>

#include "geometry/shape.hpp"

namespace lbm::geometry {

using Triangle = std::array<Vec3, 3>;
using Segment = std::array<Vec3, 2>;

inline Box bounds_of(const Triangle& triangle) {
  Box box = kEmptyBox;
  for (const Vec3& corner : triangle) enclose(box, corner);
  return box;
}

/// Where a segment passes from at most `level` to above it along an axis. A point on the plane counts as below, and
/// the result does not depend on the order of the ends. So neighbours agree, and cuts of a closed shell have no gap.
std::optional<Vec3> cut(const Segment& segment, int axis, double level);
std::optional<Segment> cut(const Triangle& triangle, int axis, double level);

/// Whether a point lies within kTouch of a triangle.
bool lies_on(const Triangle& triangle, const Vec3& point);

/// Appends where a triangle, or the band of kTouch around it, meets half links 1 to directions - 1.
void trace_triangle(const Triangle& triangle, const Section& section, int directions, Crossings& crossings);

}  // namespace lbm::geometry
