// Whole flows against exact solutions and published values. tools/validate holds the larger ones.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "lbm/run.hpp"
#include "lbm/simulation.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

using Settings = std::vector<std::string>;
using ExactVelocity = std::function<Vec3(const Vec3& position, double time)>;

constexpr double kLeastOrder = 1.8;

Case example(const std::string& name, Settings settings) {
  settings.insert(settings.end(), {"compute.device=auto", "compute.threads=1", "output.fields={what: []}"});
  return load_case("cases/" + name + ".yaml", settings);
}

RunRecord run_until(Status expected, const Case& setup) {
  const test::ScratchFolder scratch;
  RunOptions options;
  options.out = scratch.path();
  RunRecord record = run_case(setup, options).record;
  EXPECT_STREQ(name_of(record.status), name_of(expected)) << record.message;
  return record;
}

/// Over the centres of all cells at the end of the run, in the 2-norm.
double relative_error(const std::string& name, Settings settings, const ExactVelocity& exact) {
  settings.emplace_back("compute.precision=fp64");
  Simulation flow(example(name, settings));
  const Case& setup = flow.setup();
  flow.advance(setup.run.steps);
  std::vector<Vec3> centres(setup.grid.plane_cells() * setup.grid.planes());
  for (std::int64_t n = 0; n < std::ssize(centres); ++n) centres[n] = setup.centre_of(setup.grid.index_of(n));
  const std::vector<PointValue> values = flow.values_at(centres);
  double errors = 0, sizes = 0;
  for (std::size_t n = 0; n < centres.size(); ++n) {
    const Vec3 expected = exact(centres[n], flow.time());
    for (int a = 0; a < 3; ++a) {
      errors += std::pow(values[n].velocity[a] - expected[a], 2);
      sizes += std::pow(expected[a], 2);
    }
  }
  return std::sqrt(errors / sizes);
}

/// At a fixed tau, so that the Mach number falls with the cell size.
double order_between(int coarse, int fine, const std::string& name, const Settings& settings,
                     const ExactVelocity& exact) {
  const auto error_on = [&](int cells) {
    Settings refined = settings;
    refined.insert(refined.end(), {"numerics.tau=0.8", fmt::format("domain.resolution={}", cells)});
    return relative_error(name, refined, exact);
  };
  return std::log(error_on(coarse) / error_on(fine)) / std::log(static_cast<double>(fine) / coarse);
}

Vec3 decaying_vortex(const Vec3& at, double time) {
  const double amplitude = std::exp(-2 * 0.2 * time);
  return {amplitude * std::sin(at[0]) * std::cos(at[1]), -amplitude * std::cos(at[0]) * std::sin(at[1]), 0};
}

TEST(Poiseuille, IsExactWithTrt) {
  const auto parabola = [](const Vec3& at, double /*time*/) { return Vec3{4 * at[1] * (1 - at[1]), 0, 0}; };
  for (const std::string tau : {"0.6", "0.9"}) {
    EXPECT_LT(relative_error("poiseuille", {"domain.resolution=16", "numerics.tau=" + tau}, parabola), 1e-12) << tau;
  }
}

TEST(TaylorGreen, IsSecondOrder) {
  for (const std::string collision : {"bgk", "trt", "regularized"}) {
    const Settings settings{"flow.viscosity=0.2", "run.until=2.5", "numerics.collision=" + collision};
    EXPECT_GT(order_between(32, 128, "taylor_green", settings, decaying_vortex), kLeastOrder) << collision;
  }
}

TEST(TaylorGreen, IsSecondOrderBetweenSlipFaces) {
  const Settings settings{"flow={viscosity: 0.2, length: pi, velocity: 1}", "domain={size: [pi, pi]}", "run.until=2.5",
                          "boundaries={xmin: slip, xmax: slip, ymin: slip, ymax: slip}"};
  EXPECT_GT(order_between(16, 64, "taylor_green", settings, decaying_vortex), kLeastOrder);
}

