#include "lbm/probe.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "bench/array.hpp"
#include "cuda/compiler.hpp"
#include "lbm/errors.hpp"
#include "output/hdf5.hpp"
#include "probe/device/conversion.hpp"
#include "probe/device/jacobi.hpp"
#include "probe/probes.hpp"
#include "support/scratch_folder.hpp"

namespace lbm::probe {
namespace {

using testing::Each;
using testing::Gt;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Probes : public testing::Test {
 protected:
  Probes() {
    options_.out = scratch_ / "out";
    options_.device = "cpu";
    options_.repeats = 2;
    // None fills whole blocks of threads, and the plate is wider than one.
    options_.sizes = {"fields.size=101",    "fields.small=3",   "abstraction.nx=7", "abstraction.ny=33",
                      "abstraction.nz=5",   "jacobi.sweeps=41", "jacobi.size=37",   "transpose.size=160",
                      "transpose.small=32", "compute.threads=1"};
  }

  void expect_every_variant_to_verify() {
    EXPECT_FALSE(run_probe(options_).wrong);
    const hdf5::File file(options_.out / "probe.h5");
    const hdf5::Group results = file.group("results");
    EXPECT_EQ(results.read_texts("variant").size(), 2 * 5 + 7 + 3 + 2 * 10);
    EXPECT_THAT(results.read<std::uint8_t>("verified"), Each(1));
    EXPECT_THAT(results.read<double>("gb_per_s"), Each(Gt(0)));
  }

  template <class Error>
  void expect_refusal(const std::string& words) {
    EXPECT_THAT([&] { run_probe(options_); }, ThrowsMessage<Error>(HasSubstr(words)));
    EXPECT_FALSE(std::filesystem::exists(options_.out));
  }

  test::ScratchFolder scratch_;
  ProbeOptions options_;
};

TEST_F(Probes, EveryVariantVerifiesOnTheCpu) {
  expect_every_variant_to_verify();
  const std::string json = test::contents_of(options_.out / "probe.json");
  for (const char* key : {"device", "probe", "variant", "seconds", "deviation", "gb_per_s", "verified"}) {
    EXPECT_THAT(json, HasSubstr('"' + std::string(key) + '"'));
  }
  EXPECT_THAT(test::contents_of(options_.out / "report.html"), HasSubstr("data:image/png"));
}

TEST_F(Probes, EveryVariantVerifiesOnTheGpu) {
  if (cuda::find_gpus().gpus.empty()) GTEST_SKIP() << cuda::find_gpus().why_none;
  options_.device = "gpu";
  expect_every_variant_to_verify();
}

TEST_F(Probes, BadRequestsNameTheFix) {
  options_.sizes = {"transpose.size=1000"};
  expect_refusal<InputError>("multiple of 32");
  options_.sizes = {"fields.size=12x"};
  expect_refusal<InputError>("whole number");
  options_.sizes = {"size=64"};
  expect_refusal<InputError>("fields.size=8192");
  options_.sizes = {"abstraction.nx=8192", "abstraction.ny=8192", "abstraction.nz=8192"};
  options_.probes = {"Abstraction"};
  expect_refusal<SystemError>("--set abstraction.nz");
  options_.device = "gpu:999";
  expect_refusal<SystemError>("gpu:999");
  options_.device = "tpu";
  expect_refusal<InputError>("cpu, gpu");
  options_.probes = {"field"};
  expect_refusal<InputError>("fields, abstraction");
}

TEST(Lab, AWrongResultHasNoFigure) {
  const Lab lab{Testbed({}, 1), 2, 1e-4};
  const bench::Array<unsigned> values(lab.bed, 1000);
  const auto filler = [&](const char* name, std::int64_t spoiled) {
    const Work work = [&, spoiled] {
      values.fill([=](std::int64_t i) { return i == spoiled ? 0 : bench::own_index(i); });
    };
    return Variant{name, 4000, work, [&, work] {
                     work();
                     return values.holds(bench::own_index);
                   }};
  };
  const Comparison comparison = lab.compare({1000}, {filler("right", -1), filler("wrong", 999)});
  EXPECT_EQ(comparison["right"].samples.size(), 2);
  EXPECT_FALSE(comparison["wrong"].verified);
  EXPECT_TRUE(std::isnan(comparison["wrong"].gb_per_s()));
}

// Four plates, each with another edge hot, add up to a uniform one, and by symmetry they agree at the centre.
TEST(Jacobi, TheCentreConvergesToAQuarterOfTheHotEdge) {
  constexpr std::size_t kSide = 17;
  std::vector<float> temperatures(2 * kSide * kSide);
  relax_plate<ByColumns>({temperatures.data(), kSide, 1000}, {0, 0, 1}, [] {});
  EXPECT_NEAR(temperatures[kSide * kSide / 2], Plate::kHotEdge / 4, 1e-3);
}

template <int Cells, int Threads, int Width>
void expect_threads_to_cover_the_block() {
  constexpr long long kQ = Conversion::kDirections;
  std::vector<unsigned> aos(kQ * Cells);
  std::vector<unsigned> soa(aos.size());
  std::iota(aos.begin(), aos.end(), 0);
  for (int thread = 0; thread < Threads; ++thread) {
    write_as_soa<Cells, Threads, Width>({soa.data(), aos.data(), Cells}, 0, thread, aos.data());
  }
  for (std::size_t i = 0; i < soa.size(); ++i) ASSERT_EQ(soa[i], i % Cells * kQ + i / Cells);
}

TEST(Conversion, ABlocksThreadsWriteAllOfIt) {
  expect_threads_to_cover_the_block<128, 128, 1>();
  expect_threads_to_cover_the_block<512, 256, 4>();
}

TEST(DeviceCode, CompilesWithoutSpillsFromTuringOn) {
  if (!cuda::can_compile()) GTEST_SKIP() << "no NVRTC";
  std::vector<cuda::Program> programs;
  for (const std::string name : {"fields", "abstraction", "jacobi", "transpose"}) {
    programs.push_back({"probe/device/" + name + ".cu", {}, {}});
  }
  for (const auto& defines : conversion_builds()) programs.push_back({"probe/device/conversion.cu", defines, {}});
  for (const int architecture : {75, 90}) {
    for (const cuda::Program& program : programs) {
      const cuda::Binary binary = cuda::compile(program, architecture);
      EXPECT_GT(binary.registers, 0) << program.file;
      EXPECT_EQ(binary.spilled_bytes, 0) << program.file;
    }
  }
}

}  // namespace
}  // namespace lbm::probe
