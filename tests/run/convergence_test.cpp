#include "run/convergence.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

namespace lbm {
namespace {

constexpr double kTolerance = 1e-3;
constexpr std::int64_t kNever = -1;

std::int64_t stopping_step(const std::function<double(double)>& velocity, std::int64_t every = 120,
                           std::int64_t earliest = 0) {
  Convergence convergence(kTolerance, earliest);
  for (std::int64_t step = 0; step < 3'000'000; step += every) {
    if (convergence.wants(step)) convergence.add(step, {velocity(static_cast<double>(step))});
    if (convergence.converged()) return step;
  }
  return kNever;
}

TEST(Convergence, StopsWhenTheTrueRemainderIsJustWithinTolerance) {
  for (const double decay_steps : {2e3, 3e4, 2e5}) {
    for (const std::int64_t every : {1, 120, 700}) {
      const auto step =
          static_cast<double>(stopping_step([&](double t) { return 1 - std::exp(-t / decay_steps); }, every));
      EXPECT_LT(std::exp(-step / decay_steps), kTolerance) << decay_steps << " " << every;
      EXPECT_GT(std::exp(-step / decay_steps), kTolerance / 5) << decay_steps << " " << every;
    }
  }
}

TEST(Convergence, IsNotFooledByGrowthOrOscillation) {
  EXPECT_EQ(stopping_step([](double t) { return 1 + 1e-7 * t; }), kNever);
  Convergence convergence(kTolerance, 0);
  for (std::int64_t step = 0; step < 3'000'000 && !convergence.converged(); step += 120) {
    const double phase = static_cast<double>(step) / 431;
    if (convergence.wants(step)) convergence.add(step, {1 + 0.05 * std::sin(phase), 0.05 * std::cos(phase)});
  }
  EXPECT_FALSE(convergence.converged());
}

TEST(Convergence, AcceptsRestAndDecayToRestButNotTooEarly) {
  EXPECT_EQ(stopping_step([](double) { return 0.0; }, 100, 5000), 5200);
  const auto step = static_cast<double>(stopping_step([](double t) { return std::exp(-t / 1e4); }));
  EXPECT_LT(std::exp(-step / 1e4), kTolerance);
  EXPECT_GT(std::exp(-step / 1e4), 1e-8);
}

TEST(Convergence, GoesOnFromItsSavedStateInBoundedMemory) {
  Convergence unbroken(kTolerance, 0);
  Convergence resumed(kTolerance, 0);
  for (std::int64_t step = 0; step < 100'000; step += 7) {
    const std::vector<double> velocities{2, 1 - std::exp(-static_cast<double>(step) / 3e4)};
    if (step == 70'000) resumed.restore(unbroken.save());
    if (unbroken.wants(step)) unbroken.add(step, velocities);
    if (step >= 70'000 && resumed.wants(step)) resumed.add(step, velocities);
  }
  EXPECT_TRUE(unbroken.remaining());
  EXPECT_EQ(resumed.save(), unbroken.save());
  EXPECT_LT(unbroken.save().size(), 3 * 150U);
}

}  // namespace
}  // namespace lbm
