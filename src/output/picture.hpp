#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lbm {

/// Equal cells that fill a rectangle. The first axis runs to the right and is fastest; the second runs up.
struct PictureGrid {
  std::array<std::int64_t, 2> cells{};
  std::array<double, 2> min{};  ///< the rectangle's corners, not cell centres
  std::array<double, 2> max{};
  std::array<std::string, 2> axis_names{"x", "y"};
};

/// More cells than this along an axis add nothing to a picture, so subsample to it.
constexpr std::int64_t kPictureCells = 1200;

struct FlowSlice {
  PictureGrid grid;
  std::string title;                ///< such as "cavity, t = 30, z = 0.5"
  std::vector<float> velocity;      ///< three per cell: to the right, up, and across the plane
  std::vector<std::uint8_t> solid;  ///< one per cell, or empty
};

// Both return the bytes of a PNG file. Values that are not finite are drawn in magenta.

/// Speed, streamlines and bodies.
std::string draw_flow(const FlowSlice& slice);
/// One value per cell.
std::string draw_scalar(const PictureGrid& grid, const std::vector<float>& values, const std::string& title,
                        const std::string& quantity);

}  // namespace lbm
