#include "lbm/physics/layout.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

namespace lbm {
namespace {

TEST(Layout, HasTheseOffsets) {
  EXPECT_EQ(SoA::index_f(7, 2, 96, 9), 199);
  EXPECT_EQ(AoS::index_f(7, 2, 96, 9), 65);
  EXPECT_EQ(AoSoA::index_f(7, 2, 96, 9), 71);
  EXPECT_EQ(SoA::index_f(70, 18, 96, 19), 1798);
  EXPECT_EQ(AoS::index_f(70, 18, 96, 19), 1348);
  EXPECT_EQ(AoSoA::index_f(70, 18, 96, 19), 1798);
  EXPECT_EQ(AoSoA::index_f(33, 0, 96, 19), 609);
}

TEST(Layout, ReachesPastThirtyTwoBits) {
  constexpr std::int64_t kCells = std::int64_t{1} << 33;
  Layouts::for_each(
      [&](auto layout) { EXPECT_EQ(layout.index_f(kCells - 1, 26, kCells, 27), 27 * kCells - 1) << layout.kName; });
}

TEST(Layout, IsABijection) {
  constexpr int kCells = 5 * kRowAlignment;
  Layouts::for_each([&](auto layout) {
    for (const int directions : {9, 19, 27}) {
      const int places = kCells * directions;
      std::vector<int> uses(places);
      for (int n = 0; n < places; ++n) ++uses.at(layout.index_f(n % kCells, n / kCells, kCells, directions));
      EXPECT_EQ(uses, std::vector<int>(places, 1)) << layout.kName;
    }
  });
}

TEST(Layout, KeepsEachAlignedGroupContiguous) {
  constexpr int kCells = 5 * kRowAlignment;
  Layouts::for_each([&](auto layout) {
    for (int cell = 0; cell < kCells; ++cell) {
      const int lane = cell % layout.kContiguous;
      EXPECT_EQ(layout.index_f(cell, 4, kCells, 19), layout.index_f(cell - lane, 4, kCells, 19) + lane) << layout.kName;
    }
  });
}

}  // namespace
}  // namespace lbm
