#include "run/background_worker.hpp"

#include <gmock/gmock.h>

#include <future>

namespace lbm {
namespace {

TEST(BackgroundWorker, WorksInOrderWhileTheCallerGoesOn) {
  std::vector<int> done;
  std::promise<void> go;
  BackgroundWorker worker;
  worker.submit([&] { go.get_future().wait(); });
  for (int job = 0; job < 3; ++job) worker.submit([&done, job] { done.push_back(job); });
  EXPECT_EQ(worker.wait(4), 4U);
  go.set_value();
  EXPECT_EQ(worker.wait(), 0U);
  EXPECT_THAT(done, testing::ElementsAre(0, 1, 2));
}

TEST(BackgroundWorker, HandsAFailureToTheCallerAndDropsTheRest) {
  bool went_on = false;
  std::promise<void> go;
  BackgroundWorker worker;
  worker.submit([&] {
    go.get_future().wait();
    throw std::runtime_error("disk full");
  });
  worker.submit([&] { went_on = true; });
  go.set_value();
  EXPECT_THROW(worker.wait(), std::runtime_error);
  EXPECT_THROW(worker.submit([] {}), std::runtime_error);
  EXPECT_FALSE(went_on);
}

}  // namespace
}  // namespace lbm
