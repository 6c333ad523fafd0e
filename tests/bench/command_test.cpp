#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "bench/baseline.hpp"
#include "bench/plan.hpp"
#include "cuda/compiler.hpp"
#include "lbm/bench.hpp"
#include "lbm/errors.hpp"
#include "lbm/physics/layout.hpp"
#include "output/hdf5.hpp"
#include "support/scratch_folder.hpp"

namespace lbm::bench {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::vector<std::string> values_of(const std::string& sweep) {
  std::vector<std::string> values;
  for (const Setting& setting : parse_sweep(sweep)) values.push_back(setting.value);
  return values;
}

std::size_t layout_count() {
  std::size_t count = 0;
  Layouts::for_each([&](auto) { ++count; });
  return count;
}

TEST(Sweep, SplitsOnlyAtCommasOutsideBracketsAndQuotes) {
  EXPECT_THAT(values_of("compute.layout = soa, aos"), ElementsAre("soa", "aos"));
  EXPECT_THAT(values_of("domain.size=[1, 1],[2,1]"), ElementsAre("[1, 1]", "[2,1]"));
  EXPECT_THAT(values_of("initial.pressure=\"x,[\",max(x,y)"), ElementsAre("\"x,[\"", "max(x,y)"));
  for (const char* bad : {"compute.layout", "a=", "a=1,,2", "a=[1,2", "a='1", "a=1],2"}) {
    EXPECT_THROW(parse_sweep(bad), InputError) << bad;
  }
}

class Bench : public testing::Test {
 protected:
  Bench() {
    options_.out = scratch_ / "out";
    options_.repeats = 2;
    options_.overrides = {"compute.device=cpu", "compute.threads=1"};
  }
  void set(const std::vector<std::string>& more) {
    options_.overrides.insert(options_.overrides.end(), more.begin(), more.end());
  }
  std::string file(const std::string& name) const { return test::contents_of(options_.out / name); }
  hdf5::Group results() { return opened_.emplace(options_.out / "bench.h5").group("results"); }

