#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/curves.hpp"
#include "output/html.hpp"

namespace lbm::bench {

struct NamedFigure {
  std::string name;  ///< fit for a file
  Figure figure;
};

/// MLUPS against size for each curve of several sizes, SoA/AoS for all of those, and bars for the other rows.
std::vector<NamedFigure> speed_charts(std::span<const Curve> curves);

}  // namespace lbm::bench
