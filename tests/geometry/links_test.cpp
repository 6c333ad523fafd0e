#include <fmt/core.h>

#include <cstring>
#include <map>
#include <random>
#include <set>

#include "geometry/scenes.hpp"
#include "support/refusal.hpp"

namespace lbm::test {
namespace {

using namespace geometry;
using Kind = Face::Kind;

int link_of(int cx, int cy, int cz = 0) { return D3Q27::direction(cx, cy, cz); }

Face moving(const Vec3& u) {
  Face face;
  face.kind = Kind::velocity;
  for (int a = 0; a < 3; ++a) face.velocity[a].constant = u[a];
  return face;
}

Links moving_links(const HostLinkRecord& record) { return record.moving[0] | record.moving[1] | record.moving[2]; }

/// The mass that velocity faces add in one step.
double inflow(const LinkMap& map) {
  double sum = 0;
  map.for_each_fluid_link([&](const CellIndex& cell, int i) {
    if (has(moving_links(map.record(cell)), i)) sum += map.record(cell).value[i];
  });
  return sum;
}

TEST(Faces, LidMovesExceptInItsCorners) {
  Case cavity = walled_box({4, 4, 1}, LatticeKind::d2q9);
  cavity.units.dt = 0.05;
  cavity.faces[3] = moving({1, 0, 0});
  const LinkMap map(cavity);
  EXPECT_EQ(map.code({1, 1, 0}), 0);
  EXPECT_EQ(map.code({1, 0, 0}), 1U << link_of(0, 1) | 1U << link_of(1, 1) | 1U << link_of(-1, 1));
  EXPECT_DOUBLE_EQ(map.record({1, 3, 0}).value[link_of(1, -1)], 0.05 / 6);
  EXPECT_DOUBLE_EQ(map.record({1, 3, 0}).value[link_of(-1, -1)], -0.05 / 6);
  EXPECT_EQ(map.record({0, 3, 0}).moving[1], 1U << link_of(-1, -1));
  EXPECT_TRUE(map.cut({0, 3, 0}, link_of(1, -1)));
}

TEST(Faces, CavityTakesThreePlanesAndFewRecords) {
  Case cavity = walled_box({30, 20, 500});
  cavity.faces[3] = moving({0.05, 0, 0});
  const LinkMap map(cavity, 2);
  EXPECT_EQ(std::set(map.planes.begin(), map.planes.end()).size(), 3);
  EXPECT_EQ(map.planes[9]->records.size(), 3);
}

TEST(Faces, ProfileIsTakenWhereTheLinkCrosses) {
  Case channel = walled_box({4, 4, 1}, LatticeKind::d2q9);
  channel.faces[0] = moving({});
  channel.faces[0].velocity[0].formula = "y^2 + x";
  channel.faces[1].kind = Kind::pressure;
  channel.faces[1].pressure = 0.01;
  const LinkMap map(channel);
  EXPECT_DOUBLE_EQ(map.record({0, 2, 0}).value[link_of(1, 0)], 2.5 * 2.5 * 6 / 9);
  EXPECT_DOUBLE_EQ(map.record({0, 2, 0}).value[link_of(1, 1)], 2.0 * 2.0 / 6);
  EXPECT_DOUBLE_EQ(map.record({0, 1, 0}).value[link_of(1, 1)], 1.0 / 6);
  EXPECT_DOUBLE_EQ(map.record({3, 0, 0}).value[link_of(-1, 0)], 0.03);
  EXPECT_EQ(map.record({3, 0, 0}).outlet, 1U << link_of(-1, 0) | 1U << link_of(-1, -1));

  channel.faces[0].velocity[0].formula = "sqrt(y - 2)";
  EXPECT_THAT(refusal_of([&] { return LinkMap(channel, 2); }), testing::HasSubstr("boundaries.xmin.velocity"));
}

TEST(Faces, TunnelWithMovingSidesReturnsAUniformFlow) {
  const Vec3 u{0.05, 0.02, -0.01};
  Case tunnel = walled_box({4, 3, 3}, LatticeKind::d3q27);
  tunnel.faces.fill(moving(u));
  tunnel.faces[1].kind = Kind::pressure;
  const LinkMap map(tunnel);
  map.for_each_fluid_link([&](const CellIndex& cell, int i) {
    if (!map.cut(cell, i) || has(map.record(cell).outlet, i)) return;
    EXPECT_TRUE(has(moving_links(map.record(cell)), i));
    EXPECT_NEAR(map.record(cell).value[i], 6 * D3Q27::weight(i) * dot(to_point(kDirections[i]), u), 1e-16);
  });
}

TEST(Faces, LidsAddNoMassWhereTheyMeetEachOtherOrABody) {
  Case cavity = walled_box({12, 10, 9}, LatticeKind::d3q27);
  cavity.faces[3] = moving({0.05, 0, 0.02});
  cavity.faces[0] = moving({0, 0.03, 0});
  EXPECT_NEAR(inflow(LinkMap(cavity)), 0, 1e-14);
  EXPECT_NEAR(inflow(LinkMap(with_body(cavity, Box{{3.3, 5, 2.1}, {6.2, 11, 5.8}}))), 0, 1e-14);
  EXPECT_NEAR(inflow(LinkMap(with_body(cavity, Sphere{{5.2, 9.1, 4.4}, 2.7}))), 0, 1e-14);
}

TEST(Faces, InletPassesNothingThroughThePipeWall) {
  Case box = walled_box({4, 14, 14});
  box.faces[0] = moving({0.05, 0, 0});
  box.faces[1].kind = Kind::pressure;
  const Case pipe = with_body(box, implicit("(y - 7)^2 + (z - 7)^2 - 5.2^2"), true);
  const LinkMap map(pipe);
  map.for_each_fluid_link([&](const CellIndex& cell, int i) {
    if (cell[0] != 0 || kDirections[i][0] != 1) return;
    const Vec3 crossing = pipe.centre_of(cell) + 0.5 * along_link(i);
    EXPECT_EQ(has(map.record(cell).moving[0], i), std::hypot(crossing[1] - 7, crossing[2] - 7) < 5.2);
  });
}

TEST(Bodies, LinksEndOnTheSphere) {
  const Sphere sphere{{8.2, 7.7, 8.4}, 5.3};
  const Case box = walled_box({17, 17, 17}, LatticeKind::d3q27);
  TriangleMesh mesh = read_mesh("cases/geometry/sphere.stl");
  place(mesh, {2 * sphere.radius, {}, sphere.center});
  const std::pair<Case, double> forms[] = {
      {with_body(box, sphere), 1e-5},
      {with_body(box, implicit("(x - 8.2)^2 + (y - 7.7)^2 + (z - 8.4)^2 - 5.3^2")), 1e-5},
      {with_mesh(box, mesh), 0.007}};  // the facets' sag
  for (const auto& form : forms) {
    const LinkMap map(form.first);
    int interpolated = 0;
    map.for_each_fluid_link([&](const CellIndex& cell, int i) {
      if (!has(map.record(cell).interpolated, i)) return;
      ++interpolated;
      const Vec3 wall = box.centre_of(cell) + map.fraction(cell, i) * along_link(i);
      EXPECT_NEAR(norm(wall - sphere.center), sphere.radius, form.second);
    });
    // Each direction's links pierce the silhouette once per 1 / |c_i| of its area.
    EXPECT_NEAR(interpolated / (3.14159 * 5.3 * 5.3 * (6 + 12 * std::sqrt(2) + 8 * std::sqrt(3))), 1, 0.04);
  }
}

TEST(Bodies, ThinPlatesBlockEveryLink) {
  for (const Kind sides : {Kind::wall, Kind::slip, Kind::periodic}) {
    Case box = walled_box({8, 4, 4}, LatticeKind::d3q27);
    set_axis(box, 1, sides);
    set_axis(box, 2, sides);
    const Box plate{{3.7, 0, 0}, {4.1, 4, 4}};
    TriangleMesh sheet = box_mesh(plate);
    sheet.triangles.resize(2);
    for (const Case& setup : {with_body(box, plate), with_mesh(box, box_mesh(plate)), with_mesh(box, sheet),
                              with_body(box, implicit("abs(x - 3.9) - 0.2"))}) {
      const LinkMap map(setup);
      map.for_each_fluid_link([&](const CellIndex& cell, int i) {
        if (2 * cell[0] - kDirections[i][0] != 7) return;
        EXPECT_TRUE(map.cut(cell, i));
      });
      EXPECT_NEAR(map.fraction({3, 1, 1}, link_of(-1, 1)), 0.2, 1e-4);
      const BodySurvey survey = survey_of(setup).bodies[0];
      EXPECT_EQ(survey.solid_cells, 0);
      EXPECT_NEAR(survey.blockage, 1, 1e-3);
    }
  }
}

TEST(Bodies, NarrowGapsAndImagesAreHalfWay) {
  const Case box = walled_box({6, 6, 1}, LatticeKind::d2q9);
  const LinkMap gap(with_body(box, Box{{0, 1.2, 0}, {6, 2.8, 0}}));
  EXPECT_EQ(gap.fraction({2, 0, 0}, link_of(0, -1)), 0.5);
  EXPECT_NEAR(gap.fraction({2, 3, 0}, link_of(0, 1)), 0.7, 1e-5);
  const LinkMap image(with_image(box, [](const CellIndex& cell) { return cell == CellIndex{3, 3, 0}; }));
  EXPECT_EQ(image.code({2, 2, 0}), 1U << link_of(-1, -1));
}

TEST(Bodies, SphereInAPeriodicCornerIsTheCentredOneShifted) {
  Case box = walled_box({12, 12, 12});
  for (int a = 0; a < 3; ++a) set_axis(box, a, Kind::periodic);
  for (const double radius : {4.2, 5.9, 6.8}) {
    const LinkMap corner(with_body(box, Sphere{{0, 12, 0}, radius}));
    const LinkMap centred(with_body(box, Sphere{{6, 6, 6}, radius}));
    centred.for_each_fluid_link([&](const CellIndex& cell, int i) {
      EXPECT_NEAR(corner.fraction({(cell[0] + 6) % 12, (cell[1] + 6) % 12, (cell[2] + 6) % 12}, i),
                  centred.fraction(cell, i), 1e-6);
    });
  }
}

TEST(Bodies, CentredShapesWithCellsOnTheirSurfaceAreSymmetric) {
  const Case box = walled_box({15, 15, 1}, LatticeKind::d2q9);
  const Box square{{4.5, 4.5, -1}, {10.5, 10.5, 1}};
  for (const Case& setup : {with_body(box, Sphere{{7.5, 7.5, 0}, 5}), with_body(box, square),
                            with_mesh(box, box_mesh(square)), with_mesh(box, box_mesh(square), true)}) {
    const LinkMap map(setup);
    map.for_each_fluid_link([&](const CellIndex& cell, int i) {
      EXPECT_NEAR(map.fraction(cell, i),
                  map.fraction({cell[0], 14 - cell[1], 0}, link_of(kDirections[i][0], -kDirections[i][1])), 1e-6);
    });
  }
}

class RandomScene : public testing::TestWithParam<int> {
 protected:
  RandomScene() : random_(GetParam()) {
    const auto lattice = static_cast<LatticeKind>(pick(3));
    setup_ = walled_box({3 + pick(9), 2 + pick(14), lattice == LatticeKind::d2q9 ? 1 : 1 + pick(14)}, lattice);
    for (int a = 0; a < setup_.grid.dimensions; ++a) {
      set_axis(setup_, a, static_cast<Kind>(pick(5)));
      setup_.faces[std::size_t{2} * a].velocity[pick(2)].formula = pick(2) == 0 ? "0.01*(x + y)" : "0.01";
    }
    for (int tries = 2 + pick(3); tries > 0; --tries) {
      Case larger = with_random_body();
      if (refusal_of([&] { return Scene(larger, 1).is_solid({}); }).empty()) setup_ = std::move(larger);
    }
  }

