#include "geometry/faces.hpp"

#include <fmt/core.h>

#include <bit>

#include "lbm/errors.hpp"

namespace lbm::geometry {
namespace {

/// The direction with the components c, at 13 + cx + 3 cy + 9 cz.
constexpr auto kDirectionOf = [] {
  std::array<int, kMaxDirections> table{};
  for (int i = 0; i < kMaxDirections; ++i) {
    table[13 + kDirections[i][0] + 3 * kDirections[i][1] + 9 * kDirections[i][2]] = i;
  }
  return table;
}();

/// The face of this axis that is among `faces`, or -1.
int face_on_axis(unsigned faces, int axis) {
  const unsigned pair = faces & (3U << (2 * axis));
  return pair == 0 ? -1 : std::countr_zero(pair);
}

}  // namespace

Faces::Faces(const Case& setup) : setup_(setup) {
  for (int f = 0; f < kFaces; ++f) {
    const Face& face = setup.faces[f];
    if (face.kind == Face::Kind::wall) walls_ |= 1U << f;
    if (face.kind == Face::Kind::velocity) moving_ |= 1U << f;
    for (const Expression& component : face.velocity) {
      velocities_.emplace_back(component);
      const UsedVariables used = variables_of(component);
      for (int a = 0; a < 3; ++a) vary_along_[a] = vary_along_[a] || (used.axis[a] && a != f / 2);
    }
  }
}

Route Faces::route(const CellIndex& cell, int link) const {
  const Grid& grid = setup_.grid;
  Route route;
  std::array<int, 3> back{};
  for (int a = 0; a < grid.dimensions; ++a) {
    int step = -kDirections[link][a];
    back[a] = step;
    route.cell[a] = cell[a] + step;
    if (route.cell[a] < 0 || route.cell[a] >= grid.cells[a]) {
      const int face = 2 * a + (step > 0 ? 1 : 0);
      const Face::Kind kind = setup_.faces[face].kind;
      if (kind == Face::Kind::periodic) {
        route.cell[a] -= step * grid.cells[a];
      } else {
        route.cell[a] = cell[a];
        back[a] = -step;
        step = 0;
        if (kind == Face::Kind::slip) route.slips = true;
        if (kind != Face::Kind::slip) route.faces |= 1U << face;
      }
    }
    route.plane_step = step;  // the last axis counts the planes
  }
  route.link = kDirectionOf[13 + back[0] + 3 * back[1] + 9 * back[2]];
  return route;
}

void Faces::cut(const CellIndex& cell, int link, unsigned faces, bool blocked, HostLinkRecord& record) {
  record.cut |= 1U << link;
  // A wall wins over any other face: with the lid's speed in its corners, a cavity is only first order.
  if ((faces & walls_) != 0) return;
  // A velocity wins over a pressure, so that a moving floor reaches all the way to the outlet.
  if ((faces & moving_) != 0) return cut_by_moving(cell, link, faces & moving_, blocked, record);

  double pressure = 0;
  for (int f = 0; f < kFaces; ++f) pressure += (faces >> f & 1U) != 0 ? setup_.faces[f].pressure : 0;
  record.outlet |= 1U << link;
  record.value[link] = pressure / std::popcount(faces) / setup_.units.pressure_per_density();
}

// Where velocity faces meet, each gives the component normal to itself. So each lets exactly its own flux through: two
// lids meet at rest, and a tunnel with moving sides keeps a uniform flow. The larger flux decides whose factor applies.
//
// A tangential velocity adds mass to one link and takes as much from its mirror image. If a body ends one of the two,
// the other must go without as well, or a closed box would fill up.
void Faces::cut_by_moving(const CellIndex& cell, int link, unsigned faces, bool blocked, HostLinkRecord& record) {
  const Vec3 position = to_user(setup_, to_point(cell) + 0.5 * along_link(link));
  Vec3 u{};
  int leader = std::countr_zero(faces);
  for (int a = 0; a < 3; ++a) {
    const int face = face_on_axis(faces, a);
    if (face < 0) continue;
    u[a] = velocity(face, a, position);
    if (std::abs(u[a]) > std::abs(u[leader / 2])) leader = face;
  }
  for (int a = 0; a < 3; ++a) {
    if (!blocked && kDirections[link][a] != 0 && face_on_axis(faces, a) < 0) u[a] = velocity(leader, a, position);
  }
  const double weight = with_lattice(setup_.numerics.lattice, [link](auto lattice) { return lattice.weight(link); });
  const double value = 6 * weight * dot(to_point(kDirections[link]), u);
  if (value == 0) return;
  record.moving[leader / 2] |= 1U << link;
  record.value[link] = value;
}

double Faces::velocity(int face, int axis, const Vec3& position) {
  const double value = velocities_[3 * face + axis](position);
  if (!std::isfinite(value)) {
    throw InputError(fmt::format(
        "boundaries.{}{}.velocity: \"{}\" is not finite at ({:g}, {:g}, {:g}). It needs a value all over the face: "
        "keep the arguments of roots and powers positive with max(..., 0)",
        "xyz"[face / 2], face % 2 == 0 ? "min" : "max", setup_.faces[face].velocity[axis].formula, position[0],
        position[1], position[2]));
  }
  return value / setup_.units.velocity();
}

}  // namespace lbm::geometry
