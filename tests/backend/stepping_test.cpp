#include <gtest/gtest.h>

#include <cstdlib>
#include <exception>

#include "backend/reference_stepper.hpp"
#include "cpu/processor.hpp"
#include "cpu/tiling.hpp"
#include "support/on_each_device.hpp"

namespace lbm::test {
namespace {

LBM_TEST_ON_EACH_DEVICE(Stepping);

constexpr int kSteps = 11;  // leaves steps over at every depth

/// Runs `check` for each number below `count`; on a GPU side by side, since most of the time goes into compiling.
template <class Check>
void for_each_number(int count, bool on_gpu, const Check& check) {
#pragma omp parallel for schedule(dynamic) if (on_gpu)
  for (int number = 0; number < count; ++number) {
    try {
      check(static_cast<unsigned>(number));
    } catch (const std::exception& error) {
      ADD_FAILURE() << "number " << number << ": " << error.what();
    }
  }
}

std::uint64_t checksum_after_steps(const Scenario& scenario, const Way& way) {
  const auto slab = open(scenario, way);
  // A GPU falls back on single steps if a fused kernel disagrees with them.
  EXPECT_EQ(slab->execution().fused_steps > 1, way.fused_steps > 1);
  slab->advance(0, kSteps);
  EXPECT_FALSE(slab->totals().diverged_cell);
  return slab->checksum();
}

void expect_matches_reference(const Scenario& scenario, const Way& way, double tolerance) {
  SCOPED_TRACE(scenario.description());
  const auto slab = open(scenario, way);
  ReferenceStepper reference(scenario);
  EXPECT_LT(largest_difference(all_states(*slab, scenario.problem.grid), reference.states()), tolerance);
  slab->advance(0, 5);
  reference.advance(5);
  EXPECT_LT(largest_difference(all_states(*slab, scenario.problem.grid), reference.states()), tolerance);
  const std::vector<BodyLoad> loads = slab->loads(5), expected = reference.loads();
  for (std::size_t body = 0; body < expected.size(); ++body) {
    for (int a = 0; a < 3; ++a) {
      EXPECT_NEAR(loads[body].force[a], expected[body].force[a], 1e3 * tolerance);
      EXPECT_NEAR(loads[body].torque[a], expected[body].torque[a], 1e5 * tolerance);
    }
  }
}

TEST_P(Stepping, MatchesTheReferenceStepperWithEveryBoundaryKind) {
  for_each_number(36, on_gpu(), [](unsigned seed) {
    const Way way{on_gpu(), "soa", 2, 1, Tile{32, 4, 8}};
    expect_matches_reference(random_scenario(seed, Precision::fp64), way, 1e-14);
    if (seed < 12) expect_matches_reference(random_scenario(seed, Precision::fp32), way, 1e-7);
    if (seed < 3) expect_matches_reference(random_scenario(seed, Precision::fp16), way, 2e-4);
  });
}

TEST_P(Stepping, GivesTheSameBitsHoweverItIsExecuted) {
  for_each_number(on_gpu() ? 27 : 180, on_gpu(), [](unsigned number) {
    const Scenario scenario = random_scenario(100 + number, static_cast<Precision>(number / 3 % 3));
    SCOPED_TRACE(testing::Message() << "number " << number << ": " << scenario.description());
    const bool flat = scenario.problem.grid.dimensions == 2;  // on a GPU, several rows then mean a patch
    const int deep = flat ? 7 : 4;
    const std::uint64_t expected = checksum_after_steps(scenario, {on_gpu()});
    EXPECT_EQ(checksum_after_steps(scenario, {on_gpu(), "soa", 3, 2, Tile{32, 3, 5}}), expected);
    EXPECT_EQ(checksum_after_steps(scenario, {on_gpu(), "aos", 2, 3, Tile{64, flat ? 1 : 2, 100}, true}), expected);
    EXPECT_EQ(checksum_after_steps(scenario, {on_gpu(), "aosoa", deep, 1, Tile{32, 1, 3}}), expected);
    if (on_gpu()) return;
    EXPECT_EQ(checksum_after_steps(scenario, {false, "soa", deep, 7, std::nullopt, true}), expected);
    EXPECT_EQ(checksum_after_steps(scenario, {false, "aosoa", 1, 2, Tile{32, 2, 2}}), expected);
  });
}

bool may_run_in_lockstep(const Scenario& scenario, const Way& way) {
  const Shape shape = shape_of(scenario.problem.grid, options_for(scenario, way).storage);
  return !cpu::lockstep_tilings({scenario.problem, shape, {}, {}, {}, way.threads, 0, way.tile}, 2, 2).empty();
}

TEST(Stepping, LockstepIsNotForLayersThatTheirRimsMakeTooLarge) {
  const Scenario one_row = periodic_wave(LatticeKind::d3q19, {1024, 1, 160}, Collision::bgk, Precision::fp32);
  EXPECT_FALSE(may_run_in_lockstep(one_row, {false, "soa", 2, 2}));
}

TEST(Stepping, ThreadsInLockstepGiveTheSameBits) {
  for (unsigned number = 0; number < 240; ++number) {
    const Scenario scenario = number % 4 == 3
                                  ? periodic_wave(LatticeKind::d3q19, {5 + number / 3, 1 + number % 5, 2 + number % 13},
                                                  Collision::bgk, Precision::fp32)
                                  : random_scenario(300 + number, static_cast<Precision>(number / 3 % 3));
    SCOPED_TRACE(testing::Message() << "number " << number << ": " << scenario.description());
    const int threads = 1 + static_cast<int>(number % 7), planes = static_cast<int>(scenario.problem.grid.planes());
    const Tile layer{1 << 20, 1 << 20, ceil_div(planes, threads)};
    const Way way{false, std::array{"soa", "aos", "aosoa"}[number / 4 % 3], 2 + static_cast<int>(number % 5), threads,
                  layer};
    ASSERT_TRUE(may_run_in_lockstep(scenario, way));
    EXPECT_EQ(checksum_after_steps(scenario, way), checksum_after_steps(scenario, {}));
  }
}

/// Two threads have three tiles, so one runs out of work while the other is far from done.
TEST(Stepping, ThreadsThatTakeOverPlanesGiveTheSameBits) {
  const std::pair<Scenario, Tile> flows[] = {
      {periodic_wave(LatticeKind::d3q19, {64, 48, 90}, Collision::trt, Precision::fp32), {64, 16, 90}},
      {periodic_wave(LatticeKind::d2q9, {288, 1500, 1}, Collision::trt, Precision::fp64), {96, 1, 1500}},
      {lens_in_rock(), {1 << 20, ceil_div(static_cast<int>(lens_in_rock().problem.grid.cells[1]), 3), 1 << 20}}};
  for (const auto& [scenario, tile] : flows) {
    SCOPED_TRACE(scenario.description());
    const std::uint64_t expected = checksum_after_steps(scenario, {});
    EXPECT_EQ(checksum_after_steps(scenario, {false, "soa", 4, 2, tile}), expected);
    EXPECT_EQ(checksum_after_steps(scenario, {false, "aos", 3, 2, tile}), expected);
  }
}

/// Long enough for a GPU to replay recorded passes, and for a CPU to join them. The faces change speed on the way.
TEST_P(Stepping, DoesNotDependOnHowTheStepsAreAskedFor) {
  for_each_number(6, on_gpu(), [](unsigned number) {
    Scenario scenario = random_scenario(700 + number, Precision::fp32);
    scenario.problem.drive = [varying = scenario.problem.drive](std::int64_t step) { return varying(step / 500); };
    SCOPED_TRACE(scenario.description());
    const Way way{on_gpu(), "soa", 3, 2, Tile{on_gpu() ? 32 : 1 << 20, on_gpu() ? 4 : 1 << 20, 8}};
    const auto in_pieces = open(scenario, way), at_once = open(scenario, way),
               singly = open(scenario, Way{on_gpu(), "soa", 1, 1, std::nullopt, true});  // a lean ring does neither
    constexpr int kPiece = 11, kAll = 150 * kPiece;
    for (int step = 0; step < kAll; step += kPiece) in_pieces->advance(step, kPiece);
    at_once->advance(0, kAll);
    singly->advance(0, kAll);
    EXPECT_FALSE(singly->totals().diverged_cell);
    EXPECT_EQ(in_pieces->checksum(), singly->checksum());
    EXPECT_EQ(at_once->checksum(), singly->checksum());
  });
}

TEST_P(Stepping, SkipsSolidTilesWithoutChangingTheFlow) {
  const Scenario scenario = lens_in_rock();
  const std::uint64_t expected = checksum_after_steps(scenario, {on_gpu()});
  for (const int planes : {9, 60})
    EXPECT_EQ(checksum_after_steps(scenario, {on_gpu(), "soa", 3, 2, Tile{32, 4, planes}}), expected);
  expect_matches_reference(scenario, {on_gpu(), "soa", 3, 2, Tile{32, 4, 60}}, 1e-7);
}

TEST_P(Stepping, TurnsARingThatIsLargerThanAPair) {
  const Scenario scenario = periodic_wave(LatticeKind::d3q19, {40, 6, 2}, Collision::trt, Precision::fp32);
  SlabOptions options = options_for(scenario, Way{on_gpu()});
  options.storage = {1, 2, 1, 5};
  const auto slab = open(scenario, options);
  slab->advance(0, kSteps);
  EXPECT_EQ(slab->checksum(), checksum_after_steps(scenario, {on_gpu()}));
}

TEST_P(Stepping, HandlesAnyPeriodicSize) {
  const std::pair<LatticeKind, CellIndex> grids[] = {
      {LatticeKind::d3q19, {250, 37, 3}},  {LatticeKind::d2q9, {33, 31, 1}}, {LatticeKind::d3q19, {5, 3, 2}},
      {LatticeKind::d2q9, {16, 70000, 1}}, {LatticeKind::d3q27, {1, 1, 9}},  {LatticeKind::d2q9, {9000, 1, 1}}};
  for_each_number(18, on_gpu(), [&](unsigned number) {
    const auto& [lattice, cells] = grids[number / 3];
    const Scenario scenario = periodic_wave(lattice, cells, Collision::trt, Precision::fp32);
    SCOPED_TRACE(scenario.description());
    const char* const layout = std::array{"soa", "aos", "aosoa"}[number % 3];
    const auto single = open(scenario, Way{on_gpu()}), fused = open(scenario, Way{on_gpu(), layout, 3, 2});
    const auto on_cpu = open(scenario, Way{});
    for (Slab* slab : {single.get(), fused.get(), on_cpu.get()}) slab->advance(0, kSteps);
    EXPECT_EQ(fused->execution().fused_steps, std::min<std::int64_t>(3, scenario.problem.grid.planes()));
    EXPECT_EQ(fused->checksum(), single->checksum());
    EXPECT_EQ(fused->totals().fluid_cells, cells[0] * cells[1] * cells[2]);
    const Grid& grid = scenario.problem.grid;
    EXPECT_LT(largest_difference(all_states(*fused, grid), all_states(*on_cpu, grid)), 1e-7);
  });
}

/// A rank on a ring of one, as if other ranks lay beyond a network.
class OwnNeighbour final : public Neighbours {
 public:
  explicit OwnNeighbour(bool has_mailboxes) : has_mailboxes_(has_mailboxes) {}

