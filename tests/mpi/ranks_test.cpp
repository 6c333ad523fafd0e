#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"
#include "cuda/runtime.hpp"

namespace lbm::test {
namespace {

constexpr const char* kWave = R"yaml(
flow: {reynolds: 20, length: 10, velocity: 1}
domain: {size: [37, 6, 41], resolution: 10, periodic: [x, y, z]}
initial: {velocity: ["0.5 + 0.3*sin(y + z)", "0.3*sin(z + x/3)", "0.4 + 0.3*sin(x + y)"]}
run: {until: 29 steps}
output: {fields: {what: []}}
)yaml";

/// 101 planes, with the sphere across the cuts of two and of three ranks.
constexpr const char* kSphere = R"yaml(
flow: {reynolds: 20, length: 10, velocity: 1}
domain: {size: [48, 44, 101], resolution: 10}
boundaries: {zmin: {velocity: [0, 0, 1], factor: "min(t, 1)"}, zmax: {pressure: 0, sponge: 9}, xmin: slip, xmax: slip}
bodies: {ball: {sphere: {center: [23.3, 22.1, 50.2], radius: 18.4}}}
initial: {velocity: [0, 0, 0.5]}
run: {until: 31 steps}
output:
  every: 10 steps
  average_from: 10 steps
  probes: {on_the_cut: [3.2, 4.1, 51]}
  lines: {along: {from: [2, 3, 0], to: [2, 3, 101], points: 23}}
  fields: {every: 20 steps, what: [velocity, pressure, vorticity]}
)yaml";

Arguments mpirun(int ranks) {
  return {"mpirun",
          "--allow-run-as-root",
          "--oversubscribe",
          "--bind-to",
          "none",
          "--timeout",
          "300",
          "--mca",
          "mpi_yield_when_idle",
          "1",
          "-n",
          std::to_string(ranks)};
}

/// A launcher that runs some shell commands first, on one rank.
Arguments after_commands_on(int rank, const std::string& commands) {
  return {"sh", "-c", fmt::format(R"(if [ "$OMPI_COMM_WORLD_RANK" = {} ]; then {}; fi; exec "$@")", rank, commands),
          "sh"};
}

Exit run_by(const Arguments& launcher, const Job& job, const Arguments& extra = {}) {
  return LbmProcess(job.arguments(with({"compute.device=cpu"}) + extra), {}, launcher).wait();
}

nlohmann::json finish_on(int ranks, const Job& job, const Arguments& overrides = {}) {
  EXPECT_THAT(run_by(ranks == 1 ? Arguments{} : mpirun(ranks), job, with(overrides) + Arguments{"--overwrite"}),
              Exits(0));
  EXPECT_EQ(job.summary()["ranks"], ranks);
  return job.summary();
}

void expect_equal_checksums(const char* yaml, const Arguments& overrides, const std::vector<int>& rank_counts) {
  const Job job(yaml);
  const nlohmann::json expected = finish_on(1, job, overrides)["checksum"];
  for (const int ranks : rank_counts)
    EXPECT_EQ(finish_on(ranks, job, overrides)["checksum"], expected) << ranks << " ranks";
}

void expect_equal_results(const Job& job, const Job& expected, std::int64_t last_step) {
  for (const char* key : {"checksum", "bodies", "probes", "mass_drift"}) {
    EXPECT_EQ(job.summary().at(key), expected.summary().at(key)) << key;
  }
  Csv history = job.csv("history.csv"), expected_history = expected.csv("history.csv");
  history.erase("mlups");
  expected_history.erase("mlups");
  EXPECT_EQ(history, expected_history);
  EXPECT_EQ(job.files("lines"), expected.files("lines"));
  EXPECT_EQ(job.files("frames").size(), expected.files("frames").size());
  for (const char* name : {"velocity", "pressure", "vorticity", "mean_velocity"}) {
    EXPECT_TRUE(job.field(last_step, name) == expected.field(last_step, name)) << name;
  }
}

void expect_one_message(const Exit& exit, int status, const std::string& text) {
  EXPECT_THAT(exit, Exits(status));
  EXPECT_THAT(exit.err, HasSubstr(text));
  EXPECT_EQ(exit.err.find(text), exit.err.rfind(text)) << exit.err;
}

class Ranks : public testing::Test {
 protected:
  void SetUp() override {
    if (!LBM_HAS_MPI) GTEST_SKIP() << "this build has no MPI";
  }
};

