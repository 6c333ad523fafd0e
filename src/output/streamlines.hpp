#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "output/canvas.hpp"

namespace lbm {

/// The flow's unit direction at a point, or nothing where it has none.
using Direction = std::function<std::optional<Pixel>(Pixel)>;

/// Streamlines about `separation` apart that fill the rectangle from (0, 0) to `size`, each running downstream
/// (Jobard and Lefer, "Creating evenly-spaced streamlines of arbitrary density", 1997).
std::vector<Path> trace_streamlines(const Direction& direction, Pixel size, float separation);

/// Small chevrons along the lines.
std::vector<Path> arrowheads(const std::vector<Path>& lines);

}  // namespace lbm
