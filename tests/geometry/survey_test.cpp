#include <map>
#include <numbers>
#include <random>

#include "geometry/scenes.hpp"
#include "support/refusal.hpp"

namespace lbm::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

constexpr double kPi = std::numbers::pi;

std::string refusal(const Case& setup) {
  return refusal_of([&] { return Scene(setup, 1).is_solid({}); });
}

/// Two units wide around the origin, with 20 cells per unit.
Case tunnel() {
  Case setup = walled_box({40, 40, 40});
  setup.origin = {-1, -1, -1};
  setup.units.dx = 0.05;
  setup.flow.velocity = 1;
  setup.flow.viscosity = 0.01;
  return setup;
}

TEST(Survey, MeasuresASphereInEachForm) {
  const Vec3 centre{0.2, 0, -0.1};
  TriangleMesh mesh = read_mesh("cases/geometry/sphere.stl");
  place(mesh, {1, {}, centre});
  const std::pair<Case, double> forms[] = {
      {with_body(tunnel(), Sphere{centre, 0.5}), 1e-5},
      {with_mesh(tunnel(), mesh), 0.002},
      {with_body(tunnel(), implicit("(x - 0.2)^2 + y^2 + (z + 0.1)^2 - 0.25")), 0.01}};
  for (const auto& [setup, area_tolerance] : forms) {
    const Survey survey = survey_of(setup);
    const BodySurvey& body = survey.bodies.at(0);
    EXPECT_THAT(body.bounds.min, Pointwise(DoubleNear(1e-4), Vec3{-0.3, -0.5, -0.6}));
    EXPECT_THAT(body.cells_across, Pointwise(DoubleNear(1e-3), Vec3{20, 20, 20}));
    EXPECT_THAT(body.centroid, Pointwise(DoubleNear(1e-9), centre));
    EXPECT_NEAR(body.volume / (kPi / 6), 1, 0.01);
    EXPECT_NEAR(body.reference_area / (kPi / 4), 1, area_tolerance);
    EXPECT_DOUBLE_EQ(body.blockage, body.frontal_area / 4);
    EXPECT_DOUBLE_EQ(survey.porosity, 1 - body.volume / 8);
    EXPECT_THAT(survey.warnings, IsEmpty());
  }
}

TEST(Survey, AreasAreWhatLiesInTheBoxAndPerDepthIn2D) {
  EXPECT_NEAR(survey_of(with_body(tunnel(), Sphere{{0, -1, 0}, 0.5})).bodies[0].frontal_area, kPi / 8, 1e-5);
  Case flat = with_body(walled_box({20, 16, 1}, LatticeKind::d2q9), Box{{2, 3, 0}, {7, 7, 0}});
  flat.units.dx = 0.5;
  const BodySurvey body = survey_of(flat).bodies[0];
  EXPECT_DOUBLE_EQ(body.volume, 20);
  EXPECT_DOUBLE_EQ(body.blockage, 0.5);
  EXPECT_EQ(body.reference_area, flat.flow.length);
  flat.bodies[0].area = 3;
  EXPECT_EQ(survey_of(flat).bodies[0].reference_area, 3);
}

TEST(Survey, WarnsOfAnUnresolvedBoundaryLayer) {
  Case setup = with_body(tunnel(), Sphere{{}, 0.5});
  setup.flow.viscosity = 1e-6;
  EXPECT_THAT(survey_of(setup).warnings, ElementsAre(AllOf(HasSubstr("unresolved"), HasSubstr("drag is unreliable"))));
}

TEST(BodyChecks, MillimetreModelShowsBothBoxes) {
  for (const Box& model : {Box{{-500, -500, -500}, {500, 500, 500}}, Box{{0, 0, 0}, {500, 500, 500}},
                           Box{{300, 300, 300}, {500, 500, 500}}}) {
    EXPECT_THAT(refusal(with_mesh(tunnel(), box_mesh(model))),
                AllOf(HasSubstr("case.yaml:7: bodies.part"), HasSubstr("to (500, 500, 500)"),
                      HasSubstr("(-1, -1, -1) to (1, 1, 1)"), HasSubstr("`scale`")));
  }
}

