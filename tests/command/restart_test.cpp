#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"

namespace lbm::test {
namespace {

using namespace std::chrono_literals;

const Arguments kResume{"--resume"};
const Arguments kEndless = with({"run.until=1e9 steps", "output.fields.every=null", "output.every=1000 steps"});

std::vector<std::string> names_in(const Job& job, const std::string& subfolder) {
  std::vector<std::string> names;
  for (const auto& file : job.files(subfolder)) {
    if (!file.first.ends_with("partial")) names.push_back(file.first);
  }
  return names;
}

/// All that must not tell a resumed run from an unbroken one.
void expect_same_results(const Job& resumed, const Job& unbroken) {
  for (const char* key : {"status", "steps", "checksum", "mass_drift", "probes", "bodies", "remaining_change"}) {
    EXPECT_EQ(resumed.summary()[key], unbroken.summary()[key]) << key;
  }
  const Csv history = resumed.csv("history.csv");
  for (const auto& [name, values] : unbroken.csv("history.csv")) {
    if (name == "mlups") continue;
    EXPECT_THAT(history.at(name), testing::Pointwise(testing::NanSensitiveDoubleEq(), values)) << name;
  }
  EXPECT_TRUE(resumed.files("lines") == unbroken.files("lines"));
  for (const std::string& name : names_in(unbroken, "frames")) {
    const std::int64_t step = std::stoll(name.substr(5));
    EXPECT_TRUE(resumed.field(step, "velocity") == unbroken.field(step, "velocity")) << name;
    EXPECT_THAT(contents_of(resumed.out("run.xmf2")), HasSubstr(name));
  }
  if (!unbroken.summary().contains("average_from")) return;
  for (const char* name : {"mean_velocity", "rms_pressure"}) {
    EXPECT_TRUE(resumed.field(resumed.summary()["steps"], name) == unbroken.field(unbroken.summary()["steps"], name));
  }
}

void wait_for(const std::filesystem::path& file) {
  for (int i = 0; i < 30000 && !std::filesystem::exists(file); ++i) std::this_thread::sleep_for(2ms);
}

class Resuming : public testing::Test {
 protected:
  std::filesystem::path checkpoint(int step) const { return job.out(fmt::format("checkpoints/step_{:010}.h5", step)); }

  void expect_as_unbroken(const Arguments& overrides = {}) const {
    const Job unbroken(kSmallChannel);
    unbroken.finish(overrides);
    expect_same_results(job, unbroken);
  }