// The error scatters threefold with how the circle cuts the grid, so two grids give no order.
TEST(Pipe, StaysUnderASecondOrderBound) {
  const auto paraboloid = [](const Vec3& at, double /*time*/) {
    return Vec3{0, std::max(1 - 4 * (at[0] * at[0] + at[2] * at[2]), 0.0), 0};
  };
  for (const int cells : {16, 24, 32, 48, 64}) {
    const Settings settings{
        fmt::format("domain={{origin: [-0.625, 0, -0.625], size: [1.25, 1/{0}, 1.25], resolution: {0}, periodic: [y]}}",
                    cells),
        "flow.acceleration=[0, 1.6, 0]",
        "bodies.pipe.implicit=sqrt(x^2 + z^2) - 0.5",
        "numerics.tau=0.8",
        "run.until=6",
        "output=null"};
    EXPECT_LT(relative_error("pipe", settings, paraboloid), 2.0 / (cells * cells)) << cells;
  }
}

/// The largest on either centre line.
double cavity_error(const std::string& source, int reynolds, int cells) {
  const std::string table = fmt::format("reference/{}_re{}", source, reynolds);
  const Settings settings{fmt::format("flow.reynolds={}", reynolds), fmt::format("domain.resolution={}", cells),
                          "output.lines.centre.compare=" + table + "_u.csv",
                          "output.lines.horizontal.compare=" + table + "_v.csv"};
  const RunRecord record = run_until(Status::converged, example("cavity", settings));
  const auto error_of = [](const LineResult& line) { return line.comparison ? line.comparison->max_error : INFINITY; };
  return std::max(error_of(record.lines.at(0)), error_of(record.lines.at(1)));
}

TEST(Cavity, MatchesGhiaAtRe100) { EXPECT_LT(cavity_error("ghia", 100, 128), 0.015); }
TEST(Cavity, MatchesGhiaAtRe400) { EXPECT_LT(cavity_error("ghia", 400, 128), 0.015); }
TEST(Cavity, MatchesGhiaAtRe1000) { EXPECT_LT(cavity_error("ghia", 1000, 128), 0.025); }

TEST(Cavity, ApproachesBotellaAndPeyretAtSecondOrder) {
  const double error = cavity_error("botella", 1000, 128);
  EXPECT_LT(error, 0.012);
  EXPECT_GT(std::log2(cavity_error("botella", 1000, 64) / error), kLeastOrder);
}

TEST(Cavity, SurvivesItsStartFromCreepingFlowToRe10000) {
  for (const std::string reynolds : {"0.01", "100", "10000"}) {
    Simulation flow(example("cavity", {"domain.resolution=256", "flow.reynolds=" + reynolds}));
    flow.advance(reynolds == "10000" ? 40000 : 4000);
    for (const float component : flow.fields().velocity) ASSERT_LT(std::abs(component), 1.1) << reynolds;
  }
}

// Schäfer and Turek's cylinders, on half the cells of the cases. These quantities already meet the full grid's
// tolerance.

TEST(Cylinder, HasThePublishedDragAtRe20) {
  const RunRecord record = run_until(Status::converged, example("cylinder", {"domain.resolution=20"}));
  EXPECT_NEAR(record.bodies.at(0).coefficients.value_or(Vec3{})[0] / 5.5795, 1, 0.01);
}

TEST(Cylinder, ShedsAtThePublishedFrequencyAtRe100) {
  const RunRecord record = run_until(Status::finished, example("cylinder_shedding", {"domain.resolution=20"}));
  EXPECT_NEAR(record.bodies.at(0).strouhal.value_or(0) / 0.30184, 1, 0.01);
}

TEST(SphereArray, HasThePermeabilityOfSanganiAndAcrivos) {
  const RunRecord record = run_until(Status::converged, example("sphere_array", {"domain.resolution=32"}));
  EXPECT_NEAR(record.permeability.value_or(0) * 6 * std::numbers::pi * 0.25 * 2.8420, 1, 0.01);
}

TEST(Accuracy, APressureDifferenceDrivesPoiseuilleFlowThroughAShortSlit) {
  for (const char* domain : {"{size: [1, 1], resolution: 16}", "{size: [1, 1, 0.25], resolution: 16, periodic: [z]}"}) {
    const RunRecord record = run_until(Status::finished, parse_case(R"(
flow: {viscosity: 1, length: 1}
boundaries: {xmin: {pressure: 0.08}, xmax: {pressure: 0}}
run: {until: 2}
compute: {threads: 1}
output: {fields: {what: []}})",
                                                                    {std::string("domain=") + domain}));
    // The mean of the parabola over 16 cell centres is 1 + 1 / 512 times its integral.
    EXPECT_NEAR(12 * record.permeability.value(), 1 + 1.0 / 512, 1e-3) << domain;
  }
}