TEST(BodyChecks, BodiesThatVanishOrLeaveNoFluidAreRefused) {
  EXPECT_THAT(refusal(with_mesh(tunnel(), box_mesh({{}, {1e-3, 1e-3, 1e-3}}))), HasSubstr("smaller than one cell"));
  EXPECT_THAT(refusal(with_body(tunnel(), Sphere{{3, 0, 0}, 1})), HasSubstr("outside the box"));
  EXPECT_THAT(refusal(with_body(tunnel(), Sphere{{}, 0.001})), HasSubstr("touches no cell or link"));
  EXPECT_THAT(refusal(with_body(tunnel(), implicit("x^2 + 1"))), HasSubstr("touches no cell or link"));
  EXPECT_THAT(refusal(with_body(tunnel(), implicit("sqrt(x)"))), HasSubstr("not a number at"));
  EXPECT_THAT(refusal(with_body(tunnel(), Sphere{{}, 2})), HasSubstr("leaves no fluid"));
  EXPECT_THAT(refusal(with_body(with_body(tunnel(), implicit("x")), implicit("x"), true)), HasSubstr("together"));
  EXPECT_THAT(refusal(with_mesh(walled_box({8, 8, 1}, LatticeKind::d2q9), box_mesh({{2, 2, 1}, {5, 5, 3}}))),
              HasSubstr("spans z = 1 to 3"));
}

TEST(Connectivity, DuctAlongXBlocksADriveAlongY) {
  Case rock =
      with_image(walled_box({24, 16, 8}), [](const CellIndex& cell) { return cell[1] / 4 != 1 || cell[2] < 4; });
  set_axis(rock, 0, Face::Kind::periodic);
  set_axis(rock, 1, Face::Kind::periodic);
  rock.flow.acceleration = {0, 1, 0};
  const Survey blocked = survey_of(rock);
  EXPECT_EQ(blocked.connected, (std::array{true, false, false}));
  EXPECT_TRUE(blocked.no_connected_path);
  EXPECT_THAT(blocked.warnings, ElementsAre(HasSubstr("No connected path")));
  rock.flow.acceleration = {1, 1, 0};
  EXPECT_FALSE(survey_of(rock).no_connected_path);
  rock.flow.acceleration = {};
  set_axis(rock, 2, Face::Kind::pressure);
  EXPECT_TRUE(survey_of(rock).no_connected_path);
}

/// Floods each pore cell by cell, with positions that do not wrap.
std::array<bool, 3> flood(const Case& setup) {
  const LinkMap map(setup);
  const Grid& grid = setup.grid;
  std::array<bool, 3> connected{};
  std::map<CellIndex, CellIndex> reached;
  for (std::int64_t n = 0; n < grid.cell_count(); ++n) {
    Box extent = geometry::kEmptyBox;
    std::vector<CellIndex> open;
    if (!map.solid(grid.index_of(n)) && !reached.contains(grid.index_of(n))) open.push_back(grid.index_of(n));
    while (!open.empty()) {
      const CellIndex position = open.back();
      open.pop_back();
      CellIndex cell{};
      for (int a = 0; a < 3; ++a) cell[a] = (position[a] % grid.cells[a] + grid.cells[a]) % grid.cells[a];
      const auto entry = reached.emplace(cell, position);
      geometry::enclose(extent, geometry::to_point(position));
      for (int a = 0; a < grid.dimensions; ++a) {
        const bool spans = extent.max[a] - extent.min[a] + 1 == static_cast<double>(grid.cells[a]);
        connected[a] = connected[a] || (grid.periodic[a] ? entry.first->second[a] != position[a] : spans);
      }
      for (int i = 1; i < map.directions && entry.second; ++i) {
        const auto& c = kDirections[i];
        if (!map.cut(cell, i)) open.push_back({position[0] - c[0], position[1] - c[1], position[2] - c[2]});
      }
    }
  }
  return connected;
}

TEST(Connectivity, AgreesWithAFloodAlongTheLinks) {
  std::mt19937 random(1);
  const auto pick = [&random](int count) { return static_cast<int>(random() % count); };
  int connected = 0;
  constexpr int kTrials = 400;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto lattice = static_cast<LatticeKind>(trial % 3);
    const bool flat = lattice == LatticeKind::d2q9;
    Case box = walled_box({1 + pick(7), 2 + pick(7), flat ? 1 : 1 + pick(7)}, lattice);
    for (int a = 0; a < box.grid.dimensions; ++a)
      set_axis(box, a, pick(3) > 0 ? Face::Kind::periodic : Face::Kind::wall);
    const Case rock = with_image(box, [&](const CellIndex&) { return pick(100) > (flat ? 40 : 14); });
    if (!refusal(rock).empty()) continue;
    const std::array<bool, 3> expected = flood(rock);
    EXPECT_EQ(survey_of(rock).connected, expected) << trial;
    connected += expected[1] ? 1 : 0;
  }
  EXPECT_NEAR(connected, kTrials * 0.5, kTrials * 0.3);  // both answers were tried
}

TEST(ShippedSample, IsPorousAndConnected) {
  const Survey survey = survey_of(load_case("cases/porous.yaml"));
  EXPECT_NEAR(survey.porosity, 0.4, 0.01);
  EXPECT_EQ(survey.connected, (std::array{true, true, true}));
}

}  // namespace
}  // namespace lbm::test
