#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>

#include "backend/open_backend.hpp"
#include "geometry/scene.hpp"
#include "lbm/errors.hpp"
#include "support/on_each_device.hpp"

namespace lbm {
namespace {

using testing::HasSubstr;

constexpr const char* kBall = "bodies.ball={sphere: {center: [0.5, 0.4, 0.5], radius: 0.3}}";

Case cavity_with(const std::vector<std::string>& overrides) {
  return parse_case(R"yaml(
flow: {reynolds: 20, length: 1, velocity: 1}
domain: {size: [1, 1, 1], resolution: 32}
boundaries: {ymax: {velocity: [1, 0, 0]}}
run: {until: 1 steps}
compute: {device: cpu, threads: 2}
)yaml",
                    overrides);
}

std::string resolution_of(int cells) { return "domain.resolution=" + std::to_string(cells); }

/// Empty if the case fits.
std::string refusal_of(const Case& setup) {
  try {
    place(setup);
  } catch (const SystemError& error) {
    return error.what();
  }
  return "";
}

int resolution_named_in(const std::string& refusal) { return std::stoi(refusal.substr(refusal.rfind(": ") + 2)); }

struct Outcome {
  double bytes_per_cell = 0;
  std::uint64_t checksum = 0;
};

Outcome after_some_steps(const Case& setup) {
  const Scene scene(setup, 1);
  const auto backend = open_backend(setup, scene, place(setup));
  backend->fill({0, {0.01, 0.02, 0.03}});
  backend->advance(0, 13);
  return {static_cast<double>(backend->execution().bytes) / static_cast<double>(setup.grid.cell_count()),
          backend->checksum()};
}

TEST(Placement, FitsLargeGridsWithBodiesInto87And47BytesPerCell) {
  for (const int side : {512, 960}) {
    const double cells = 1.0 * side * side * side;
    for (const auto& [precision, most] : {std::pair{"fp32", 87}, {"fp16", 47}}) {
      const Case setup =
          cavity_with({resolution_of(side), kBall, "compute.device=gpu", std::string("compute.precision=") + precision,
                       "compute.memory=" + std::to_string(static_cast<int>(1.5e-6 * most * cells)) + "MB"});
      EXPECT_LE(static_cast<double>(place(setup, false).bytes) / cells, most) << side << " " << precision;
    }
  }
}

TEST(Placement, RefusalStatesNeedFreeMemoryAndTheLargestGrid) {
  // 76 bytes for each of 4096³ cells are 5.22 TB.
  EXPECT_THAT(refusal_of(cavity_with({resolution_of(4096)})),
              testing::MatchesRegex("4096x4096x4096 cells need 5.23 TB of memory, but .* has [0-9.]+ [MGT]B free.* "
                                    "The largest grid that fits is [0-9]+x[0-9]+x[0-9]+ .*"));
  EXPECT_THAT(refusal_of(cavity_with({resolution_of(3000000)})), HasSubstr("The largest grid that fits"));
}

TEST(Placement, TheGridThatARefusalNamesRunsAndNoLargerOneFits) {
  for (const char* feature : {"flow.density=1", kBall, "output.average_from=0 steps", "domain.size=[2, 1, 1]"}) {
    SCOPED_TRACE(feature);
    const auto capped = [&](int cells) { return cavity_with({resolution_of(cells), feature, "compute.memory=30MB"}); };
    const std::string refusal = refusal_of(capped(500));
    ASSERT_THAT(refusal, HasSubstr("compute.memory allows 30"));
    const int largest = resolution_named_in(refusal);
    const Case setup = capped(largest);
    EXPECT_LE(after_some_steps(setup).bytes_per_cell * static_cast<double>(setup.grid.cell_count()), 30e6);
    EXPECT_NE(refusal_of(capped(largest + 1)), "");
  }
}

TEST(PlacementDeathTest, RespectsALimitOnTheAddressSpace) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer needs terabytes of addresses";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_the_largest_grid = [] {
    const rlimit limit{600'000'000, 600'000'000};
    setrlimit(RLIMIT_AS, &limit);
    const std::string refusal = refusal_of(cavity_with({resolution_of(256)}));
    std::fputs(refusal.c_str(), stderr);
    after_some_steps(cavity_with({resolution_of(resolution_named_in(refusal))}));
    std::_Exit(0);
  };
  EXPECT_EXIT(run_the_largest_grid(), testing::ExitedWithCode(0), "has [0-9]+ MB free");
}

TEST(Placement, RanksShareTheCoresAndTheMemoryOfTheirNode) {
  const Case setup = cavity_with({"compute.threads=null"});
  const Placement alone = place(setup), half = place_share(setup, {1, 2, 1, 2, 2}, true);
  EXPECT_EQ(half.threads, std::max(1, alone.threads / 2));
  EXPECT_EQ(half.storage.planes, 16);
  EXPECT_NEAR(static_cast<double>(half.free_bytes) / static_cast<double>(alone.free_bytes), 0.5, 0.1);
}

LBM_TEST_ON_EACH_DEVICE(LeanMemory);

TEST_P(LeanMemory, GivesTheUsualChecksum) {
  for (const char* feature : {kBall, "domain.periodic=[x, z]"}) {
    std::vector<std::string> overrides{"domain.size=[1, 1, 6]", feature, "compute.device=" + GetParam()};
    const Outcome usual = after_some_steps(cavity_with(overrides));
    EXPECT_GE(usual.bytes_per_cell, 152);
    for (const int megabytes : {25, 18}) {
      overrides.push_back("compute.memory=" + std::to_string(megabytes) + "MB");
      const Outcome lean = after_some_steps(cavity_with(overrides));
      EXPECT_LE(lean.bytes_per_cell * 32 * 32 * 192, megabytes * 1e6) << feature;
      EXPECT_EQ(lean.checksum, usual.checksum) << feature << ", " << megabytes << " MB";
    }
  }
}

}  // namespace
}  // namespace lbm