  /// The cell and link at the other end, unless a face cuts the link.
  std::optional<std::pair<CellIndex, int>> other_end(CellIndex cell, int link) const {
    std::array<int, 3> back{};
    for (int a = 0; a < 3; ++a) {
      const std::int64_t next = cell[a] - kDirections[link][a];
      const bool leaves = next < 0 || next == setup_.grid.cells[a];
      const Kind kind = leaves ? setup_.faces[std::size_t{2} * a].kind : Kind::periodic;
      if (kind != Kind::periodic && kind != Kind::slip) return std::nullopt;
      back[a] = kind == Kind::slip ? kDirections[link][a] : -kDirections[link][a];
      if (kind == Kind::periodic) cell[a] = (next + setup_.grid.cells[a]) % setup_.grid.cells[a];
    }
    return std::pair(cell, link_of(back[0], back[1], back[2]));
  }

  Case setup_;

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }

  /// On quarters of a cell, so that surfaces often pass exactly through centres and midpoints.
  Vec3 random_point() {
    Vec3 point{};
    for (int a = 0; a < setup_.grid.dimensions; ++a)
      point[a] = pick(4 * static_cast<int>(setup_.grid.cells[a]) + 1) / 4.0;
    return point;
  }

  Case with_random_body() {
    const Vec3 centre = random_point();
    const Vec3 half{0.25 + pick(8) / 4.0, 0.25 + pick(12) / 4.0, 0.25 + pick(24) / 4.0};
    const bool invert = pick(5) == 0;
    TriangleMesh mesh = box_mesh({-1 * half, half});
    place(mesh, {1, {45.0 * pick(2), 0, 15.0 * pick(4)}, centre});
    switch (pick(5)) {
      case 0:
        return with_body(setup_, Sphere{centre, half[1]}, invert);
      case 1:
        return with_body(setup_, Box{centre - half, centre + half}, invert);
      case 2:
        return with_body(setup_, implicit(fmt::format("abs(x - {}) + abs(y - {}) - 2", centre[0], centre[1])), invert);
      case 3:
        return with_mesh(setup_, mesh, invert);
      default:
        return with_image(setup_, [this](const CellIndex&) { return pick(6) == 0; });
    }
  }