  const Job job{kSmallChannel};
};

TEST_F(Resuming, InAnotherLayoutEqualsTheUnbrokenRun) {
  job.finish({"run.until=501 steps"});
  EXPECT_EQ(job.csv("history.csv").at("step").back(), 501);
  ASSERT_THAT(job.run(kResume + with({"compute.layout=aos", "compute.fused_steps=3", "compute.threads=2"})), Exits(0));
  EXPECT_EQ(job.summary()["resumed_from_step"], 501);
  EXPECT_TRUE(std::filesystem::exists(job.frame(501)));
  expect_as_unbroken();
}

TEST_F(Resuming, ConvergesAtTheSameStep) {
  const Arguments steady{"boundaries.xmin.factor=1", "run.until=100", "run.converged=1e-3", "output.fields.every=null"};
  const std::int64_t steps = job.finish(steady)["steps"];
  ASSERT_THAT(job.run(with(steady) + with({fmt::format("run.until={} steps", steps - 50)}) + Arguments{"--overwrite"}),
              Exits(5));
  ASSERT_THAT(job.run(with(steady) + kResume), Exits(0));
  expect_as_unbroken(steady);

  ASSERT_THAT(job.run(with(steady) + with({"run.converged=1e-4"}) + kResume), Exits(0));
  EXPECT_EQ(job.summary()["resumed_from_step"], steps);
  EXPECT_GT(job.summary()["steps"], steps);
}

TEST_F(Resuming, StartsAfreshAtFirstAndLeavesAFinishedRunUntouched) {
  ASSERT_THAT(job.run(kResume + with({"run.checkpoint=200 steps"})), Exits(0));
  EXPECT_THAT(names_in(job, "checkpoints"), ElementsAre("step_0000000800.h5", "step_0000001000.h5"));
  const auto before = job.files();
  EXPECT_THAT(job.run(kResume), Exits(0));
  EXPECT_THAT(job.run(kResume + with({"run.until=10 steps"})), Exits(0));
  EXPECT_TRUE(job.files() == before);
}

TEST_F(Resuming, RefusesAChangedFlowByName) {
  job.finish({"run.until=500 steps"});
  const auto before = job.files();
  for (const std::string change : {"flow.reynolds=21", "compute.precision=fp64", "bodies.post.circle.radius=0.4"}) {
    const Exit exit = job.run(kResume + with({change}));
    EXPECT_THAT(exit, Exits(2));
    EXPECT_THAT(exit.err, HasSubstr(change.substr(0, change.find('='))));
  }
  EXPECT_TRUE(job.files() == before);
}

TEST_F(Resuming, MayChangeTheOutput) {
  job.finish({"run.until=500 steps"});
  const Exit exit = job.run(
      kResume + with({"output.probes={late: [4, 1]}", "output.every=250 steps", "output.average_from=100 steps"}));
  ASSERT_THAT(exit, Exits(0));
  EXPECT_THAT(exit.err, HasSubstr("average_from"));
  const Csv history = job.csv("history.csv");
  const auto last_three = [&](const char* name) {
    return std::vector(history.at(name).end() - 3, history.at(name).end());
  };
  EXPECT_THAT(last_three("step"), ElementsAre(480, 750, 1000));
  EXPECT_THAT(last_three("wake.ux"), ElementsAre(Not(testing::IsNan()), testing::IsNan(), testing::IsNan()));
  EXPECT_THAT(last_three("late.ux"), ElementsAre(testing::IsNan(), testing::Gt(0), testing::Gt(0)));
}

TEST_F(Resuming, PassesOverADamagedCheckpoint) {
  for (const bool truncated : {true, false}) {
    job.finish({"run.until=700 steps", "run.checkpoint=250 steps"});
    std::string bytes = contents_of(checkpoint(700));
    if (truncated) bytes.resize(bytes.size() / 2);
    if (!truncated) bytes[bytes.size() - 1000] ^= 1;
    job.folder().write(checkpoint(700), bytes);
    const Exit exit = job.run(kResume);
    ASSERT_THAT(exit, Exits(0));
    EXPECT_THAT(exit.err, HasSubstr("step_0000000700.h5 is damaged"));
    EXPECT_EQ(job.summary()["resumed_from_step"], 500);
    EXPECT_THAT(names_in(job, "checkpoints"), ElementsAre("step_0000000500.h5", "step_0000001000.h5"));
    expect_as_unbroken();
  }
}

TEST_F(Resuming, NeverStartsAfreshOverLostCheckpoints) {
  job.finish({"run.until=500 steps"});
  std::filesystem::resize_file(checkpoint(500), 100);
  const auto before = job.files();
  EXPECT_THAT(job.run(kResume), Exits(2));
  EXPECT_TRUE(job.files() == before);
  std::filesystem::remove(checkpoint(500));
  EXPECT_THAT(job.run(kResume), Exits(2));
  EXPECT_EQ(job.summary()["steps"], 500);
}

TEST(Extending, ALargeRunWithoutACheckpointIsRefusedAndKept) {
  const Job job = Job::example("cases/box.yaml");
  job.finish({"domain.resolution=100", "run.until=1 steps"});
  const auto before = job.files();
  const Exit exit = job.run(kResume + with({"domain.resolution=100", "run.until=2 steps"}));
  EXPECT_THAT(exit, Exits(2));
  EXPECT_THAT(exit.err, HasSubstr("initial.from"));
  EXPECT_TRUE(job.files() == before);
}

TEST(Extending, ADivergedRunGoesOnOnlyToAnEarlierEnd) {
  const Job job(kSmallCavity);
  const Arguments unstable =
      kResume + with({"flow.reynolds=1e5", "numerics.collision=bgk", "run={until: 9000 steps, checkpoint: 50 steps}"});
  ASSERT_THAT(job.run(unstable), Exits(3));
  const auto before = job.files();
  EXPECT_THAT(job.run(unstable), Exits(3));
  EXPECT_TRUE(job.files() == before);
  const int last_saved = std::stoi(names_in(job, "checkpoints").back().substr(5));
  EXPECT_THAT(job.run(unstable + with({fmt::format("run.until={} steps", last_saved)})), Exits(0));
  EXPECT_TRUE(std::filesystem::exists(job.frame(last_saved)));
}

TEST_F(Resuming, AfterEachSignalMissesAndDoublesNoRow) {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    std::filesystem::remove(job.out("summary.json"));
    std::filesystem::remove(job.out("resume.h5"));
    LbmProcess process(job.arguments(kEndless + kResume));
    wait_for(job.out("resume.h5"));
    if (signal == SIGTERM) {
      EXPECT_THAT(job.run(kEndless + kResume), Exits(2)) << "two runs share one folder";
    }
    process.send(signal);
    ASSERT_THAT(process.wait(), Exits(4));
    EXPECT_EQ(job.summary()["status"], "stopped");
  }
  EXPECT_THAT(job.run(kResume + with({"run.until=1 steps"})), Exits(2));
  const Arguments rest{fmt::format("run.until={} steps", job.summary()["steps"].get<int>() + 1500),
                       "output.fields.every=null", "output.every=1000 steps"};
  ASSERT_THAT(job.run(kResume + with(rest)), Exits(0));
  expect_as_unbroken(rest);
}

TEST_F(Resuming, WallTimeStopsARunThatClockCheckpointsDoNot) {
  const Exit exit = job.run(kEndless + with({"run.wall_time=1s", "run.checkpoint=0.1s"}));
  ASSERT_THAT(exit, Exits(4));
  EXPECT_THAT(exit.err, HasSubstr("run.wall_time"));
  const std::int64_t stopped_at = job.summary()["steps"];
  EXPECT_GT(stopped_at, 0);
  ASSERT_THAT(job.run(kEndless + with({"run.wall_time=0.01s"}) + kResume), Exits(4));
  EXPECT_EQ(job.summary()["resumed_from_step"], stopped_at);
  EXPECT_GT(job.summary()["steps"], stopped_at);
}

/// $LBM_KILLS sets how many times the program is killed.
TEST_F(Resuming, SurvivesBeingKilledAtAnyMoment) {
  const Arguments busy{"run.until=3000 steps", "run.checkpoint=130 steps", "output.fields.every=70 steps"};
  const Job unbroken(kSmallChannel);
  const auto start = std::chrono::steady_clock::now();
  unbroken.finish(busy);
  std::chrono::duration<double> window = std::chrono::steady_clock::now() - start;

  const char* asked = std::getenv("LBM_KILLS");
  const int kills = asked != nullptr ? std::stoi(asked) : 10;
  std::mt19937 random(5);
  for (int killed = 0; killed < kills && !HasFailure();) {
    std::filesystem::remove_all(job.out());
    Exit exit{-SIGKILL, {}, {}};
    while (exit.status == -SIGKILL) {
      const std::vector<std::string> frames = names_in(job, "frames");
      const std::vector<std::string> checkpoints = names_in(job, "checkpoints");
      LbmProcess process(job.arguments(with(busy) + kResume));
      if (killed < kills) {
        std::this_thread::sleep_for(window * std::uniform_real_distribution(0.0, 1.0)(random));
        process.send(SIGKILL);
      }
      exit = process.wait();
      killed += exit.status == -SIGKILL ? 1 : 0;
      window *= exit.status == -SIGKILL ? 1.1 : 0.6;  // about five kills per run, however busy the machine is
      EXPECT_THAT(exit.err, Not(HasSubstr("damaged")));
      EXPECT_THAT(names_in(job, "frames"), testing::IsSupersetOf(frames));
      if (!checkpoints.empty()) {
        EXPECT_THAT(names_in(job, "checkpoints"), testing::Contains(testing::Ge(checkpoints.back())));
      }
    }
    ASSERT_THAT(exit, Exits(0));
    expect_same_results(job, unbroken);
    EXPECT_EQ(contents_of(job.out("run.xmf2")), contents_of(unbroken.out("run.xmf2")));
  }
}

struct FailingWrite {
  std::string file;
  Arguments overrides;  ///< make it the first file to pass its own size
};

std::ostream& operator<<(std::ostream& stream, const FailingWrite& write) { return stream << write.file; }

class FullDisk : public testing::TestWithParam<FailingWrite> {};

TEST_P(FullDisk, LosesNothingAndCanBeResumed) {
  const Arguments overrides = GetParam().overrides;
  const Job unbroken(kSmallChannel);
  unbroken.finish(overrides);
  const Job job(kSmallChannel);
  job.finish(overrides + Arguments{"run.until=450 steps"});
  const auto frames = job.files("frames");

  const std::uintmax_t limit = std::filesystem::file_size(unbroken.out(GetParam().file)) * 9 / 10;
  const Exit exit = LbmProcess(job.arguments(with(overrides) + kResume), limit).wait();
  ASSERT_THAT(exit, Exits(1));
  EXPECT_THAT(exit.err, HasSubstr(GetParam().file));
  for (const auto& [name, contents] : frames) EXPECT_TRUE(contents_of(job.out("frames/" + name)) == contents) << name;
  for (const auto& file : job.files()) EXPECT_THAT(file.first, Not(testing::EndsWith("partial")));

  ASSERT_THAT(job.run(with(overrides) + kResume), Exits(0));
  EXPECT_GE(job.summary()["resumed_from_step"], 450);
  expect_same_results(job, unbroken);
}

const Arguments kTinyGrid{"domain.resolution=4", "output.average_from=null"};

INSTANTIATE_TEST_SUITE_P(
    At, FullDisk,
    testing::Values(FailingWrite{"resume.h5", {}}, FailingWrite{"frames/step_0000000600.vtkhdf", {}},
                    FailingWrite{"checkpoints/step_0000001000.h5", {}},
                    FailingWrite{"run.xmf2", kTinyGrid + Arguments{"output.fields.every=20 steps"}},
                    FailingWrite{"history.csv", kTinyGrid + Arguments{"output.every=1 steps"}},
                    FailingWrite{"lines/across.csv", kTinyGrid + Arguments{"output.lines.across.points=5000"}},
                    FailingWrite{"flow.png", kTinyGrid}, FailingWrite{"report.html", kTinyGrid}),
    [](const auto& entry) { return entry.param.file.substr(0, entry.param.file.find_first_of("./")); });

}  // namespace
}  // namespace lbm::test
