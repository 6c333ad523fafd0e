// A pattern that repeats must stay repeated, bit for bit, however many populations precede a tile.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "cuda/runtime.hpp"
#include "lbm/simulation.hpp"
#include "output/frame_series.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

constexpr int kSteps = 13;  // fused passes and a single step

struct Tiling {
  const char* device;
  std::int64_t period;
  std::int64_t tiles;  ///< along each axis

  std::int64_t side() const { return period * tiles; }
};

/// Cells are one unit wide, so that mod() is exact.
Simulation stepped(const Tiling& tiling, const char* layout) {
  Simulation simulation(parse_case(fmt::format(R"yaml(
flow: {{viscosity: 1, length: 1, velocity: 1}}
domain: {{size: [{0}, {0}, {0}], resolution: 1, periodic: [x, y, z]}}
initial: {{velocity: ["sin(mod(y, {1}))", "sin(mod(z, {1}))", "sin(mod(x, {1}))"]}}
numerics: {{lattice: D3Q19}}
run: {{until: {2} steps}}
compute: {{device: {3}, layout: {4}, fused_steps: 3}}
)yaml",
                                               tiling.side(), tiling.period, kSteps, tiling.device, layout)));
  simulation.advance(kSteps);
  return simulation;
}

/// How many pieces of rows, in plane z of the large grid, differ from the whole small one.
int mismatches(const Tiling& tiling, std::int64_t z, const std::vector<float>& plane, const std::vector<float>& small) {
  const std::int64_t period = tiling.period, row_values = std::ssize(small) / period / period;
  int count = 0;
  for (std::int64_t y = 0; y < tiling.side(); ++y) {
    const float* const expected = &small[(z % period * period + y % period) * row_values];
    for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
      count += std::equal(expected, expected + row_values, &plane.at((y * tiling.tiles + tile) * row_values)) ? 0 : 1;
    }
  }
  return count;
}

void expect_tiled_frame(const Tiling& tiling, Simulation& simulation, const Fields& small) {
  const test::ScratchFolder folder;
  simulation.write_frame(folder / "out");
  const hdf5::File frame(folder / "out" / frame_file(kSteps));
  for (const auto& [name, expected] :
       {std::pair{"fields/velocity", &small.velocity}, {"fields/pressure", &small.pressure}}) {
    const hdf5::Dataset dataset = frame.dataset(name);
    std::vector<float> plane(dataset.size() / tiling.side());
    for (std::int64_t z = 0; z < tiling.side(); ++z) {
      dataset.read(z, plane);
      ASSERT_EQ(mismatches(tiling, z, plane, *expected), 0) << name << ", plane " << z;
    }
  }
}

class Tiles : public testing::TestWithParam<Tiling> {};

TEST_P(Tiles, EqualTheSmallPeriodicRun) {
  const Tiling tiling = GetParam();
  const std::vector<cuda::Gpu>& gpus = cuda::find_gpus().gpus;
  if (tiling.device == std::string("gpu") && (gpus.empty() || gpus.front().total_bytes < 23'000'000'000)) {
    GTEST_SKIP() << "needs a GPU of 24 GB";
  }
  const Fields small = stepped({tiling.device, tiling.period, 1}, "soa").fields();
  ASSERT_NE(small.pressure[0], small.pressure[1]);
  for (const std::string layout : {"soa", "aos", "aosoa"}) {
    Simulation simulation = stepped(tiling, layout.c_str());
    // The writer sees only fields, so one layout's frame stands for all.
    if (layout == "soa") {
      expect_tiled_frame(tiling, simulation, small);
      continue;
    }
    for (std::int64_t z = 0; z < tiling.side(); ++z) {
      const Fields plane = simulation.fields({z, z + 1});
      ASSERT_EQ(mismatches(tiling, z, plane.velocity, small.velocity), 0) << layout << ", plane " << z;
      ASSERT_EQ(mismatches(tiling, z, plane.pressure, small.pressure), 0) << layout << ", plane " << z;
    }
  }
}

// 484³ cells have more than 2³¹ populations, and 610³ more than 2³².
INSTANTIATE_TEST_SUITE_P(Of, Tiles, testing::Values(Tiling{"cpu", 44, 2}, Tiling{"gpu", 44, 11}, Tiling{"gpu", 61, 10}),
                         [](const auto& test) { return fmt::format("{}_{}", test.param.device, test.param.side()); });

}  // namespace
}  // namespace lbm
