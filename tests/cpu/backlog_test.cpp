#include "cpu/backlog.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace lbm::cpu {
namespace {

constexpr int kSteps = 4;

std::pair<int, int> ends_of(Interval interval) { return {interval.begin, interval.end}; }

TEST(Backlog, CutsTheFarPlanesOffTheLargestRest) {
  Backlog backlog(3);
  backlog.open(0, {{0, 256}, {0, 16}, {0, 100}});
  backlog.open(1, {{0, 256}, {16, 32}, {0, 100}});
  backlog.secure(0, 70);
  backlog.secure(1, 36);

  const TileBox taken = backlog.take_over(kSteps).value_or(TileBox{});
  EXPECT_EQ(ends_of(taken.rows), std::pair(16, 32));
  EXPECT_EQ(ends_of(taken.planes), std::pair(70, 100));
  EXPECT_EQ(ends_of(backlog.secure(1, 40)), std::pair(40, 70));
  EXPECT_EQ(ends_of(backlog.secure(1, 90)), std::pair(70, 70));
}

TEST(Backlog, LeavesWhatIsNotWorthStartingFor) {
  Backlog backlog(2);
  EXPECT_FALSE(backlog.take_over(kSteps));
  backlog.open(0, {{0, 256}, {0, 16}, {0, kSteps + 1}});
  backlog.open(1, {{0, 32}, {0, 1}, {0, 100}});
  EXPECT_FALSE(backlog.take_over(kSteps));
}

}  // namespace
}  // namespace lbm::cpu
