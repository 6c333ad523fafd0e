#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "lbm/case.hpp"
#include "lbm/physics/lattice.hpp"

// Shapes live in *lattice coordinates*: cell centres are whole numbers, and the box spans -1/2 to cells - 1/2.
namespace lbm::geometry {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// In cells. Things this close count as touching, which absorbs the rounding of single-precision mesh files.
constexpr double kTouch = 2e-4;

/// c_i of every lattice, since each lattice's directions are the first ones of D3Q27.
constexpr auto kDirections = [] {
  std::array<std::array<int, 3>, kMaxDirections> table{};
  for (int i = 0; i < kMaxDirections; ++i) table[i] = {D3Q27::c(i, 0), D3Q27::c(i, 1), D3Q27::c(i, 2)};
  return table;
}();

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3 operator*(double s, const Vec3& a) { return {s * a[0], s * a[1], s * a[2]}; }
inline double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <class Int>
Vec3 to_point(const std::array<Int, 3>& index) {
  return {static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])};
}

/// From a cell towards the other end of its link i.
inline Vec3 along_link(int i) { return -1.0 * to_point(kDirections[i]); }

constexpr Box kEmptyBox{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};

inline void enclose(Box& box, const Vec3& point) {
  for (int a = 0; a < 3; ++a) {
    box.min[a] = std::min(box.min[a], point[a]);
    box.max[a] = std::max(box.max[a], point[a]);
  }
}

inline Box grown(const Box& box, double margin) {
  const Vec3 step{margin, margin, margin};
  return {box.min - step, box.max + step};
}

inline bool overlap(const Box& a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.max[axis] < b.min[axis] || b.max[axis] < a.min[axis]) return false;
  }
  return true;
}

inline Vec3 middle_of(const Box& box) { return 0.5 * (box.min + box.max); }

inline double longest_side(const Box& box, int dimensions) {
  const Vec3 size = box.max - box.min;
  return *std::max_element(size.begin(), size.begin() + dimensions);
}

inline Box box_of(const Grid& grid) { return grown({{}, to_point(grid.cells) - Vec3{1, 1, 1}}, 0.5); }

inline Vec3 to_lattice(const Case& setup, const Vec3& position) {
  return (1 / setup.units.dx) * (position - setup.centre_of({}));
}

inline Vec3 to_user(const Case& setup, const Vec3& point) {
  Vec3 position{};
  for (int a = 0; a < setup.grid.dimensions; ++a) position[a] = setup.origin[a] + (point[a] + 0.5) * setup.units.dx;
  return position;
}

inline Box to_user(const Case& setup, const Box& box) { return {to_user(setup, box.min), to_user(setup, box.max)}; }

}  // namespace lbm::geometry