  std::mt19937 random_;
};

TEST_P(RandomScene, CutsAreSymmetricAndBelongToAFaceOrOneBody) {
  const LinkMap map(setup_);
  std::map<std::int64_t, Links> on_bodies;
  for (std::int64_t p = 0; p < setup_.grid.planes(); ++p) {
    const std::vector<BodyLinks>& list = map.planes[p]->bodies;
    EXPECT_TRUE(std::is_sorted(list.begin(), list.end(), [](const BodyLinks& a, const BodyLinks& b) {
      return std::pair(a.body, a.cell) < std::pair(b.body, b.cell);
    }));
    for (const BodyLinks& entry : list) {
      Links& links = on_bodies[p * setup_.grid.plane_cells() + entry.cell];
      EXPECT_EQ(links & entry.links, 0);
      links |= entry.links;
    }
  }
  map.for_each_fluid_link([&](const CellIndex& cell, int i) {
    const HostLinkRecord record = map.record(cell);
    const bool on_body = has(on_bodies[setup_.grid.number_of(cell)], i);
    const auto other = other_end(cell, i);
    EXPECT_EQ(map.cut(cell, i), !other || map.solid(other->first) || map.cut(other->first, other->second));
    EXPECT_EQ(on_body, other ? map.cut(cell, i) : on_body && !has(record.outlet | moving_links(record), i));
    if (!has(record.interpolated, i)) return;
    EXPECT_TRUE(on_body && !map.cut(cell, D3Q27::opposite(i)) && record.value[i] > 0 && record.value[i] <= 1);
  });
}

TEST_P(RandomScene, PlanesDoNotDependOnTheRangeOrTheThreads) {
  const LinkMap whole(setup_, 3);
  const Scene scene(setup_, 1);
  const auto same = [](const auto& a, const auto& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof a[0]) == 0);
  };
  for (std::int64_t p = 0; p < setup_.grid.planes(); ++p) {
    const PlaneLinks alone = *scene.links({p, p + 1}).at(0);
    const PlaneLinks& shared = *whole.planes[p];
    EXPECT_TRUE(alone.codes == shared.codes && same(alone.records, shared.records) &&
                same(alone.bodies, shared.bodies));
    std::vector<std::uint8_t> flags(alone.codes.size(), 7);
    scene.solid_flags({p, p + 1}, flags);
    for (std::int64_t n = 0; n < std::ssize(flags); ++n) {
      EXPECT_EQ(flags[n], alone.codes[n] == kSolid);
      EXPECT_EQ(flags[n], scene.is_solid(setup_.grid.index_of(p * setup_.grid.plane_cells() + n)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScene, testing::Range(0, 40));

}  // namespace
}  // namespace lbm::test
