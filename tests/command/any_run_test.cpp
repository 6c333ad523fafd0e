#include <fmt/core.h>

#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"

namespace lbm::test {
namespace {

TEST(AnyRun, DivergenceIsCaughtEvenWithoutARowOfHistory) {
  const Job job(kSmallCavity);
  for (const char* until : {"run.until=100000 steps", "run.until=2000 steps"}) {
    const Exit exit =
        job.run(with({"flow.reynolds=1e5", "numerics.collision=bgk", "output.every=1000000 steps", until}) +
                Arguments{"--overwrite"});
    ASSERT_THAT(exit, Exits(3));
    EXPECT_LT(exit.err.find("warning"), exit.err.find("diverged by step"));
    EXPECT_THAT(exit.err, AllOf(HasSubstr("diverged by step"), HasSubstr("cell is ("), HasSubstr("domain.resolution")));
    EXPECT_THAT(exit.out, Not(HasSubstr("MLUPS")));
    EXPECT_EQ(job.summary()["status"], "diverged");
    EXPECT_LT(job.summary()["steps"], 5000);
    EXPECT_FALSE(job.summary().contains("mlups"));
  }
}

TEST(AnyRun, BadInputNamesItsKey) {
  const Job job(kSmallCavity);
  const std::map<std::string, std::string> faults{{"numerics.lattice_velocity=1", "lattice_velocity"},
                                                  {"flow.reynold=100", "reynolds"},
                                                  {"boundaries.ymax.velocity=[100, 0]", "flow.velocity"},
                                                  {"boundaries.ymax.velocity=[0, -1]", "ymax"},
                                                  {"boundaries.xmin={velocity: [1, 0]}", "pressure"},
                                                  {"domain.periodic=[y]", "periodic"},
                                                  {"initial.velocity=[\"sqrt(x - 0.5)\", 0]", "initial.velocity"}};
  for (const auto& [fault, named] : faults) {
    const Exit exit = job.run({"--set", fault});
    EXPECT_THAT(exit, Exits(2)) << fault;
    EXPECT_THAT(exit.err, HasSubstr(named));
  }
  EXPECT_FALSE(std::filesystem::exists(job.out()));
}

TEST(AnyRun, CreepingFlowCapsTauAndSaysWhy) {
  const Job job(kSmallCavity);
  const Exit exit = job.run(with({"flow.reynolds=0.01", "domain.resolution=64"}));
  EXPECT_THAT(exit.out, HasSubstr("max_tau"));
  EXPECT_NEAR(job.summary()["tau"], 1, 1e-9);
}

class LidOnEachFace : public testing::TestWithParam<int> {};

/// The lid moves along the next axis. Each probe sits at the same place relative to its lid.
TEST_P(LidOnEachFace, KeepsMassAndGivesTheRotatedFlow) {
  const int dimensions = GetParam();
  const auto list = [&](const std::array<double, 3>& v) {
    return dimensions == 2 ? fmt::format("[{}, {}]", v[0], v[1]) : fmt::format("[{}, {}, {}]", v[0], v[1], v[2]);
  };
  const Job job(kSmallCavity);
  std::vector<std::array<double, 2>> seen;
  for (int face = 0; face < 2 * dimensions; ++face) {
    const int normal = face / 2;
    const int along = (normal + 1) % dimensions;
    const double outward = face % 2 == 0 ? -1 : 1;
    std::array<double, 3> lid{};
    std::array<double, 3> probe{0.4, 0.4, 0.4};
    lid[along] = 1;
    probe[along] = 0.7;
    probe[normal] = 0.5 + 0.25 * outward;
    const nlohmann::json summary = job.finish(
        {"run.until=40", "domain.size=" + list({1, 1, 1}),
         dimensions == 2 ? "domain.resolution=32" : "domain.resolution=14",
         fmt::format("boundaries={{{}{}: {{velocity: {}}}}}", "xyz"[normal], outward < 0 ? "min" : "max", list(lid)),
         "output.probes.p=" + list(probe)});
    EXPECT_NEAR(summary["mass_drift"], 0, 1e-6);
    const std::vector<double> velocity = summary["probes"]["p"]["velocity"];
    seen.push_back({velocity[along], outward * velocity[normal]});
    EXPECT_THAT(seen.back(), testing::Pointwise(testing::DoubleNear(2e-5), seen.front())) << face;
  }
  EXPECT_GT(std::abs(seen.front()[1]), 0.01);
}

INSTANTIATE_TEST_SUITE_P(Dimensions, LidOnEachFace, testing::Values(2, 3));

TEST(AnyRun, OddGridsKeepTheirSize) {
  const Job job("flow: {viscosity: 0.5, length: 1, velocity: 1}\ndomain: {resolution: 1}\nrun: {until: 5 steps}\n");
  for (const std::vector<int>& cells : {std::vector{250, 37, 3}, {33, 31}, {5, 3, 2}, {16, 70000}}) {
    const bool flat = cells.size() == 2;
    const nlohmann::json summary = job.finish(
        {"domain.size=" + nlohmann::json(cells).dump(), flat ? "domain.periodic=[x, y]" : "domain.periodic=[x, y, z]",
         fmt::format("initial.velocity=[0.5, \"0.1*sin(2*pi*x/{})\"{}]", cells[0], flat ? "" : ", 0")});
    EXPECT_EQ(summary["cells"], nlohmann::json(cells));
    EXPECT_EQ(job.field(5, "pressure").size(), std::accumulate(cells.begin(), cells.end(), 1U, std::multiplies()));
  }
}

TEST(AnyRun, EachFrameIsOfItsOwnStepAndWritingAltersNothing) {
  const Job many(kSmallCavity);
  const Job one(kSmallCavity);
  const nlohmann::json with_frames = many.finish({"run.until=101 steps", "output.fields.every=1 steps"});
  EXPECT_EQ(many.files("frames").size(), 102U);
  EXPECT_THAT(many.field(0, "velocity"), testing::Each(0));
  for (const int step : {1, 2, 101}) {
    one.finish({fmt::format("run.until={} steps", step)});
    EXPECT_TRUE(many.field(step, "velocity") == one.field(step, "velocity")) << step;
    EXPECT_FALSE(many.field(step, "velocity") == many.field(step - 1, "velocity")) << step;
  }
  EXPECT_EQ(with_frames["checksum"], one.summary()["checksum"]);
}

TEST(AnyRun, AGridBeyondMemoryIsRefusedWithWhatWouldFit) {
  const Job job = Job::example("cases/cavity3d.yaml");
  for (const char* resolution : {"domain.resolution=4096", "domain.resolution=3000000"}) {
    const Exit exit = job.run({"--set", resolution});
    EXPECT_THAT(exit, Exits(1));
    EXPECT_THAT(exit.err, AllOf(HasSubstr("need"), HasSubstr("free"), HasSubstr("largest")));
  }
}

constexpr const char* kSlowSlit = R"yaml(
flow: {viscosity: 0.1, length: 1, velocity: 1, acceleration: [0.8, 0]}
domain: {size: [0.125, 1], resolution: 32, periodic: [x]}
numerics: {tau: 1}
run: {until: 15}
output: {probes: {middle: [0.06, 0.5]}}
)yaml";

TEST(AnyRun, SinglePrecisionResolvesAVerySlowFlow) {
  const Job job(kSlowSlit);
  // dx / dt is 19.2, so the peak speed of 1.92e-4 is 1e-5 in lattice units.
  const auto peak = [&](const char* precision) -> double {
    return job.finish(
        {"flow.acceleration=[1.536e-4, 0]", "flow.velocity=1.92e-4", precision})["probes"]["middle"]["velocity"][0];
  };
  const double exact = peak("compute.precision=fp64");
  EXPECT_NEAR(exact, 1.92e-4, 0.002 * 1.92e-4);
  EXPECT_NEAR(peak("compute.precision=fp32"), exact, 0.001 * exact);
}

TEST(AnyRun, HalfPrecisionIsRefusedWhereItWouldStall) {
  const Arguments half{"--set", "compute.precision=fp16"};
  EXPECT_THAT(Job(kSlowSlit).run(half), Exits(2));
  EXPECT_THAT(Job(kSlowSlit).run(half + with({"flow.acceleration=null", "domain.periodic=[]",
                                              "boundaries={xmin: {pressure: 0.1}, xmax: {pressure: 0}}"})),
              Exits(2));
  EXPECT_THAT(Job(kSmallCavity).run(half + with({"run.converged=1e-2"})), Exits(2));
  const Exit allowed = Job(kSmallCavity).run(half);
  EXPECT_THAT(allowed, Exits(0));
  EXPECT_THAT(allowed.err, HasSubstr("slow viscous change"));
}

TEST(AnyRun, ATinyRunIsMarkedAsNoBenchmark) {
  const nlohmann::json summary = Job::example("cases/box.yaml").finish({"domain.resolution=16", "run.until=10 steps"});
  EXPECT_EQ(summary["too_short"], true);
  EXPECT_EQ(summary["cache_resident"], true);
}

TEST(AnyRun, ConvergenceWaitsForALateLidAndAcceptsRest) {
  const Job job(kSmallCavity);
  const auto time_of = [&](const Arguments& overrides) -> double {
    const nlohmann::json summary = job.finish(
        Arguments{"domain.resolution=16", "flow.reynolds=10", "run={until: 200, converged: 1e-3}"} + overrides);
    EXPECT_EQ(summary["status"], "converged");
    return summary["time"];
  };
  EXPECT_LT(time_of({}), 10);
  EXPECT_LT(time_of({"output.every=1000"}), 100);
  EXPECT_GT(time_of({"boundaries.ymax.factor=max(0, min(t - 30, 1))"}), 32);
  EXPECT_LT(time_of({"boundaries=null"}), 10);
  EXPECT_LT(
      time_of({"boundaries=null", "initial.velocity=[\"sin(pi*x)^2*sin(2*pi*y)\", \"-sin(2*pi*x)*sin(pi*y)^2\"]"}), 20);
  EXPECT_LT(job.csv("history.csv").at("max_speed").back(), 1e-4);
}

}  // namespace
}  // namespace lbm::test