  test::ScratchFolder scratch_;
  BenchOptions options_;
  std::optional<hdf5::File> opened_;
};

TEST_F(Bench, TheStudyCoversEveryLayoutOnBothLatticesAndSkipsWhatDoesNotFit) {
  set({"compute.memory=400MB"});
  const Plan plan = make_plan(options_);
  std::set<std::string> grids;
  for (const Contest& contest : plan.contests) {
    EXPECT_EQ(contest.size(), layout_count());
    const Case& setup = contest[0].setup;
    grids.insert(name_of(setup.numerics.lattice) + (" " + std::to_string(setup.grid.cells[0])) +
                 (setup.compute.fused_steps == 1 ? "" : " fused"));
  }
  EXPECT_THAT(grids, testing::IsSupersetOf(
                         {"D2Q9 64", "D2Q9 256", "D3Q19 32", "D3Q19 128", "D2Q9 64 fused", "D3Q19 32 fused"}));
  EXPECT_THAT(plan.notes, testing::Contains(HasSubstr("D3Q19 with fused_steps 1 stops short of resolution 256")));
}

TEST_F(Bench, SetPinsWhatTheStudyWouldVary) {
  set({"numerics.lattice=d3q27", "domain.resolution=8", "compute.fused_steps=2"});
  const Plan plan = make_plan(options_);
  ASSERT_EQ(plan.contests.size(), 1);
  EXPECT_EQ(plan.contests[0].size(), layout_count());
  EXPECT_EQ(plan.contests[0][0].setup.numerics.lattice, LatticeKind::d3q27);
}

TEST_F(Bench, ACaseAloneComparesTheLayoutsAndATinyRunIsMarked) {
  options_.case_file = "cases/box.yaml";
  set({"domain.resolution=16", "run.until=10 steps"});
  const StudyOutcome outcome = run_bench(options_);
  EXPECT_FALSE(outcome.diverged || outcome.wrong);
  EXPECT_THAT(outcome.text, AllOf(HasSubstr("cache-resident"), HasSubstr("Verdict: At 16³")));

  const hdf5::Group rows = results();
  const std::vector<std::string> checksums = rows.read_texts("checksum");
  EXPECT_EQ(checksums.size(), layout_count());
  EXPECT_THAT(checksums, Each(checksums[0]));
  EXPECT_THAT(rows.read<std::int64_t>("steps_per_run"), Each(10));
  EXPECT_THAT(rows.read<std::int64_t>("bytes_per_update"), Each(152));
  const double mlups = rows.read<double>("mlups")[0];
  EXPECT_EQ(rows.read<std::uint8_t>("too_short")[0] == 1, 16 * 16 * 16 * 10 / mlups / 1e6 < 0.01);
  EXPECT_DOUBLE_EQ(rows.read<double>("ratio_to_cap")[0], mlups * 152e-3 / opened_->attribute<double>("copy_gb_per_s"));
  for (const char* name : {"bench.json", "bench.csv"}) {
    for (const char* key : {"device", "driver", "compiler", "version", "mlups_min"})
      EXPECT_THAT(file(name), HasSubstr(key));
  }
  EXPECT_THAT(file("report.html"), HasSubstr("32 sectors"));
  EXPECT_THAT([&] { run_bench(options_); }, ThrowsMessage<InputError>(HasSubstr("--overwrite")));
}

TEST_F(Bench, SweepsGiveTheCrossProductEvenIfOnlyOneCaseFitsAtATime) {
  // 32 x 32 x 32 cells take 5 MB in FP32.
  set({"compute.memory=8MB", "domain.resolution=32", "run.until=2 steps"});
  options_.sweeps = {"compute.precision=fp32,fp16", "compute.fused_steps=1,2", "compute.layout=soa,aos"};
  EXPECT_FALSE(run_bench(options_).wrong);
  const hdf5::Group rows = results();
  EXPECT_THAT(rows.read<std::int64_t>("bytes_per_update"), ElementsAre(152, 152, 152, 152, 76, 76, 76, 76));
  EXPECT_THAT(rows.read<std::int64_t>("fused_steps"), ElementsAre(1, 1, 2, 2, 1, 1, 2, 2));
  EXPECT_THAT(rows.read_texts("check"), Each("finite and equal"));
  EXPECT_THAT(rows.read<std::int64_t>("repeats"), Each(2));
  EXPECT_NE(rows.read_texts("checksum").front(), rows.read_texts("checksum").back());
}

TEST_F(Bench, ADivergedFlowHasNoFigure) {
  options_.case_file = "cases/cavity.yaml";
  set({"flow.reynolds=1e5", "domain.resolution=32", "numerics.collision=bgk", "run.until=5000 steps",
       "compute.layout=soa"});
  const StudyOutcome outcome = run_bench(options_);
  EXPECT_TRUE(outcome.diverged);
  EXPECT_THAT(file("bench.json"), AllOf(HasSubstr("diverged"), Not(HasSubstr("\"mlups\""))));
}

TEST_F(Bench, RefusalsComeBeforeAnythingIsWritten) {
  options_.sweeps = {"domain.resolution=8,64"};
  set({"compute.memory=20MB"});  // one copy of 64³ cells alone takes 19.9 MB
  EXPECT_THROW(run_bench(options_), SystemError);
  options_.sweeps = {};
  set({"domain.resolution=64"});
  EXPECT_THROW(run_bench(options_), SystemError) << "64² fits, but 64³ was asked for too";
  options_.sweeps = {"domain.resolution=8", "domain.resolution=16"};
  EXPECT_THAT([&] { run_bench(options_); }, ThrowsMessage<InputError>(HasSubstr("swept twice")));
  options_.sweeps = {"domain.resolutoin=8"};
  EXPECT_THAT([&] { run_bench(options_); }, ThrowsMessage<InputError>(HasSubstr("resolution")));
  options_.sweeps = {"domain.resolution=8"};
  options_.repeats = 0;
  EXPECT_THAT([&] { run_bench(options_); }, ThrowsMessage<InputError>(HasSubstr("--repeats")));
  EXPECT_FALSE(std::filesystem::exists(options_.out));
}

TEST(PlainCopy, MovesEveryWordHoweverTheThreadsDivideIt) {
  for (const std::int64_t bytes : {4, 64 * 7, 64 * 1001 + 4}) EXPECT_TRUE(PlainCopy(Testbed({}, 3), bytes).verify());
}

TEST(PlainCopy, CompilesForTheGpu) {
  if (!cuda::can_compile()) GTEST_SKIP() << "no NVRTC";
  for (const int architecture : {75, 90}) {
    EXPECT_THAT(cuda::compile({"bench/device/baseline.cu", {}, {}}, architecture).cubin, HasSubstr("copy_quads"));
  }
}

TEST_F(Bench, GpuLayoutsAgreeAndReportTheirSectors) {
  if (cuda::find_gpus().gpus.empty()) GTEST_SKIP() << cuda::find_gpus().why_none;
  set({"compute.device=gpu", "domain.resolution=64"});
  options_.sweeps = {"compute.layout=soa,aos", "compute.fused_steps=1,auto"};
  run_bench(options_);
  EXPECT_THAT(results().read_texts("check"), Each("finite and equal"));
  EXPECT_EQ(results().read<double>("sectors_per_load").back(), 32);
}

}  // namespace
}  // namespace lbm::bench