/// The steady flow through a duct as long as it is wide, at a peak speed near 1.
RunRecord short_duct(double reynolds, double drop, const Settings& settings) {
  const std::string text = fmt::format(R"(
flow: {{reynolds: {}, length: 1, velocity: 1}}
boundaries: {{xmin: {{pressure: {}}}, xmax: {{pressure: 0}}}}
run: {{until: {}}}
compute: {{threads: 1}}
output: {{fields: {{what: []}}}})",
                                       reynolds, drop / reynolds, reynolds);
  return run_until(Status::finished, parse_case(text, settings));
}

// Half the default speed leaves a quarter of the 0.5% that compressibility takes.
TEST(DuctEnds, PassPoiseuilleFlowAtRe100) {
  for (const std::string collision : {"trt", "regularized"}) {
    const Settings settings{"domain={size: [1, 1], resolution: 32}", "numerics.collision=" + collision,
                            "numerics.lattice_velocity=0.025"};
    EXPECT_NEAR(12 * short_duct(100, 8, settings).permeability.value(), 1, 0.005) << collision;
  }
}

TEST(DuctEnds, KeepTheProfileSymmetricAtRe500) {
  EXPECT_NEAR(12 * short_duct(500, 8, {"domain={size: [1, 1], resolution: 24}"}).permeability.value(), 1, 0.015);
}

TEST(DuctEnds, PassDevelopedFlowThroughASquareDuctAndAPipe) {
  const std::string pipe = "bodies={pipe: {implicit: 'sqrt(y^2 + z^2) - 0.5', invert: true}}";
  const double pipe_area = std::numbers::pi / 4;
  for (const std::string collision : {"numerics.collision=trt", "numerics.collision=regularized"}) {
    const RunRecord square = short_duct(50, 13.6, {"domain={size: [1, 1, 1], resolution: 16}", collision});
    EXPECT_NEAR(square.permeability.value() / 0.035144, 1, 0.01) << collision;
    const RunRecord round = short_duct(
        50, 16, {"domain={origin: [0, -0.625, -0.625], size: [1, 1.25, 1.25], resolution: 16}", pipe, collision});
    EXPECT_NEAR(round.permeability.value() * 32 * 1.25 * 1.25 / pipe_area, 1, 0.01) << collision;
    EXPECT_NEAR(round.bodies.at(0).force[0] / (16.0 / 50 * pipe_area), 1, 0.03) << collision;
  }
}

TEST(DuctEnds, HoldTheirPressureInAWake) {
  const Settings settings{"domain={size: [2, 1], resolution: 48}", "run.until=40",
                          "bodies={post: {circle: {center: [0.5, 0.48], radius: 0.15}}}",
                          "output.probes={exit: [1.97, 0.5]}"};
  EXPECT_NEAR(short_duct(750, 200, settings).probes.at(0).value.pressure, 0, 0.1);  // the drop is 0.27
}

TEST(DuctEnds, LeaveACreepingFlowIndependentOfTau) {
  const auto permeability_at = [](const std::string& tau) {
    const Settings settings{"domain={size: [1, 1], resolution: 16}",
                            "flow={viscosity: 1, length: 1}",
                            "run.until=1",
                            "boundaries.xmin.pressure=0.001",
                            "compute.precision=fp64",
                            "numerics.tau=" + tau,
                            "bodies={step: {box: {min: [0.125, -1], max: [0.5, 0.5]}}}"};
    return short_duct(1, 1, settings).permeability.value();
  };
  EXPECT_NEAR(permeability_at("0.6") / permeability_at("1"), 1, 1e-5);
}

TEST(Accuracy, APressureFaceKeepsItsPressureWhereFluidIsDrawnIn) {
  const RunRecord record = run_until(Status::finished, parse_case(R"yaml(
flow: {viscosity: 0.02, length: 1, velocity: 1}
domain: {size: [3, 1], resolution: 24}
boundaries: {xmin: {pressure: 0}, xmax: {velocity: ["4*y*(1-y)", 0], factor: "min(t/3, 1)"}}
run: {until: 30}
compute: {threads: 1}
output: {probes: {entrance: [0.05, 0.5]}, fields: {what: []}})yaml"));
  EXPECT_NEAR(record.probes.at(0).value.pressure, 0, 0.05);  // the dynamic pressure there is 0.5
}

}  // namespace
}  // namespace lbm
