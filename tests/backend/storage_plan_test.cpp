#include "backend/storage_plan.hpp"

#include <gtest/gtest.h>

#include <random>

namespace lbm {
namespace {

StorageNeed cube_of(std::int64_t side, int value_bytes, int geometry_bytes) {
  StorageNeed need;
  need.grid.dimensions = 3;
  need.grid.cells = {side, side, side};
  need.planes = side;
  need.population_bytes = 19 * value_bytes;
  need.geometry_bytes = geometry_bytes;
  need.fused_steps = 4;
  return need;
}

TEST(StoragePlan, IsAPairOfBuffersWhenMemoryAllows) {
  const StorageNeed need = cube_of(512, 4, 0);
  const StoragePlan pair = plan_storage(need, 80e9);
  EXPECT_EQ(pair.slots(), 2 * 512);
  EXPECT_NEAR(pair.bytes / static_cast<double>(need.grid.cell_count()), 152, 0.5);
  EXPECT_FALSE(plan_storage(need, pair.bytes).is_lean());
  EXPECT_TRUE(plan_storage(need, pair.bytes - 1).is_lean());
}

TEST(StoragePlan, TakesAtMost87And47BytesPerCellWhenMemoryIsShort) {
  for (const std::int64_t side : {512, 960}) {
    for (const auto& [value_bytes, most] : {std::pair{4, 87}, {2, 47}}) {
      for (const int geometry_bytes : {0, 4}) {
        SCOPED_TRACE(testing::Message() << side << " cubed, " << value_bytes << " and " << geometry_bytes << " bytes");
        const StorageNeed need = cube_of(side, value_bytes, geometry_bytes);
        const auto cells = static_cast<double>(need.grid.cell_count());
        for (const int budget : {most, most * 3 / 2}) {
          const StoragePlan plan = plan_storage(need, budget * cells);
          EXPECT_LE(plan.bytes / cells, most);
          EXPECT_EQ(plan.fused_steps, need.fused_steps);
        }
      }
    }
  }
}

TEST(StoragePlan, KeepsToAnyBudgetThatTheSmallestPlanMeets) {
  std::mt19937 random(1);
  const auto up_to = [&](unsigned most) { return 1 + static_cast<int>(random() % most); };
  for (int trial = 0; trial < 5000; ++trial) {
    StorageNeed need = cube_of(up_to(200), 2 * up_to(2), 4 * (trial % 2));
    need.fused_steps = std::min(up_to(12), static_cast<int>(need.planes));
    need.has_neighbours = trial % 3 == 0;
    const double budget = plan_storage(need, 0).bytes * (1 + 0.01 * (up_to(130) - 1));
    const StoragePlan plan = plan_storage(need, budget);
    ASSERT_LE(plan.bytes, budget) << trial;
    ASSERT_LE(plan.fused_steps, need.fused_steps) << trial;
    // A lean pass needs room for at least one plane beyond those that it still reads.
    ASSERT_TRUE(!plan.is_lean() || plan.spare > plan.fused_steps) << trial;
    ASSERT_TRUE(plan.ghosts >= plan.fused_steps || !(plan.is_lean() || need.has_neighbours)) << trial;
  }
}

TEST(StoragePlan, SharesPlanesEvenlyAndInOrder) {
  const std::int64_t starts[] = {0, 26, 51, 76, 101};
  for (int rank = 0; rank < 4; ++rank) {
    EXPECT_EQ(planes_of_rank(101, rank, 4).begin, starts[rank]);
    EXPECT_EQ(planes_of_rank(101, rank, 4).end, starts[rank + 1]);
  }
}

}  // namespace
}  // namespace lbm
