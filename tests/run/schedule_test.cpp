#include "run/schedule.hpp"

#include <gmock/gmock.h>

#include "run/pacer.hpp"

namespace lbm {
namespace {

Case case_with_rows_every(std::int64_t every) {
  Case setup;
  setup.grid.cells = {100, 100, 100};
  setup.output.every = every;
  setup.run.steps = 10'000;
  return setup;
}

std::vector<std::int64_t> stops_of(const Schedule& schedule) {
  std::vector<std::int64_t> stops{schedule.next_after(0)};
  while (stops.back() < schedule.last_step()) stops.push_back(schedule.next_after(stops.back()));
  return stops;
}

TEST(Schedule, StopsAtEveryEventAndNowhereElse) {
  Case setup = case_with_rows_every(40);
  setup.output.fields = {{Field::velocity}, 50, {}};
  setup.run.checkpoint_steps = 75;
  EXPECT_THAT(stops_of(Schedule(setup, 101)), testing::ElementsAre(40, 50, 75, 80, 100, 101));
  EXPECT_THAT(stops_of(Schedule(case_with_rows_every(1'000'000), 5000)), testing::ElementsAre(2400, 4800, 5000));
}

TEST(Schedule, NoFlowIsSteadyWhileAFactorChanges) {
  Case setup = case_with_rows_every(40);
  EXPECT_EQ(earliest_steady_step(setup, 1e-3), 200);
  setup.faces[0].factor.formula = "min(t/3000, 1)";
  EXPECT_NEAR(static_cast<double>(earliest_steady_step(setup, 1e-3)), 3200, 10);
  setup.faces[0].factor.formula = "1 + sin(t*2*pi*4096/10000)";
  EXPECT_GT(earliest_steady_step(setup, 1e-3), setup.run.steps);
}

TEST(Pacer, CutsSlowWorkIntoWholePassesAndLeavesFastWorkWhole) {
  Pacer pacer(case_with_rows_every(40), 3, 0, Clock::now());
  pacer.count_piece(3, 30);
  EXPECT_EQ(pacer.longest_piece(), 3);
  pacer.count_piece(40, 1);
  EXPECT_EQ(pacer.longest_piece(), 18);
  pacer.count_piece(120, 120e-6);
  EXPECT_GT(pacer.longest_piece(), 100'000);
}

TEST(Pacer, LeavesTimeToSaveALargeGrid) {
  Case setup = case_with_rows_every(40);
  setup.run.wall_seconds = 3600;
  for (const std::int64_t bytes : {std::int64_t{1'000'000}, std::int64_t{70'000'000'000}}) {
    Pacer pacer(setup, 3, bytes, Clock::now() - std::chrono::seconds(3400));
    EXPECT_FALSE(pacer.out_of_time()) << "before the first step";
    pacer.count_piece(3, 0.1);
    EXPECT_EQ(pacer.out_of_time(), bytes > 1'000'000);
  }
}

}  // namespace
}  // namespace lbm