TEST_F(Ranks, GiveEqualChecksumsInAPeriodicBox) { expect_equal_checksums(kWave, {"compute.fused_steps=3"}, {2, 3, 4}); }

TEST_F(Ranks, GiveEqualChecksumsBetweenWalls) {
  expect_equal_checksums(
      kWave, {"domain.periodic=[x]", "boundaries.zmax={velocity: [1, 0, 0]}", "boundaries.zmin=slip"}, {2, 3, 4});
}

TEST_F(Ranks, GiveEqualChecksumsInTwoDimensions) {
  expect_equal_checksums(kSmallCavity, {}, {2, 3, 4});
  expect_equal_checksums(
      kSmallCavity, {"boundaries=null", "domain.periodic=[x, y]", "initial.velocity=[sin(9*y), sin(7*x)]"}, {2, 3});
}

TEST_F(Ranks, GiveEqualChecksumsWithSlabsThinnerThanAPass) {
  const Arguments deep{"compute.fused_steps=4", "numerics.lattice=D3Q27", "compute.layout=aos",
                       "compute.precision=fp64"};
  expect_equal_checksums(kWave, deep + Arguments{"domain.size=[37, 6, 5]"}, {2, 4});
  expect_equal_checksums(kWave, deep + Arguments{"domain.size=[37, 6, 3]", "domain.periodic=[]"}, {3});
}

TEST_F(Ranks, GiveEqualChecksumsWhenMemoryIsShort) {
  const Job job(kWave);
  const Arguments tall{"domain.size=[32, 6, 301]", "compute.fused_steps=3", "compute.layout=aosoa"};
  const nlohmann::json expected = finish_on(1, job, tall)["checksum"];
  for (const auto& [ranks, memory] : {std::pair{2, "3MB"}, {3, "2MB"}}) {
    const nlohmann::json lean = finish_on(ranks, job, tall + Arguments{std::string("compute.memory=") + memory});
    EXPECT_LT(lean["bytes_per_cell"], 110);
    EXPECT_EQ(lean["checksum"], expected);
  }
}

TEST_F(Ranks, GiveEqualResultsForASphereAcrossTheCut) {
  const Job expected(kSphere), job(kSphere);
  EXPECT_GT(finish_on(1, expected)["bodies"]["ball"]["force"][2], 0);
  for (const auto& [ranks, threads] : {std::pair{1, 7}, {2, 1}, {2, 7}, {3, 1}, {3, 7}}) {
    SCOPED_TRACE(fmt::format("{} ranks of {} threads", ranks, threads));
    finish_on(ranks, job, {fmt::format("compute.threads={}", threads)});
    expect_equal_results(job, expected, 31);
  }
}

TEST_F(Ranks, ReadTheLeadersMeshesAndImages) {
  for (const auto& [file, overrides] : {std::pair{"cases/porous.yaml", Arguments{"run.converged=null"}},
                                        {"cases/sphere.yaml", Arguments{"domain.resolution=4", "flow.reynolds=5"}}}) {
    const Job job = Job::example(file);
    const Arguments brief = overrides + Arguments{"run.until=7 steps"};
    const nlohmann::json expected = finish_on(1, job, brief), split = finish_on(2, job, brief);
    EXPECT_EQ(split["checksum"], expected["checksum"]) << file;
    EXPECT_EQ(split["bodies"], expected["bodies"]) << file;
  }
}

TEST_F(Ranks, ShareOneGpu) {
  if (cuda::find_gpus().gpus.empty()) GTEST_SKIP() << "no GPU: " << cuda::find_gpus().why_none;
  const Arguments on_gpu{"compute.device=gpu:0", "compute.fused_steps=3"};
  const Job expected(kSphere), job(kSphere);
  finish_on(1, expected, on_gpu);
  finish_on(2, job, on_gpu);
  expect_equal_results(job, expected, 31);
  expect_equal_checksums(kWave, on_gpu, {2});
}

TEST_F(Ranks, ResumeEachOthersCheckpoints) {
  const Job expected(kSmallChannel), job(kSmallChannel);
  finish_on(1, expected);
  finish_on(3, job, {"run.until=300 steps"});
  EXPECT_THAT(run_by({}, job, with({"run.until=600 steps"}) + Arguments{"--resume"}), Exits(0));
  EXPECT_THAT(run_by(mpirun(2), job, {"--resume"}), Exits(0));
  EXPECT_EQ(job.summary()["resumed_from_step"], 600);
  expect_equal_results(job, expected, 1000);
}

