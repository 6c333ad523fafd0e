#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm {

/// Large enough that a transfer's fixed cost is lost in it, and small beside any grid that strains memory.
constexpr std::int64_t kSlabBytes = 32 << 20;

inline std::int64_t planes_per_slab(std::int64_t bytes_per_plane) {
  return std::max<std::int64_t>(kSlabBytes / bytes_per_plane, 1);
}

inline std::vector<PlaneRange> slabs_of(PlaneRange planes, std::int64_t thickness) {
  std::vector<PlaneRange> slabs;
  for (std::int64_t begin = planes.begin; begin < planes.end; begin += thickness) {
    slabs.push_back({begin, std::min(begin + thickness, planes.end)});
  }
  return slabs;
}

/// `index` brought into [0, count), as across a periodic face.
inline std::int64_t wrap(std::int64_t index, std::int64_t count) { return (index % count + count) % count; }

}  // namespace lbm
