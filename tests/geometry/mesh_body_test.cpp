#include <random>

#include "geometry/scenes.hpp"

namespace lbm::test {
namespace {

using namespace geometry;

constexpr Box kCube{{3, 3, 3}, {9, 9, 9}};

Case room() { return walled_box({16, 16, 16}); }
BodySurvey survey_of(const TriangleMesh& mesh) { return test::survey_of(with_mesh(room(), mesh)).bodies.at(0); }

TriangleMesh flipped(TriangleMesh mesh, std::size_t first, std::size_t step) {
  for (std::size_t t = first; t < mesh.triangles.size(); t += step)
    std::swap(mesh.triangles[t][0], mesh.triangles[t][1]);
  return mesh;
}

TEST(MeshBody, BoxMeshHasTheLinksOfTheBox) {
  for (const Box& box : {kCube, Box{{2.5, 2.5, 2.5}, {8.5, 8.5, 8.5}}, Box{{2.2, 3.45, 0}, {9.13, 7.61, 12.74}}}) {
    for (const bool invert : {false, true}) {
      const LinkMap mesh(with_mesh(room(), box_mesh(box), invert));
      EXPECT_EQ(mesh.differences_from(LinkMap(with_body(room(), box, invert)), 1e-4), 0) << box.min[0] << ' ' << invert;
    }
  }
}

TEST(MeshBody, MissingTriangleIsReportedAndPatched) {
  for (int missing = 0; missing < 12; ++missing) {
    TriangleMesh mesh = box_mesh(kCube);
    mesh.triangles.erase(mesh.triangles.begin() + missing);
    EXPECT_EQ(survey_of(mesh).solid_cells, 216);
    EXPECT_EQ(survey_of(mesh).open_edges, 3);
    EXPECT_THAT(test::survey_of(with_mesh(room(), mesh)).warnings,
                testing::Contains(testing::HasSubstr("3 open edges")));
  }
  EXPECT_EQ(survey_of(box_mesh(kCube)).open_edges, 0);
}

TEST(MeshBody, CrackAtATJunctionChangesNothing) {
  TriangleMesh mesh = box_mesh(kCube);
  const auto split = mesh.triangles[0];
  mesh.vertices.push_back(0.5 * (mesh.vertices[split[0]] + mesh.vertices[split[1]]));
  mesh.triangles[0] = {split[0], 8, split[2]};
  mesh.triangles.push_back({8, split[1], split[2]});
  EXPECT_EQ(LinkMap(with_mesh(room(), mesh)).differences_from(LinkMap(with_body(room(), kCube)), 1e-4), 0);
}

TEST(MeshBody, ShellsUniteWhateverTheirWinding) {
  const std::pair<Box, int> partners[] = {{{{6, 6, 6}, {12, 12, 12}}, 2 * 216 - 27},  // overlaps
                                          {{{9, 3, 3}, {10, 9, 9}}, 216 + 36},        // shares a face
                                          {{{9, 9, 3}, {12, 12, 9}}, 216 + 54},       // shares an edge
                                          {{{3, 3, 3}, {12, 9, 9}}, 324},             // both overlaps and shares a face
                                          {kCube, 216}};
  for (const auto& [box, cells] : partners) {
    const TriangleMesh both = box_mesh(box, box_mesh(kCube));
    for (const TriangleMesh& mesh : {both, flipped(both, 12, 1), flipped(both, 0, 3)}) {
      EXPECT_EQ(survey_of(mesh).solid_cells, cells);
    }
  }
}

TEST(MeshBody, NestedShellIsACavityOnlyIfWoundInwards) {
  const TriangleMesh nested = box_mesh({{5, 5, 5}, {7, 7, 7}}, box_mesh(kCube));
  EXPECT_EQ(survey_of(nested).solid_cells, 216);
  EXPECT_EQ(survey_of(flipped(nested, 12, 1)).solid_cells, 216 - 8);
}

TEST(MeshBody, TurnedCubeWithCornersOnCentresHasNoStreaks) {
  for (const double degrees : {0, 30, 45, 90}) {
    for (int axis = 0; axis < 3; ++axis) {
      MeshPlacement turn;
      turn.rotate[axis] = degrees;
      turn.translate = {7.5, 7.5, 7.5};
      TriangleMesh mesh = box_mesh({{-4, -4, -4}, {4, 4, 4}});
      place(mesh, turn);
      const Case setup = with_mesh(room(), mesh);
      const Scene scene(setup, 1);
      TriangleMesh centres;
      for (int n = 0; n < setup.grid.cell_count(); ++n) {
        centres.vertices.push_back(setup.centre_of(setup.grid.index_of(n)) - turn.translate);
      }
      place(centres, {1, -1 * turn.rotate, {}});
      for (int n = 0; n < setup.grid.cell_count(); ++n) {
        const Vec3& p = centres.vertices[n];
        const double depth = 4 - std::max({std::abs(p[0]), std::abs(p[1]), std::abs(p[2])});
        if (std::abs(depth) < kTouch) continue;
        EXPECT_EQ(scene.is_solid(setup.grid.index_of(n)), depth > 0) << degrees << " degrees, cell " << n;
      }
    }
  }
}

TEST(MeshBody, NoLinkSlipsThroughATiltedSheet) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 8; ++trial) {
    TriangleMesh sheet = box_mesh({{0, -30, -30}, {1, 30, 30}});
    sheet.triangles.resize(2);
    sheet.vertices.push_back({1, 0, 0});
    const auto angle = [&random] { return 15.0 * static_cast<double>(random() % 12); };
    const Vec3 middle{7.5, 7.5, 7.5};
    place(sheet, {1, {angle(), angle(), angle()}, middle});
    const Case setup = with_mesh(room(), sheet);
    const auto height = [&](const Vec3& point) { return dot(point - middle, sheet.vertices.back() - middle); };
    const LinkMap map(setup);
    const LinkMap empty(room());
    map.for_each_fluid_link([&](const CellIndex& cell, int i) {
      const double sides = height(setup.centre_of(cell)) * height(setup.centre_of(cell) + along_link(i));
      if (empty.cut(cell, i) || std::abs(sides) < 0.01) return;
      EXPECT_EQ(map.cut(cell, i), sides < 0);
    });
  }
}

