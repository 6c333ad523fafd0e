#include <gtest/gtest.h>

#include <set>

#include "backend/scenario.hpp"
#include "cuda/programs.hpp"
#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

using test::Scenario;

Gpu card(int architecture, int kilobytes_per_block) {
  Gpu gpu;
  gpu.architecture = architecture;
  gpu.multiprocessors = 40;
  gpu.shared_per_block = kilobytes_per_block * 1024;
  gpu.shared_per_multiprocessor = gpu.shared_per_block + (architecture == 75 ? 0 : 1024);
  return gpu;
}

EngineSetup setup_of(const Scenario& scenario, const std::string& layout = "soa") {
  const auto links = [&](PlaneRange planes) {
    return SlabLinks(scenario.links.begin() + planes.begin, scenario.links.begin() + planes.end);
  };
  return engine_setup(scenario.problem, links, test::options_for(scenario, {.layout = layout}));
}

std::vector<Launch> launches_for(const EngineSetup& setup, const Gpu& gpu) {
  return fused_launches(setup, gpu, setup.shape.planes, 2, setup.problem.grid.dimensions == 3 ? 4 : 12);
}

/// Its parameter is the seed of a scenario, which also picks lattice, collision, precision and layout in turn.
class Kernels : public testing::TestWithParam<unsigned> {};

TEST_P(Kernels, CompileForTuringAndHopper) {
  if (!can_compile()) GTEST_SKIP() << "NVRTC is not installed";
  const unsigned seed = GetParam();
  const Scenario scenario = test::random_scenario(seed, static_cast<Precision>((seed + seed / 3) % 3));
  SCOPED_TRACE(scenario.description());
  EngineSetup setup = setup_of(scenario, std::array{"soa", "aos", "aosoa"}[(seed + 2 * (seed / 3)) % 3]);
  if (seed % 4 == 3) setup.shape.cells += std::int64_t{1} << 32;  // takes 64-bit indices
  const Gpu gpu = seed % 2 == 0 ? card(75, 64) : card(90, 227);

  std::vector<Program> programs{pass_program(setup, Launch{})};
  if (seed < 3) programs.push_back(query_program(setup));
  std::set<bool> schemes;
  for (const Launch& launch : launches_for(setup, gpu)) {
    if (schemes.insert(launch.is_patch).second) programs.push_back(pass_program(setup, launch));
  }
  for (const Binary& binary : compile_all(programs, gpu.architecture)) {
    EXPECT_TRUE(binary.cubin.starts_with("\177ELF"));
    EXPECT_GT(binary.registers, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Kernels, testing::Values(0, 1, 2, 3, 4, 5, 6, 7, 11));

TEST(Compiler, ReportsAnErrorInDeviceCode) {
  if (!can_compile()) GTEST_SKIP() << "NVRTC is not installed";
  EXPECT_THROW(compile({"broken.cu", {}, {{"broken.cu", "this is not C++"}}}, 75), SystemError);
}

void expect_within_limits(const EngineSetup& setup, const Gpu& gpu, const Launch& launch) {
  const int planes = setup.shape.planes;
  for (const Launch& cut : promising_cuts(setup, launch, launch.blocks * gpu.multiprocessors, planes)) {
    ASSERT_GT(cut.chunk, 0);
    const LaunchShape shape = launch_shape(setup, cut, planes);
    EXPECT_LE(shape.threads.x * shape.threads.y, 1024U);
    EXPECT_LE(shape.shared_bytes, gpu.shared_per_block);
    EXPECT_LE(shape.shared_bytes * launch.blocks, gpu.shared_per_multiprocessor);
    const std::int64_t marched =
        std::int64_t{cut.uncut} * planes + std::int64_t{shape.blocks.x - cut.uncut} * cut.chunk;
    EXPECT_GE(marched * launch.width * launch.rows, setup.problem.grid.cell_count());
  }
}

TEST(Launches, RespectTheLimitsOfSmallCards) {
  std::vector<Scenario> scenarios;
  for (const CellIndex cells : {CellIndex{256, 64, 12}, {5, 3, 2}, {250, 37, 3}}) {
    scenarios.push_back(test::periodic_wave(LatticeKind::d3q19, cells, Collision::bgk, Precision::fp32));
  }
  for (unsigned seed = 0; seed < 45; ++seed) {
    scenarios.push_back(test::random_scenario(seed, static_cast<Precision>(seed / 3 % 3)));
  }
  for (const Scenario& scenario : scenarios) {
    SCOPED_TRACE(scenario.description());
    const EngineSetup setup = setup_of(scenario);
    EXPECT_FALSE(single_step_launches(setup).empty());
    for (const Gpu& gpu : {card(75, 64), card(86, 99)}) {
      const std::vector<Launch> launches = launches_for(setup, gpu);
      if (setup.problem.lattice == LatticeKind::d3q19 && setup.problem.precision == Precision::fp32) {
        EXPECT_FALSE(launches.empty()) << "sm_" << gpu.architecture;
      }
      for (const Launch& launch : launches) expect_within_limits(setup, gpu, launch);
    }
  }
}

TEST(Launches, OneThatFailsThrowsAndTheNextWorks) {
  if (find_gpus().gpus.empty()) GTEST_SKIP() << "no GPU: " << find_gpus().why_none;
  const Gpu& gpu = find_gpus().gpus.front();
  select(gpu);
  const char* const text = "#pragma once\nextern \"C\" __global__ void mark(int* flag) { *flag = 7; }";
  const Kernel kernel = Module(compile({"mark.cu", {}, {{"mark.cu", text}}}, gpu.architecture).cubin).kernel("mark");
  const Buffer flag(sizeof(int));
  EXPECT_THROW(kernel.launch({{1}, {2048}}, flag.data()), SystemError);
  EXPECT_THROW(kernel.launch({{1}, {32}, 1 << 20}, flag.data()), SystemError);

  kernel.launch({{1}, {1}}, flag.data());
  int value = 0;
  copy(&value, flag.data(), sizeof value);
  EXPECT_EQ(value, 7);
}

}  // namespace
}  // namespace lbm::cuda