/// A stopped job must go on to the checksum of an unbroken one.
void expect_resumable(const Job& job, const Exit& stopped, const std::string& cause) {
  expect_one_message(stopped, 4, "Stopped by " + cause);
  const std::int64_t steps = job.summary()["steps"];
  const Arguments longer{fmt::format("run.until={} steps", steps + 10)};
  EXPECT_THAT(run_by({}, job, with(longer) + Arguments{"--resume"}), Exits(0));
  EXPECT_EQ(job.summary()["resumed_from_step"], steps);
  EXPECT_EQ(job.summary()["checksum"], finish_on(1, Job(kSmallCavity), longer)["checksum"]);
}

TEST_F(Ranks, SaveAndLeaveAtTheWallTime) {
  const Job job(kSmallCavity);
  expect_resumable(job, run_by(mpirun(2), job, with({"run.until=1e9", "run.wall_time=1s"})), "run.wall_time");
}

TEST_F(Ranks, SaveAndLeaveOnSigusr1) {
  const Job job(kSmallCavity);
  LbmProcess process(job.arguments(with({"compute.device=cpu", "run.until=1e9"})), {}, mpirun(2));
  for (int tries = 0; tries < 6000 && !std::filesystem::exists(job.out("resume.h5")); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  process.send(SIGUSR1);
  expect_resumable(job, process.wait(), "SIGUSR1");
}

TEST_F(Ranks, ReportBadInputOnce) {
  const Job job(kWave);
  expect_one_message(run_by(mpirun(3), job, with({"flow.reynold=5"})), 2, "error: ");
  expect_one_message(run_by(mpirun(4), job, with({"domain.size=[8, 8, 3]"})), 2, "4 ranks cannot share 3 planes");
  EXPECT_FALSE(std::filesystem::exists(job.out("summary.json")));
}

TEST_F(Ranks, ReportDivergenceOnce) {
  const Arguments unstable{"flow.reynolds=1e5", "numerics.collision=bgk", "run.until=100"};
  expect_one_message(run_by(mpirun(2), Job(kSmallCavity), with(unstable)), 3, "diverged");
}

TEST_F(Ranks, ReportAMissingGpuOnce) {
  if (cuda::find_gpus().gpus.size() > 7) GTEST_SKIP() << "this machine has gpu:7";
  expect_one_message(run_by(mpirun(2), Job(kWave), with({"compute.device=gpu:7"})), 1, "error: ");
}

TEST_F(Ranks, AllEndWhenOneFails) {
  const Job job(kWave);
  expect_one_message(run_by(mpirun(3) + after_commands_on(2, "export LBM_INSTRUCTION_SET=none"), job), 1,
                     "error: rank 2: LBM_INSTRUCTION_SET");
  expect_one_message(run_by(mpirun(3) + after_commands_on(1, "export LBM_TILE=wide"), job), 2, "error: LBM_TILE");
}

TEST_F(Ranks, AllEndWhenTheDiskIsFull) {
  // Open MPI's shared memory is a file too, of 4 MB; the checkpoint takes 16 MB.
  const Exit exit =
      run_by(mpirun(2) + after_commands_on(0, "ulimit -f 20000"), Job(kSphere), with({"run.until=1 steps"}));
  expect_one_message(exit, 1, "error: ");
  EXPECT_THAT(exit.err, HasSubstr("checkpoints"));
}

TEST_F(Ranks, NoneHoldsTheWholeGrid) {
  const Job job(kSphere);
  const Arguments large{"domain.size=[96, 96, 640]", "initial.velocity=[0, 0, 0.1*sin(x + y + z)]",
                        "run.until=1 steps",         "run.checkpoint=1h",
                        "output.average_from=null",  "output.fields.every=null"};
  const Exit exit = run_by(mpirun(6), job, with(large));
  EXPECT_THAT(exit, Exits(0));
  EXPECT_LT(exit.peak_bytes, 96 * 96 * 640 * 19 * 4);  // one copy of the populations; a rank has two of a sixth
}

TEST_F(Ranks, AreNotStartedWithoutMpirun) {
  const Job job(kWave);
  const Arguments broken_mpi{"env", "OMPI_MCA_pml=absent"};
  EXPECT_THAT(run_by(mpirun(2) + broken_mpi, job), Not(Exits(0)));
  const Exit alone = run_by(broken_mpi, job);
  EXPECT_THAT(alone, Exits(0));
  EXPECT_THAT(alone.err, Not(HasSubstr("MPI")));
}

}  // namespace
}  // namespace lbm::test