TEST(MeshBody, InvertedDuctIsOpenAtItsEnds) {
  for (const Face::Kind ends : {Face::Kind::periodic, Face::Kind::pressure}) {
    Case box = walled_box({6, 8, 8});
    set_axis(box, 0, ends);
    const Box duct{{0, 1.3, 1.3}, {6, 6.6, 6.6}};
    const LinkMap endless(with_body(box, Box{{-9, 1.3, 1.3}, {19, 6.6, 6.6}}, true));
    TriangleMesh tube = box_mesh(duct);
    EXPECT_EQ(LinkMap(with_body(box, duct, true)).differences_from(endless, 1e-4), 0);
    EXPECT_EQ(LinkMap(with_mesh(box, tube, true)).differences_from(endless, 1e-4), 0);
    tube.triangles.erase(tube.triangles.begin(), tube.triangles.begin() + 4);
    EXPECT_EQ(LinkMap(with_mesh(box, tube, true)).differences_from(endless, 1e-4), 0);
  }
}

TEST(MeshBody, InvertedOverlappingPartsFormOneChamber) {
  const LinkMap map(with_mesh(room(), box_mesh({{6, 4, 4}, {14, 8, 8}}, box_mesh(kCube)), true));
  for (int x = 4; x < 13; ++x) EXPECT_EQ(map.code({x, 5, 5}), 0) << x;
}

TEST(MeshBody, FlatCaseTakesTheCutAtZeroZ) {
  const Case flat = walled_box({12, 12, 1}, LatticeKind::d2q9);
  for (const double bottom : {-2.0, -1.0, 0.0}) {
    const Box box{{2.2, 3.45, bottom}, {9.13, 7.61, bottom + 2}};
    EXPECT_EQ(LinkMap(with_mesh(flat, box_mesh(box))).differences_from(LinkMap(with_body(flat, box)), 1e-4), 0);
  }
}

}  // namespace
}  // namespace lbm::test
