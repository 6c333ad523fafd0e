#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lbm/results.hpp"

namespace lbm {

using Identity = std::map<std::string, std::string>;  ///< as Case::identity

/// All that a checkpoint holds besides the grid.
struct SavedState {
  std::int64_t step = 0;
  Identity identity;
  Table history;
  std::map<std::string, std::vector<double>> arrays;  ///< each named by the monitor that keeps it
};

}  // namespace lbm
