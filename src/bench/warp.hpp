#pragma once

#include <string>

#include "lbm/case.hpp"

// What a warp of the one-step kernel loads: 32 consecutive x of one row pull direction i from x - c_i.
namespace lbm::bench {

constexpr int kWarpThreads = 32;
constexpr int kSectorBytes = 32;

/// The 32-byte sectors that one load touches, as a mean over the directions and the warps of a row.
double sectors_per_load(const Case& setup);

/// An SVG drawing of the addresses that one load touches in each layout, for the case's lattice and precision.
std::string draw_warp_loads(const Case& setup);

}  // namespace lbm::bench
