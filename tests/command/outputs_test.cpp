#include <fmt/core.h>

#include <numbers>

#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"
#include "output/frame.hpp"

namespace lbm::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

/// The Arnold-Beltrami-Childress flow, whose vorticity equals its velocity.
constexpr const char* kBeltrami = R"yaml(
flow: {reynolds: 100, length: "2*pi", velocity: 3}
domain: {size: ["2*pi", "2*pi", "2*pi"], resolution: 24, periodic: [x, y, z]}
initial: {velocity: ["sin(z) + cos(y)", "sin(x) + cos(z)", "sin(y) + cos(x)"], pressure: "0.1*sin(x + z)"}
run: {until: 1 steps}
output: {fields: {every: 1 steps, what: [velocity, pressure, vorticity, q_criterion]}}
)yaml";

TEST(Frames, VorticityWrapsAroundPeriodicAxesAndAcrossSlabs) {
  const Job job(kBeltrami);
  for (const char* memory : {"compute.memory=null", "compute.memory=3MB"}) {
    job.finish({memory, "compute.device=cpu"});
    std::vector<float> expected = job.field(0, "velocity");
    const double dx = 2 * std::numbers::pi / 24;
    for (float& value : expected) value *= static_cast<float>(std::sin(dx) / dx);
    EXPECT_THAT(job.field(0, "vorticity"), Pointwise(FloatNear(2e-5F), expected));
  }
}

TEST(Frames, GradientsOfAQuadraticAreExactBesideWallsAndBodies) {
  const Job job(kSmallCavity);
  job.finish({"boundaries=null", "bodies.block.box={min: [0.25, 0.25], max: [0.5, 0.75]}",
              "initial.velocity=[\"-y^2/2\", \"x^2/2\"]", "run.until=1 steps",
              "output.fields={every: 1 steps, what: [vorticity, q_criterion]}"});
  const std::vector<float> vorticity = job.field(0, "vorticity");
  const std::vector<float> q = job.field(0, "q_criterion");
  const std::vector<float> solid = job.field(0, "flags");
  for (std::size_t cell = 0; cell < solid.size(); ++cell) {
    const std::size_t row = cell / 32;
    const double x = (static_cast<double>(cell % 32) + 0.5) / 32;
    const double y = (static_cast<double>(row) + 0.5) / 32;
    ASSERT_NEAR(vorticity[3 * cell + 2], solid[cell] == 0 ? x + y : 0, 1e-4) << cell;
    ASSERT_NEAR(q[cell], solid[cell] == 0 ? x * y : 0, 1e-4) << cell;
  }
}

TEST(Frames, ARegionOrASliceIsThatPartOfTheWhole) {
  const Job whole(kBeltrami);
  const Job part(kBeltrami);
  whole.finish();
  for (const char* region : {"{min: [1, 2, 0], max: [3, 5, 2]}", "{min: [0, 0, 0.1], max: [6, 6, 0.1]}",
                             "{min: [4, 1, 1], max: [4, 6, 6.2]}"}) {
    part.finish({std::string("output.fields.region=") + region});
    const FrameHeader header = FrameReader(part.frame(1)).header();
    const Grid inner{3, header.cells};
    for (const char* name : {"pressure", "q_criterion"}) {
      const std::vector<float> all = whole.field(1, name);
      std::vector<float> expected;
      for (std::int64_t number = 0; number < inner.cell_count(); ++number) {
        CellIndex cell = inner.index_of(number);
        for (int a = 0; a < 3; ++a) cell[a] += static_cast<std::int64_t>(header.first_centre[a] / header.spacing);
        expected.push_back(all[Grid{3, {24, 24, 24}}.number_of(cell)]);
      }
      EXPECT_LT(expected.size(), all.size() / 8);
      EXPECT_TRUE(part.field(1, name) == expected) << region << name;
    }
  }
}

