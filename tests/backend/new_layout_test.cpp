#include <gtest/gtest.h>

#include "backend/scenario.hpp"
#include "support/on_each_device.hpp"

// The definition serves the host as code and the GPU's compiler as text.
#define DEFINE_AND_QUOTE(...) \
  __VA_ARGS__                 \
  constexpr const char* kDefinition = #__VA_ARGS__;

// Groups of four cells, with the groups in reverse order: unlike any layout that lbm has.
DEFINE_AND_QUOTE(struct ReversedQuads {
  static constexpr const char* kName = "reversed_quads";
  static constexpr int kContiguous = 4;
  template <class Int>
  static constexpr Int index_f(Int cell, int direction, Int cells, int directions) {
    return (cells / 4 - 1 - cell / 4) * 4 * directions + Int(direction) * 4 + cell % 4;
  }
};)

namespace lbm::test {
namespace {

LBM_TEST_ON_EACH_DEVICE(NewLayout);

TEST_P(NewLayout, GivesTheSameBits) {
  for (const unsigned seed : {3U, 4U}) {
    const Scenario scenario = random_scenario(seed, Precision::fp32);
    SlabOptions options = options_for(scenario, {on_gpu(), "soa", 3, 2, Tile{32, 4, 8}});
    const auto usual = open(scenario, options);
    options.layout = bind_layout<ReversedQuads>();
    options.layout.device_source = kDefinition;
    const auto reversed = open(scenario, options);
    usual->advance(0, 10);
    reversed->advance(0, 10);
    EXPECT_EQ(reversed->checksum(), usual->checksum());
  }
}

}  // namespace
}  // namespace lbm::test
