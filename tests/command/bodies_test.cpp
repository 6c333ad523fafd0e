#include <fmt/core.h>

#include <numbers>

#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"

namespace lbm::test {
namespace {

TEST(Bodies, ACentredCylinderHasDragButNoLiftOrTorque) {
  const nlohmann::json post = Job(kSmallChannel).finish({"bodies.post.circle.center=[2, 1.5]"})["bodies"]["post"];
  const double drag = post["force"][0];
  EXPECT_GT(drag, 1);
  EXPECT_NEAR(post["force"][1], 0, 1e-4 * drag);
  EXPECT_NEAR(post["torque"][0], 0, 1e-4 * drag);
  EXPECT_NEAR(post["coefficients"][0], 2 * drag, 1e-12);
}

TEST(Bodies, TheLevelOfTheOutletPressureOnlyShiftsThePressures) {
  constexpr double kLevel = 20;  // 15% of the lattice density
  const Job gauge(kSmallChannel);
  const Job raised(kSmallChannel);
  const nlohmann::json expected = gauge.finish({"initial.pressure=x/10"});
  const nlohmann::json found = raised.finish({"boundaries.xmax.pressure=20", "initial.pressure=20 + x/10"});
  EXPECT_NEAR(found["bodies"]["post"]["force"][0], expected["bodies"]["post"]["force"][0], 1e-4);
  for (const char* name : {"pressure", "pressure_mean"}) {
    EXPECT_NEAR(found["probes"]["wake"][name], expected["probes"]["wake"][name].get<double>() + kLevel, 1e-4) << name;
  }
  for (const auto& [name, shift] : {std::pair{"pressure", kLevel}, {"mean_pressure", kLevel}, {"rms_pressure", 0}}) {
    EXPECT_NEAR(raised.field(1000, name).back(), gauge.field(1000, name).back() + shift, 1e-4) << name;
  }

  const Job next(kSmallChannel);
  next.finish({"boundaries.xmax.pressure=20", "run.until=1 steps", "initial.from=" + raised.frame(1000).string()});
  EXPECT_NEAR(next.field(0, "pressure").back(), raised.field(1000, "pressure").back(), 1e-4);
  next.finish({"boundaries.xmax.pressure=20", "run.until=1 steps"});
  EXPECT_NEAR(next.field(0, "pressure").back(), kLevel, 1e-4);
}

TEST(Bodies, AProbeInsideABodyWarnsButOneOnItsSurfaceDoesNot) {
  const Exit exit =
      Job(kSmallChannel).run(with({"output.probes={core: [2, 1.4], nose: [1.5, 1.4]}", "run.until=1 steps"}));
  EXPECT_THAT(exit.err, AllOf(HasSubstr("probe core lies inside"), Not(HasSubstr("probe nose lies inside"))));
}

TEST(Bodies, ABoxOnTheFloorOfStillFluidFeelsNothing) {
  const nlohmann::json summary =
      Job(kSmallCavity).finish({"boundaries=null", "bodies.block.box={min: [0.3, 0], max: [0.6, 0.3]}"});
  const std::vector<double> force = summary["bodies"]["block"]["force"];
  EXPECT_THAT(force, testing::Each(testing::DoubleNear(0, 1e-9)));
}

TEST(Bodies, APeriodicArrayCarriesTheWeightOfItsFluid) {
  const nlohmann::json summary =
      Job::example("cases/sphere_array.yaml").finish({"domain.resolution=20", "flow.density=3", "run.converged=1e-4"});
  const double fluid_mass = 3 * (1 - summary["bodies"]["sphere"]["volume"].get<double>());
  EXPECT_NEAR(summary["bodies"]["sphere"]["force"][0], fluid_mass, 0.001 * fluid_mass);
}

/// Between a wall and a lid, a disc in the middle feels no net force, and the torque of the shear.
TEST(Bodies, ShearTurnsADiscTheRightWay) {
  const nlohmann::json disc = Job(R"yaml(
flow: {reynolds: 0.1, length: 1, velocity: 1}
domain: {origin: [5, -2], size: [1, 1], resolution: 64, periodic: [x]}
boundaries: {ymin: {velocity: [-0.5, 0]}, ymax: {velocity: [0.5, 0]}}
bodies: {disc: {circle: {center: [5.5, -1.5], radius: 0.08}}}
run: {until: 1, converged: 1e-3}
)yaml")
                                  .finish()["bodies"]["disc"];
  const double unbounded = -2 * std::numbers::pi * 10 * 0.08 * 0.08;  // -2 pi mu a^2 times the shear rate
  EXPECT_NEAR(disc["torque"][0], unbounded, 0.06 * std::abs(unbounded));
}

TEST(Bodies, AnOscillatingSideForceGivesItsStrouhalNumber) {
  const Job job(kSmallChannel);
  for (const char* average_from : {"output.average_from=20", "output.average_from=null"}) {
    const nlohmann::json post = job.finish({"boundaries.xmin.factor=min(t, 1)",
                                            "boundaries.ymax={velocity: [1, 0], factor: \"sin(2*pi*0.23*t)\"}",
                                            "run.until=60", average_from})["bodies"]["post"];
    EXPECT_NEAR(post["strouhal"], 0.23, 0.001);
    EXPECT_GT(post["force_confidence"][0], 0);
    EXPECT_LT(post["force_confidence"][0], 0.1 * post["force_mean"][0].get<double>());
  }
}

TEST(Bodies, ASpongeSwallowsAPressurePulse) {
  // Sound covers 0.577 cells per step: the pulse passes the probe near step 170, and an echo would by step 900.
  const Job job(R"yaml(
flow: {viscosity: 0.005, length: 1, velocity: 0.05}
domain: {size: [500, 4], resolution: 1, periodic: [y]}
boundaries: {xmax: {pressure: 0, sponge: 60}}
initial: {pressure: "1e-3*exp(-((x - 200)/15)^2)", velocity: ["sqrt(3)*1e-3*exp(-((x - 200)/15)^2)", 0]}
run: {until: 1050 steps}
output: {every: 3 steps, probes: {p: [300, 2]}}
)yaml");
  const auto echo = [&](const Arguments& overrides) {
    job.finish(overrides);
    const std::vector<double> pressure = job.csv("history.csv").at("p.pressure");
    const auto by_size = [](double a, double b) { return std::abs(a) < std::abs(b); };
    const auto split = pressure.begin() + 100;
    return std::abs(*std::max_element(split, pressure.end(), by_size) / *std::max_element(pressure.begin(), split));
  };
  EXPECT_LT(echo({}), 0.05);
  EXPECT_GT(echo({"boundaries.xmax.sponge=null"}), 0.5);
}

TEST(Bodies, APlateThinnerThanACellBlocksTheFlowAndHoldsThePressure) {
  const nlohmann::json summary = Job(R"yaml(
flow: {viscosity: 0.1, length: 1, velocity: 0.05}
domain: {size: [20, 8], resolution: 1, periodic: [y]}
boundaries: {xmin: {pressure: 1e-3}, xmax: {pressure: 0}}
bodies: {plate: {box: {min: [9.8, -1], max: [10.2, 9]}}}
run: {until: 8000 steps}
output: {probes: {front: [9.7, 4], back: [10.3, 4]}}
)yaml")
                                     .finish();
  EXPECT_NEAR(summary["permeability"], 0, 1e-4);
  EXPECT_NEAR(summary["probes"]["front"]["pressure"], 1e-3, 1e-6);
  EXPECT_NEAR(summary["probes"]["back"]["pressure"], 0, 1e-6);
  EXPECT_NEAR(summary["bodies"]["plate"]["force"][0], 8e-3, 1e-5);
}

TEST(Bodies, AnUnresolvedBoundaryLayerIsAdmitted) {
  const Exit exit =
      Job::example("cases/sphere.yaml").run(with({"flow.reynolds=1e6", "domain.resolution=20"}) + Arguments{"--check"});
  EXPECT_THAT(exit.err, AllOf(HasSubstr("unresolved"), HasSubstr("unreliable")));
}

constexpr const char* kNarrowSlit = R"yaml(
flow: {viscosity: 1e-6, density: 1000, length: 4e-5, acceleration: [1, 0]}
domain: {size: [8e-5, 4e-5], resolution: 4, periodic: [x]}
run: {until: 20000 steps, converged: 1e-4}
)yaml";
/// The midpoint sum of the exact parabola over four cells.
constexpr double kNarrowSlitPermeability = 16e-10 / 12 * (1 + 1.0 / 32);

TEST(Permeability, DoesNotDependOnTau) {
  const Job job(kNarrowSlit);
  for (const char* tau : {"numerics.tau=0.6", "numerics.tau=1", "numerics.tau=2"}) {
    EXPECT_NEAR(job.finish({tau})["permeability"], kNarrowSlitPermeability, 5e-4 * kNarrowSlitPermeability) << tau;
  }
  EXPECT_NEAR(job.summary()["permeability_darcy"], kNarrowSlitPermeability / 9.869233e-13, 0.1);
}

TEST(Permeability, IsTheSameUnderAPressureDrop) {
  const nlohmann::json summary =
      Job(kNarrowSlit)
          .finish({"flow.acceleration=null", "domain={size: [4e-3, 4e-5], resolution: 4}", "run.until=400000 steps",
                   "boundaries={xmin: {pressure: 0}, xmax: {pressure: 0.01}}"});
  EXPECT_NEAR(summary["permeability"], kNarrowSlitPermeability, 0.01 * kNarrowSlitPermeability);
}

TEST(Permeability, IsZeroWithoutAStepWhereNoPathConnects) {
  const Job job(R"yaml(
flow: {viscosity: 1e-6, density: 1000, acceleration: [0, 1, 0]}
domain: {periodic: [x, y]}
bodies: {rock: {voxels: {file: duct.raw, shape: [24, 16, 8], spacing: 1e-5, solid: [1]}}}
run: {until: 100000 steps, converged: 1e-3}
)yaml");
  std::string voxels;
  for (int row = 0; row < 16 * 8; ++row) voxels.append(24, row % 16 / 4 == 1 && row / 16 / 4 == 1 ? 0 : 1);
  job.folder().write("duct.raw", voxels);
  const Exit exit = job.run();
  ASSERT_THAT(exit, Exits(0));
  EXPECT_THAT(exit.out, HasSubstr("No connected path"));
  EXPECT_EQ(job.summary()["steps"], 0);
  EXPECT_EQ(job.summary()["permeability"], 0);
  EXPECT_EQ(job.summary()["porosity"], 0.125);
  EXPECT_THAT(job.run({"--resume"}), Exits(0));

  // A square duct of side a passes 0.03514 a^4; four cells across add a few per cent.
  const double exact = 0.03514 * 16e-10 * 0.125;
  EXPECT_NEAR(job.finish({"flow.acceleration=[1, 0, 0]"})["permeability"], exact, 0.08 * exact);
}

}  // namespace
}  // namespace lbm::test
