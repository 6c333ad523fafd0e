#pragma once

#include <gtest/gtest.h>

#include <string>

#include "cuda/runtime.hpp"

namespace lbm::test {

/// A fixture whose tests run on the CPU and on the GPU, and skip visibly where there is none.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (on_gpu() && cuda::find_gpus().gpus.empty()) GTEST_SKIP() << "no GPU: " << cuda::find_gpus().why_none;
  }
  static bool on_gpu() { return GetParam() == "gpu"; }
};

}  // namespace lbm::test

#define LBM_TEST_ON_EACH_DEVICE(Suite)                                                              \
  class Suite : public lbm::test::OnEachDevice {}; /* NOLINT(bugprone-macro-parentheses): a name */ \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; })
