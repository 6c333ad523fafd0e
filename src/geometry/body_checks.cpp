#include "geometry/body_checks.hpp"

#include <fmt/core.h>

#include <string>

#include "lbm/errors.hpp"

namespace lbm::geometry {
namespace {

/// A mesh this many times the size of the box is in other units, even if a corner of it lies in the box.
constexpr double kLargestMeshOverBox = 20;

bool is_mesh(const Body& body) { return std::holds_alternative<std::shared_ptr<const TriangleMesh>>(body.shape); }

std::string text_of(const Case& setup, const Box& lattice_box) {
  const Box box = to_user(setup, lattice_box);
  const double noise = kTouch * setup.units.dx;
  const auto point = [&](const Vec3& p) {
    std::string text;
    for (int a = 0; a < setup.grid.dimensions; ++a) {
      text += fmt::format("{}{:.5g}", a == 0 ? "(" : ", ", std::abs(p[a]) < noise ? 0 : p[a]);
    }
    return text + ")";
  };
  return point(box.min) + " to " + point(box.max);
}

[[noreturn]] void refuse(const Case& setup, const Body& body, const PlacedBody& placed, std::string_view fault) {
  const std::optional<Box> bounds = placed.shape().bounds();
  const std::string extent = bounds ? fmt::format("The body spans {}, and the", text_of(setup, *bounds)) : "The";
  const char* fix = is_mesh(body)       ? "Check `scale` (0.001 takes millimetres to metres), `translate` and `invert`"
                    : bounds            ? "Check its size, its position and `invert`"
                    : placed.is_image() ? "Check `solid` and `invert`"
                                        : "The solid is where the expression is negative: check its sign and `invert`";
  throw InputError(fmt::format("{}: bodies.{} {}. {} box spans {} in cells of {:g}. {}", body.source, body.name, fault,
                               extent, text_of(setup, box_of(setup.grid)), setup.units.dx, fix));
}

/// Starts in the middle, where most searches end at once.
template <class Holds>
bool any_plane(const Grid& grid, Holds holds) {
  for (std::int64_t k = 0; k < grid.planes(); ++k) {
    if (holds((grid.planes() / 2 + k) % grid.planes())) return true;
  }
  return false;
}

void check_extent(const Case& setup, const Body& body, const PlacedBody& placed) {
  const std::optional<Box> bounds = placed.shape().bounds();
  if (!bounds) return;
  const int dimensions = setup.grid.dimensions;
  const Box box = box_of(setup.grid);
  if (is_mesh(body)) {
    const double size = longest_side(*bounds, dimensions);
    const double ratio = size / longest_side(box, dimensions);
    if (!(ratio <= kLargestMeshOverBox))
      refuse(setup, body, placed, fmt::format("is {:.0f} times the box's size", ratio));
    if (size < 1 - kTouch) refuse(setup, body, placed, "is smaller than one cell");
    if (dimensions == 2 && (bounds->min[2] > 0 || bounds->max[2] < 0 || bounds->min[2] == bounds->max[2])) {
      throw InputError(
          fmt::format("{}: bodies.{}: a 2D case takes the cut through a mesh at z = 0, but this one spans z = {:g} to "
                      "{:g}. Give it a thickness around z = 0, or use `rotate` and `translate`",
                      body.source, body.name, bounds->min[2] * setup.units.dx, bounds->max[2] * setup.units.dx));
    }
  }
  if (!overlap(*bounds, grown(box, -kTouch))) refuse(setup, body, placed, "lies outside the box");
}

bool touches_a_link(const Grid& grid, const PlacedBody& placed) {
  return any_plane(grid, [&](std::int64_t plane) {
    if (!placed.solid_cells(plane).empty()) return true;
    Crossings crossings;
    placed.trace(plane, crossings);
    return !crossings.empty();
  });
}

}  // namespace

void check_bodies(const Case& setup, const Solids& solids) {
  const Grid& grid = setup.grid;
  for (std::size_t b = 0; b < setup.bodies.size(); ++b) {
    const Body& body = setup.bodies[b];
    const PlacedBody& placed = solids.bodies()[b];
    check_extent(setup, body, placed);
    if (!touches_a_link(grid, placed))
      refuse(setup, body, placed, "touches no cell or link, so the flow cannot see it");
    if (!any_plane(grid, [&](std::int64_t p) { return count_cells(placed.solid_cells(p)) < grid.plane_cells(); })) {
      refuse(setup, body, placed, "fills the box and leaves no fluid");
    }
  }
  if (setup.bodies.size() > 1 && !any_plane(grid, [&](std::int64_t p) { return !solids.fluid_cells(p).empty(); })) {
    throw InputError(
        fmt::format("{}: together, the bodies fill the box and leave no fluid. Check their sizes and `invert`",
                    setup.bodies.front().source));
  }
}

}  // namespace lbm::geometry