TEST(Means, OfFieldsProbesAndLinesAreThoseOfTheRows) {
  const Job job(kSmallChannel);
  // Both are at the centre of cell (24, 10).
  const nlohmann::json summary = job.finish({"run.until=1010 steps", "output.probes.wake=[3.0625, 1.3125]",
                                             "output.lines.across={from: [3.0625, 1.3125], to: [5, 2], points: 3}"});
  const Csv history = job.csv("history.csv");
  const std::vector<double> rows(history.at("wake.ux").begin() + 5, history.at("wake.ux").end() - 1);  // 200 to 1000
  ASSERT_EQ(rows.size(), 21U);
  const double mean = std::accumulate(rows.begin(), rows.end(), 0.0) / 21;
  const double rms = std::sqrt(std::inner_product(rows.begin(), rows.end(), rows.begin(), 0.0) / 21 - mean * mean);
  ASSERT_GT(rms, 0.01);

  constexpr std::size_t kCell = 24 + 48 * 10;
  EXPECT_NEAR(summary["probes"]["wake"]["velocity_mean"][0], mean, 1e-12);
  EXPECT_NEAR(summary["probes"]["wake"]["velocity_rms"][0], rms, 1e-10);
  EXPECT_NEAR(job.csv("lines/across.csv").at("ux_mean")[0], mean, 1e-12);
  EXPECT_NEAR(job.csv("lines/across.csv").at("ux_rms")[0], rms, 1e-10);
  EXPECT_NEAR(job.field(1010, "mean_velocity")[3 * kCell], mean, 1e-5);
  EXPECT_NEAR(job.field(1010, "rms_velocity")[3 * kCell], rms, 1e-5);
}

TEST(Lines, AreComparedAtTheReferencesOwnPoints) {
  const Job job(kSmallCavity);
  job.folder().write("couette.csv", "y,ux\n0,0\n0.3,0.3\n0.77,0.8\n1,1\n");
  const nlohmann::json line =
      job.finish({"domain.periodic=[x]", "initial.velocity=[y, 0]",
                  "output.lines.u={from: [0, 1], to: [0, 0], compare: " + (job.folder() / "couette.csv").string() +
                      "}"})["lines"]["u"];
  EXPECT_NEAR(line["max_error"], 0.03, 2e-4);
  EXPECT_NEAR(line["rms_error"], 0.015, 2e-4);
}

TEST(InitialFrom, CopiesAnEqualGridAndInterpolatesAnyOther) {
  const Job source(kBeltrami);
  const Job target(kBeltrami);
  const Job exact(kBeltrami);
  source.finish();
  for (const auto& [resolution, error] : std::map<int, float>{{24, 2e-6F}, {37, 0.02F}, {10, 0.02F}}) {
    const std::string grid = fmt::format("domain.resolution={}", resolution);
    target.finish({grid, "initial={from: " + source.frame(0).string() + "}"});
    exact.finish({grid});
    EXPECT_THAT(target.field(0, "velocity"), Pointwise(FloatNear(error), exact.field(0, "velocity")));
    EXPECT_THAT(target.field(0, "pressure"),
                Pointwise(FloatNear(std::max(error / 10, 2e-5F)), exact.field(0, "pressure")));
  }
  const Exit uncovered = target.run(
      {"--overwrite", "--set", "domain.origin=[0, 1, 0]", "--set", "initial={from: " + source.frame(0).string() + "}"});
  EXPECT_THAT(uncovered, Exits(2));
  EXPECT_THAT(uncovered.err, HasSubstr("covers"));
}

TEST(InitialFrom, TakesNoPressureFromSolidCells) {
  const Job source(kSmallChannel);
  const Job target(kSmallChannel);
  source.finish({"initial.pressure=2", "run.until=1 steps"});
  target.finish({"initial={from: " + source.frame(0).string() + "}", "domain.resolution=13", "run.until=1 steps"});
  const std::vector<float> pressure = target.field(0, "pressure");
  const std::vector<float> solid = target.field(0, "flags");
  for (std::size_t cell = 0; cell < solid.size(); ++cell)
    ASSERT_NEAR(pressure[cell], solid[cell] == 0 ? 2 : 0, 1e-4) << cell;
}

TEST(InitialFormulas, MayBeSingularInsideABody) {
  const Job job(kSmallChannel);
  EXPECT_EQ(
      job.finish({"initial.velocity=[\"sqrt((x - 2)^2 + (y - 1.4)^2 - 0.2)/5\", 0]", "run.until=10 steps"})["steps"],
      10);
}

}  // namespace
}  // namespace lbm::test
