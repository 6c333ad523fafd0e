#include "run/flow_slice.hpp"

#include <gmock/gmock.h>

#include "run/prepared_case.hpp"

namespace lbm {
namespace {

FlowSlice slice_of(const std::vector<std::string>& overrides) {
  const Case setup = parse_case(R"yaml(
flow: {reynolds: 10, length: 1, velocity: 1}
domain: {size: [1, 1, 1], resolution: 8}
initial: {velocity: [x/4, y/4, z/4]}
compute: {threads: 1}
run: {until: 1}
)yaml",
                                overrides);
  const PreparedCase prepared(setup);
  const std::unique_ptr<Backend> backend = open_backend(setup, prepared.scene, prepared.placement);
  set_initial_state(setup, *backend, 1);
  return slice_flow(setup, prepared.scene, *backend, 0);
}

TEST(FlowSlice, ShowsThePlaneInWhichTheFlowIsDriven) {
  using testing::ElementsAre;
  EXPECT_THAT(slice_of({}).grid.axis_names, ElementsAre("x", "y"));
  EXPECT_THAT(slice_of({"boundaries.xmin.velocity=[0, 0, 1]"}).grid.axis_names, ElementsAre("x", "z"));
  const FlowSlice slice = slice_of({"flow.acceleration=[0, 1, 0]", "domain.periodic=[x, y]"});
  EXPECT_THAT(slice.grid.axis_names, ElementsAre("y", "z"));
  const std::vector<float> second_cell(slice.velocity.begin() + 3, slice.velocity.begin() + 6);
  EXPECT_THAT(second_cell, testing::Pointwise(testing::FloatNear(1e-6F), {1.5F / 32, 0.5F / 32, 4.5F / 32}));
}

TEST(FlowSlice, PassesThroughALoneBodyAndSubsamplesALongGrid) {
  const FlowSlice slice =
      slice_of({"initial=null", "domain.size=[300, 1, 1]", "bodies.block.box={min: [0, 0, 0], max: [150, 1, 0.25]}"});
  EXPECT_THAT(slice.grid.cells, testing::ElementsAre(kPictureCells, 8));
  EXPECT_EQ(std::count(slice.solid.begin(), slice.solid.end(), 1), kPictureCells * 8 / 2);
}

}  // namespace
}  // namespace lbm
