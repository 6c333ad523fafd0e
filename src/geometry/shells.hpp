#pragma once

#include <cstdint>
#include <vector>

#include "geometry/lattice_space.hpp"

namespace lbm::geometry {

/// A mesh split into shells, each of which is closed, so that the parity of a ray's crossings tells inside from out.
struct Shells {
  static constexpr std::uint32_t kSheet = ~0U;  ///< the shell of a triangle that encloses nothing

  struct Triangle {
    std::array<std::uint32_t, 3> corners{};
    std::uint32_t shell = 0;
    bool is_patch = false;  ///< closes a hole, but is no wall
  };

  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  std::vector<int> signs;  ///< of each shell: 1 for a solid, -1 for a cavity in another
  std::int64_t solid_count = 0;
  std::int64_t open_edges = 0;
};

/// Equal vertices are one. A shell with large holes is a sheet, unless `close_all`.
Shells find_shells(const std::vector<Vec3>& vertices, const std::vector<std::array<std::uint32_t, 3>>& triangles,
                   bool close_all);

}  // namespace lbm::geometry