  bool share_one_node() const override { return false; }
  std::array<std::optional<Mailbox>, 2> open_mailboxes(std::array<bool, 2> /*connected*/, std::size_t bytes) override {
    if (!has_mailboxes_) return {};
    for (auto& box : boxes_) box.resize(bytes);
    return {Mailbox{boxes_[0], boxes_[1]}, Mailbox{boxes_[1], boxes_[0]}};
  }
  void start_exchange(const Messages& outgoing, const Messages& incoming) override {
    outgoing_ = outgoing;
    incoming_ = incoming;
  }
  void finish_exchange() override {
    for (int side = 0; side < 2; ++side) {
      for (std::size_t k = 0; k < outgoing_[side].size(); ++k) {
        std::copy(outgoing_[side][k].begin(), outgoing_[side][k].end(), incoming_[1 - side].at(k).begin());
      }
    }
  }

 private:
  bool has_mailboxes_;
  std::array<std::vector<std::byte>, 2> boxes_;
  Messages outgoing_, incoming_;
};

TEST_P(Stepping, SendingTheEndsWhileTheInteriorIsComputedChangesNothing) {
  for (const std::int64_t rows : {9, 70}) {  // a CPU packs small planes, and sends large ones from where they lie
    const Scenario scenario = periodic_wave(LatticeKind::d3q19, {40, rows, 17}, Collision::trt, Precision::fp32);
    const std::uint64_t expected = checksum_after_steps(scenario, {on_gpu()});
    for (const auto& [layout, has_mailboxes] :
         {std::pair{"soa", false}, {"aos", false}, {"soa", true}, {"aosoa", true}}) {
      if (has_mailboxes && on_gpu()) continue;  // memory can be pinned only once
      SlabOptions options = options_for(scenario, {on_gpu(), layout, 3, 2, Tile{32, 4, 8}});
      OwnNeighbour neighbour(has_mailboxes);
      options.storage = {3, 17, 3, 23};
      const auto slab = open(scenario, options);
      slab->connect(neighbour);
      slab->advance(0, kSteps);
      EXPECT_EQ(slab->checksum(), expected);
    }
  }
}

TEST(Stepping, TheChecksumTellsFlowsApart) {
  const Scenario scenario = periodic_wave(LatticeKind::d2q9, {8, 8, 1}, Collision::bgk, Precision::fp32);
  Scenario swapped = scenario;
  std::swap(swapped.initial[1], swapped.initial[2]);
  EXPECT_NE(open(scenario, Way{})->checksum(), open(swapped, Way{})->checksum());
}

TEST(Stepping, EveryInstructionSetAgrees) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    for (const Precision precision : {Precision::fp16, Precision::fp32, Precision::fp64}) {
      const Scenario scenario = random_scenario(seed, precision);
      const Way fused{false, "aosoa", 3, 2, Tile{32, 3, 5}};
      const std::uint64_t widest = checksum_after_steps(scenario, {});
      const Totals expected = open(scenario, Way{})->totals();
      for (const cpu::InstructionSet* set : cpu::supported_instruction_sets()) {
        SCOPED_TRACE(scenario.description() + ", " + set->name);
        setenv("LBM_INSTRUCTION_SET", set->name, 1);
        const bool has_fma = set != &cpu::kBaseline;
        EXPECT_EQ(checksum_after_steps(scenario, fused), has_fma ? widest : checksum_after_steps(scenario, {}));
        const Totals totals = open(scenario, fused)->totals();
        EXPECT_EQ(totals.fluid_cells, expected.fluid_cells);
        EXPECT_NEAR(totals.kinetic_energy, expected.kinetic_energy, has_fma ? 0 : 1e-5 * expected.kinetic_energy);
        if (!has_fma && precision == Precision::fp64) expect_matches_reference(scenario, fused, 1e-14);
      }
      unsetenv("LBM_INSTRUCTION_SET");
    }
  }
}

}  // namespace
}  // namespace lbm::test
