#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm {

constexpr std::int64_t kMaxTriangles = 100'000'000;

/// Triangles as a file lists them. Vertices may repeat, and the winding may be mixed.
struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// Applied in this order, about the mesh's own origin.
struct MeshPlacement {
  double scale = 1;
  Vec3 rotate{};  ///< degrees about x, then y, then z, by the right-hand rule
  Vec3 translate{};
};

/// Reads an STL, OBJ or PLY file, by its extension. Throws InputError unless the file is complete and has a triangle.
TriangleMesh read_mesh(const std::filesystem::path& file);

void place(TriangleMesh& mesh, const MeshPlacement& placement);

}  // namespace lbm
