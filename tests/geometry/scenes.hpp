#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "geometry/lattice_space.hpp"
#include "geometry/scene.hpp"
#include "import/mesh.hpp"
#include "import/voxel_image.hpp"

namespace lbm::test {

using geometry::kDirections;

/// A box of walls in which a cell is one unit long, so the first centre lies at 1/2.
inline Case walled_box(const CellIndex& cells, LatticeKind lattice = LatticeKind::d3q19) {
  Case setup;
  const bool flat = lattice == LatticeKind::d2q9;
  setup.grid = {flat ? 2 : 3, cells, {}};
  setup.units.dimensions = setup.grid.dimensions;
  setup.numerics.lattice = lattice;
  setup.flow.viscosity = setup.flow.length = 1;
  if (flat) setup.faces[4].kind = setup.faces[5].kind = Face::Kind::periodic;
  return setup;
}

inline void set_axis(Case& setup, int axis, Face::Kind kind) {
  for (const int face : {2 * axis, 2 * axis + 1}) setup.faces[face].kind = kind;
  setup.grid.periodic[axis] = kind == Face::Kind::periodic;
}

inline Case with_body(Case setup, decltype(Body::shape) shape, bool invert = false) {
  setup.bodies.push_back({"part", std::move(shape), invert, std::nullopt, "case.yaml:7"});
  return setup;
}

inline Case with_mesh(const Case& setup, const TriangleMesh& mesh, bool invert = false) {
  return with_body(setup, std::make_shared<const TriangleMesh>(mesh), invert);
}

template <class IsSolid>
Case with_image(const Case& setup, IsSolid is_solid) {
  VoxelImage image{setup.grid.cells, {}, {0, 1}};
  for (std::int64_t n = 0; n < setup.grid.cell_count(); ++n) image.solid.push_back(is_solid(setup.grid.index_of(n)));
  return with_body(setup, std::make_shared<const VoxelImage>(image));
}

inline Implicit implicit(const std::string& formula) { return {{0, formula}}; }

/// Adds twelve triangles, wound outwards. The first two lie at the lowest x.
inline TriangleMesh box_mesh(const Box& box, TriangleMesh mesh = {}) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (int k = 0; k < 8; ++k) {
    Vec3& corner = mesh.vertices.emplace_back();
    for (int a = 0; a < 3; ++a) corner[a] = (k >> a & 1) != 0 ? box.max[a] : box.min[a];
  }
  for (const auto& q : {std::array{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}) {
    for (const int k : {1, 2}) mesh.triangles.push_back({first + q[0], first + q[k], first + q[k + 1]});
  }
  return mesh;
}

inline bool has(Links links, int link) { return (links >> link & 1U) != 0; }

/// All links of a case, cell by cell.
class LinkMap {
 public:
  explicit LinkMap(const Case& setup, int threads = 1)
      : grid(setup.grid),
        directions(direction_count(setup.numerics.lattice)),
        planes(Scene(setup, threads).links({0, grid.planes()})) {}

  const PlaneLinks& plane_of(const CellIndex& cell) const { return *planes[cell[grid.dimensions - 1]]; }
  CellCode code(const CellIndex& cell) const { return plane_of(cell).codes[grid.number_of(cell) % grid.plane_cells()]; }
  bool solid(const CellIndex& cell) const { return code(cell) == kSolid; }

  HostLinkRecord record(const CellIndex& cell) const {
    if ((code(cell) & kHasRecord) != 0) return plane_of(cell).records.at(code(cell) & ~kHasRecord);
    return {solid(cell) ? 0 : code(cell), 0, 0, {}, {}};
  }
  bool cut(const CellIndex& cell, int link) const { return has(record(cell).cut, link); }
  /// Where a wall cuts the link; 0 if none does.
  double fraction(const CellIndex& cell, int link) const {
    return has(record(cell).interpolated, link) ? record(cell).value[link] : cut(cell, link) ? 0.5 : 0;
  }

  template <class Visit>
  void for_each_fluid_link(Visit visit) const {
    for (std::int64_t n = 0; n < grid.cell_count(); ++n) {
      for (int i = 1; i < directions && !solid(grid.index_of(n)); ++i) visit(grid.index_of(n), i);
    }
  }

  /// Of cells that are solid in one map only, and links whose walls differ by more than the tolerance.
  int differences_from(const LinkMap& other, double tolerance) const {
    int count = 0;
    for (std::int64_t n = 0; n < grid.cell_count(); ++n)
      count += solid(grid.index_of(n)) != other.solid(grid.index_of(n));
    for_each_fluid_link([&](const CellIndex& cell, int i) {
      count += std::abs(fraction(cell, i) - other.fraction(cell, i)) > tolerance || cut(cell, i) != other.cut(cell, i);
    });
    return count;
  }

  Grid grid;
  int directions;
  SlabLinks planes;
};

inline Survey survey_of(const Case& setup) { return Scene(setup, 2).survey(); }

}  // namespace lbm::test
