#include "lbm/simulation.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <csignal>

#include "lbm/errors.hpp"
#include "lbm/run.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

Case box_case(const std::vector<std::string>& overrides) {
  return parse_case(R"yaml(
flow: {reynolds: 50, length: 1, velocity: 2, density: 3}
domain: {origin: [1, 2, 3], size: [1, 0.75, 0.5], resolution: 16}
compute: {precision: fp64, threads: 1}
run: {until: 30 steps}
)yaml",
                    overrides);
}

PointValue value_at(Simulation& flow, const Vec3& point) { return flow.values_at({point}).front(); }

TEST(Simulation, StartsFromFormulasWhicheverAxesTheyUse) {
  Simulation flow(box_case({"compute.threads=3", "initial={velocity: [x, \"y*z/10\", 0.25], pressure: \"z - x\"}"}));
  const Grid& grid = flow.setup().grid;
  const Fields fields = flow.fields({2, 5});
  ASSERT_EQ(std::ssize(fields.pressure), 3 * grid.plane_cells());
  for (std::int64_t i = 0; i < std::ssize(fields.pressure); ++i) {
    const Vec3 at = flow.setup().centre_of(grid.index_of(i + 2 * grid.plane_cells()));
    ASSERT_NEAR(fields.velocity[3 * i], at[0], 1e-6);
    ASSERT_NEAR(fields.velocity[3 * i + 1], at[1] * at[2] / 10, 1e-6);
    ASSERT_NEAR(fields.velocity[3 * i + 2], 0.25, 1e-6);
    ASSERT_NEAR(fields.pressure[i], at[2] - at[0], 1e-6);
  }
}

TEST(Simulation, StepsLikeARunAndWritesFrames) {
  const test::ScratchFolder scratch;
  const Case setup = box_case({"boundaries.ymax.velocity=[2, 0, 0]"});
  Simulation flow(setup);
  for (const int steps : {7, 0, 23}) {
    flow.advance(steps);
    flow.write_frame(scratch / "frames");
  }
  RunOptions options;
  options.out = scratch / "run";
  EXPECT_EQ(run_case(setup, options).record.checksum, flow.checksum());
  EXPECT_THAT(test::contents_of(scratch / "frames/run.xmf2"),
              testing::AllOf(testing::HasSubstr("0007."), testing::HasSubstr("0030.")));
  EXPECT_THROW(flow.write_frame(scratch / "run"), InputError);
  EXPECT_THROW(flow.advance(-1), InputError);
  EXPECT_THROW(flow.fields({0, 9}), InputError);
  EXPECT_THROW(value_at(flow, {0, 2, 3}), InputError);
}

TEST(RunCase, ASignalDuringSetUpOverwritesNothing) {
  struct Impatient : Listener {
    void set_up(const LabelledValues& /*values*/) override {
      std::raise(SIGINT);
      std::raise(SIGINT);
    }
  } user;
  const test::ScratchFolder scratch;
  RunOptions options;
  options.out = scratch.path();
  options.existing = ExistingResults::overwrite;
  options.stop_on_signals = true;
  EXPECT_EQ(run_case(box_case({}), options).record.status, Status::finished);
  EXPECT_EQ(run_case(box_case({}), options, &user).record.status, Status::stopped);
  EXPECT_THAT(test::contents_of(scratch / "summary.json"), testing::HasSubstr("finished"));
}

TEST(Simulation, ThrowsWhenItDiverges) {
  Simulation flow(box_case(
      {"boundaries.ymax.velocity=[2, 0, 0]", "flow.reynolds=1e7", "numerics={collision: bgk, lattice_velocity: 0.2}"}));
  EXPECT_THROW(flow.advance(3000), DivergenceError);
}

