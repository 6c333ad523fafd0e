#include "cuda/device/lots.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace lbm::cuda {
namespace {

TEST(Lots, CoverEveryPlaneOfEveryTileOnce) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  for (int trial = 0; trial < 500; ++trial) {
    const int columns = up_to(6), bands = up_to(5), begin = up_to(9), planes = up_to(12);
    const Lots lots{columns, bands, trial % 2 == 0, begin, begin + planes, up_to(14), up_to(columns * bands) - 1};
    std::vector<int> visits(static_cast<std::size_t>(columns) * bands * planes);
    for (int block = 0; block < lots.count(); ++block) {
      const Lot lot = lots[block];
      ASSERT_TRUE(lot.column < columns && lot.band < bands && lot.begin < lot.end && lot.end <= lots.end);
      for (int plane = lot.begin; plane < lot.end; ++plane)
        ++visits.at(((plane - begin) * bands + lot.band) * columns + lot.column);
    }
    ASSERT_EQ(std::count(visits.begin(), visits.end(), 1), std::ssize(visits)) << "trial " << trial;
  }
}

TEST(Lots, StartWithAllChunksAtTheFaces) {
  const Lots lots{5, 3, true, 0, 20, 10, 0};
  for (int block = 0; block < lots.count(); ++block) {
    EXPECT_EQ(lots[block].column == 0 || lots[block].column == 4, block < 12) << block;
  }
}

}  // namespace
}  // namespace lbm::cuda
