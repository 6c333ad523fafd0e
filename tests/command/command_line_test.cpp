#include "command/lbm_process.hpp"
#include "command/small_cases.hpp"
#include "output/frame.hpp"

namespace lbm::test {
namespace {

Exit run_lbm(const Arguments& arguments) { return LbmProcess(arguments).wait(); }

TEST(CommandLine, AnswersHelpVersionAndDevices) {
  const Exit help = run_lbm({"--help"});
  EXPECT_THAT(help, Exits(0));
  EXPECT_THAT(help.out, AllOf(HasSubstr("--resume"), HasSubstr("bench"), HasSubstr("cases/cavity.yaml")));
  EXPECT_THAT(run_lbm({"bench", "--help"}).out, HasSubstr("--sweep"));
  EXPECT_EQ(run_lbm({"--version"}).out, "lbm " LBM_VERSION "\n");
  EXPECT_THAT(run_lbm({"devices"}).out, AllOf(testing::StartsWith("cpu"), HasSubstr("gpu")));
}

TEST(CommandLine, RefusesWhatItCannotMean) {
  const Job job(kSmallCavity);
  for (const Arguments& arguments : {Arguments{},
                                     {"--cas"},
                                     {"cavity.yaml"},
                                     {"--case", "no such file.yaml"},
                                     job.arguments({"--resume", "--overwrite"}),
                                     job.arguments({"devices"}),
                                     job.arguments({"--set", "run.until"})}) {
    const Exit exit = run_lbm(arguments);
    EXPECT_THAT(exit, Exits(2));
    EXPECT_THAT(exit.err, testing::StartsWith("error: "));
  }
  EXPECT_FALSE(std::filesystem::exists(job.out()));
}

TEST(CommandLine, PrintsTheSetUpAndWritesEveryFile) {
  const Job job(kSmallChannel);
  const Exit exit = job.run();
  ASSERT_THAT(exit, Exits(0));
  for (const char* label :
       {"48 x 24", "dx", "dt", "tau", "Mach", "Reynolds", "collision", "xmin", "ymax", "device", "memory", "MLUPS"}) {
    EXPECT_THAT(exit.out, HasSubstr(label));
  }
  EXPECT_THAT(exit.err, Not(HasSubstr("\r")));
  for (const char* name : {"run.xmf2", "results.h5", "history.csv", "lines/across.csv", "flow.png", "report.html"}) {
    EXPECT_GT(std::filesystem::file_size(job.out(name)), 0U) << name;
  }
  EXPECT_EQ(job.summary()["status"], "finished");
  EXPECT_GT(job.summary()["mlups"], 0);
}

TEST(CommandLine, KeepsResultsUnlessOverwritingAndThenOnlyReplacesItsOwn) {
  const Job job(kSmallCavity);
  job.finish();
  job.folder().write("out/notes.txt", "mine");
  const auto before = job.files();
  EXPECT_THAT(job.run(), Exits(2));
  EXPECT_THAT(job.run({"--overwrite", "--set", "flow.reynold=1"}), Exits(2));
  // One cell that no coarse sample of the box would find.
  EXPECT_THAT(job.run({"--overwrite", "--set", "domain.resolution=512", "--set",
                       "initial.pressure=1e-9/(abs(x - 77.5/512) + abs(y - 133.5/512))"}),
              Exits(2));
  EXPECT_THAT(job.run({"--check"}), Exits(0));
  for (const auto& [name, contents] : before)
    EXPECT_TRUE(name == "lbm-files.txt" || contents_of(job.out(name)) == contents) << name;

  job.finish({"run.until=7 steps"});
  EXPECT_EQ(job.files("frames").size(), 1U);
  EXPECT_EQ(contents_of(job.out("notes.txt")), "mine");
}

TEST(CommandLine, CheckSurveysTheBodiesWithoutAGpu) {
  const Job job(kSmallChannel);
  const Exit exit = job.run({"--check", "--set", "compute.device=gpu:7"});
  ASSERT_THAT(exit, Exits(0));
  EXPECT_THAT(exit.out,
              AllOf(HasSubstr("(1.5, 0.9) to (2.5, 1.9)"), HasSubstr("8 x 8 cells across"), HasSubstr("blockage")));
  const std::vector<std::uint8_t> flags = FrameReader(job.out("geometry.vtkhdf")).read_flags({0, 24});
  EXPECT_NEAR(static_cast<double>(std::count(flags.begin(), flags.end(), 1)), 50.3, 3);
  EXPECT_FALSE(std::filesystem::exists(job.out("summary.json")));
  EXPECT_THAT(job.run(), Exits(0));
}

TEST(CommandLine, CheckDescribesACaseThatIsTooLargeForThisMachine) {
  const Job job(kSmallChannel);
  const Exit huge = job.run(Arguments{"--check"} + with({"domain.resolution=8000", "compute.memory=1GB"}));
  ASSERT_THAT(huge, Exits(0));
  EXPECT_THAT(huge.out, AllOf(HasSubstr("48000 x 24000"), HasSubstr("blockage"), HasSubstr("lower domain.resolution")));
  EXPECT_THAT(huge.err, AllOf(HasSubstr("larger machine"), HasSubstr("The largest grid that fits")));
  EXPECT_FALSE(std::filesystem::exists(job.out("geometry.vtkhdf")));

  const Arguments too_large = with({"domain.resolution=80", "compute.memory=1MB"});
  EXPECT_THAT(job.run(Arguments{"--check"} + too_large).err, HasSubstr("larger machine"));
  EXPECT_TRUE(std::filesystem::exists(job.out("geometry.vtkhdf")));
  EXPECT_THAT(job.run(too_large), Exits(1));
  EXPECT_THAT(job.run({"--check", "--set", "domain.resolution=3000000"}), Exits(1));
}

TEST(CommandLine, TellsConvergedFromUnconverged) {
  const Job job(kSmallCavity);
  EXPECT_THAT(job.run(with({"run.converged=1e-3", "run.until=2"})), Exits(5));
  EXPECT_EQ(job.summary()["status"], "unconverged");
  EXPECT_EQ(job.finish({"run.converged=1e-3", "run.until=100"})["status"], "converged");
}

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("cases", absent)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  return names;
}

class ExampleCase : public testing::TestWithParam<std::string> {};

TEST_P(ExampleCase, RunsBriefly) {
  const std::map<std::string, int> smaller{
      {"box", 32},   {"box2d", 128},       {"cavity3d", 32},       {"cylinder3d", 10},
      {"sphere", 6}, {"sphere_array", 24}, {"taylor_green3d", 32}, {"wind_tunnel", 8}};
  Arguments overrides{"run.until=40 steps", "run.converged=null", "output.every=10 steps",
                      "output.average_from=20 steps"};
  if (smaller.contains(GetParam())) overrides.push_back("domain.resolution=" + std::to_string(smaller.at(GetParam())));
  const Job job = Job::example("cases/" + GetParam() + ".yaml");
  EXPECT_EQ(job.finish(overrides)["steps"], 40);
  const Csv history = job.csv("history.csv");
  EXPECT_THAT(history.at("step"), ElementsAre(0, 10, 20, 30, 40));
  EXPECT_GT(history.at("kinetic_energy").back(), 0);
}

INSTANTIATE_TEST_SUITE_P(Every, ExampleCase, testing::ValuesIn(example_names()),
                         [](const auto& entry) { return entry.param; });

}  // namespace
}  // namespace lbm::test
