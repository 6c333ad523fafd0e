#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/curves.hpp"

namespace lbm::bench {

/// What the figures say, in words.
struct Verdict {
  std::string answer;                ///< for the largest grid, at one step per pass if that was timed
  std::vector<std::string> details;  ///< one paragraph for each curve that has both SoA and AoS
};

Verdict verdict_of(std::span<const Curve> curves);

}  // namespace lbm::bench