TEST(Interpolation, TakesAWallsVelocityAndExtrapolatesThePressure) {
  Simulation flow(box_case({"boundaries.ymax={velocity: [x, 0, 0.5], factor: \"0.5 + t\"}",
                            "initial={velocity: [\"x*z/4\", 0, 0], pressure: \"x - 2*y + z\"}"}));
  EXPECT_NEAR(value_at(flow, {1.3, 2.4, 3.2}).velocity[0], 1.3 * 3.2 / 4, 1e-12);
  for (const Vec3& point : {Vec3{1.3, 2.4, 3.2}, {1, 2.4, 3.2}, {2, 2.75, 3.5}, {1.01, 2.74, 3.2}}) {
    EXPECT_NEAR(value_at(flow, point).pressure, point[0] - 2 * point[1] + point[2], 1e-9);
  }
  EXPECT_EQ(value_at(flow, {1, 2.4, 3.2}).velocity, Vec3{});
  EXPECT_THAT(value_at(flow, {1.01, 2.75, 3.2}).velocity,
              testing::Pointwise(testing::DoubleNear(1e-12), Vec3{0.505, 0, 0.25}));
  flow.advance(10);
  EXPECT_NEAR(value_at(flow, {1.5, 2.75, 3.2}).velocity[0], 1.5 * (0.5 + flow.time()), 1e-12);
}

TEST(Interpolation, WrapsMirrorsAndHonoursAPressureFace) {
  Simulation flow(
      box_case({"domain.periodic=[z]", "boundaries={xmin: {pressure: 0.7}, xmax: {pressure: 0}, ymin: slip}",
                "initial.velocity=[\"1 + (y - 2)^2\", \"y - 2\", \"sin(4*pi*z)\"]"}));
  const PointValue corner = value_at(flow, {1, 2, 3});
  EXPECT_THAT(corner.velocity, testing::Pointwise(testing::DoubleNear(1e-12), Vec3{1, 0, 0}));
  EXPECT_NEAR(corner.pressure, 0.7, 1e-12);
  EXPECT_NEAR(value_at(flow, {1.5, 2.01, 3.2}).velocity[1], 0.01, 1e-12);
  EXPECT_NEAR(value_at(flow, {1.5, 2.3, 3.49}).velocity[2], std::sin(-0.04 * M_PI), 0.005);
}

TEST(Interpolation, IsExactForAQuadraticOnABodysSurface) {
  Simulation flow(box_case({"bodies.ball.sphere={center: [1.5, 2.375, 3.25], radius: 0.2}",
                            "initial={velocity: [1, 0, 0], pressure: \"x^2 - y*z + 5\"}"}));
  for (const Vec3& point : {Vec3{1.3, 2.375, 3.25}, {1.62, 2.535, 3.25}, {1.5, 2.375, 3.45}, {1.71, 2.38, 3.26}}) {
    EXPECT_NEAR(value_at(flow, point).pressure, point[0] * point[0] - point[1] * point[2] + 5, 1e-9);
  }
  EXPECT_NEAR(value_at(flow, {1.71, 2.38, 3.26}).velocity[0], 1, 1e-9);
  EXPECT_EQ(value_at(flow, {1.3, 2.375, 3.25}).velocity[0], 0);
  EXPECT_EQ(value_at(flow, {1.33, 2.35, 3.22}).velocity[0], 0);
  EXPECT_EQ(value_at(flow, {1.5, 2.375, 3.25}).velocity[0], 0);
}

TEST(Interpolation, TakesTheWallsVelocityAnywhereOnACurvedBody) {
  const Vec3 centre{1.5, 2.375, 3.25};
  const auto along = [&](const Vec3& direction, double radius) {
    const double scale = radius / std::hypot(direction[0], direction[1], direction[2]);
    return Vec3{centre[0] + scale * direction[0], centre[1] + scale * direction[1], centre[2] + scale * direction[2]};
  };
  // The mesh has a vertex in each of these directions.
  const double golden = (1 + std::sqrt(5.0)) / 2;
  const std::vector<Vec3> directions{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {golden, 1, 1 / golden}, {1, -golden, 0}};
  for (const std::string shape :
       {"sphere: {center: [1.5, 2.375, 3.25], radius: 0.2}",
        "implicit: '(x - 1.5)^2 + (y - 2.375)^2 + (z - 3.25)^2 - 0.04'",
        "mesh: {file: cases/geometry/sphere.stl, scale: 0.4, translate: [1.5, 2.375, 3.25]}"}) {
    Simulation flow(box_case({"bodies.ball={" + shape + "}", "initial.velocity=[1, 0, 0]"}));
    for (const Vec3& direction : directions) {
      EXPECT_EQ(value_at(flow, along(direction, 0.2)).velocity, Vec3{}) << shape;
      EXPECT_NEAR(value_at(flow, along(direction, 0.215)).velocity[0], 1, 1e-9) << shape;
    }
  }
}

}  // namespace
}  // namespace lbm
