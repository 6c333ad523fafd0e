#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "import/mesh_formats.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

constexpr std::int64_t kMaxCorners = 3 * kMaxTriangles;
constexpr std::size_t kMaxConcaveCorners = 5000;  // the time to split a concave face grows with their square

/// A face as seen along the axis that shows most of it.
class FlatFace {
 public:
  FlatFace(const std::vector<Vec3>& vertices, std::span<const std::uint32_t> corners) : vertices_(vertices) {
    double largest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      double area = 0;
      for (std::size_t k = 2; k < corners.size(); ++k) area += turn(corners[0], corners[k - 1], corners[k], u, v);
      if (std::abs(area) <= largest) continue;
      largest = std::abs(area);
      u_ = area > 0 ? u : v;
      v_ = area > 0 ? v : u;
    }
  }

  /// Positive in the face's own sense of rotation.
  double turn(std::uint32_t a, std::uint32_t b, std::uint32_t c) const { return turn(a, b, c, u_, v_); }

  bool is_convex(std::span<const std::uint32_t> corners) const {
    for (std::size_t k = 0; k < corners.size(); ++k) {
      if (turn(corners[k], corners[(k + 1) % corners.size()], corners[(k + 2) % corners.size()]) < 0) return false;
    }
    return true;
  }

  bool is_ear(const std::array<std::uint32_t, 3>& ear, std::span<const std::uint32_t> corners) const {
    const auto within = [&](std::uint32_t p) {
      return turn(ear[0], ear[1], p) >= 0 && turn(ear[1], ear[2], p) >= 0 && turn(ear[2], ear[0], p) >= 0 &&
             std::none_of(ear.begin(), ear.end(), [&](std::uint32_t own) { return vertices_[own] == vertices_[p]; });
    };
    return turn(ear[0], ear[1], ear[2]) > 0 && std::none_of(corners.begin(), corners.end(), within);
  }

 private:
  double turn(std::uint32_t a, std::uint32_t b, std::uint32_t c, int u, int v) const {
    const Vec3& origin = vertices_[a];
    return (vertices_[b][u] - origin[u]) * (vertices_[c][v] - origin[v]) -
           (vertices_[b][v] - origin[v]) * (vertices_[c][u] - origin[u]);
  }

  const std::vector<Vec3>& vertices_;
  int u_ = 0;
  int v_ = 1;
};

/// Cuts triangles off a concave face until one is left, or none can be cut.
void clip_ears(const FlatFace& face, std::vector<std::uint32_t>& corners, TriangleMesh& mesh) {
  if (corners.size() > kMaxConcaveCorners) {
    throw InputError(fmt::format("a concave face has {} corners, and the limit is {}. Export the mesh as triangles",
                                 corners.size(), kMaxConcaveCorners));
  }
  for (std::size_t k = 0, misses = 0; corners.size() > 3 && misses < corners.size();) {
    const std::size_t count = corners.size();
    k = (k + 1) % count;
    const std::array ear{corners[(k + count - 1) % count], corners[k], corners[(k + 1) % count]};
    ++misses;
    if (!face.is_ear(ear, corners)) continue;
    mesh.triangles.push_back(ear);
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(k));
    misses = 0;
  }
}

void add_face(std::span<const std::uint32_t> corners, TriangleMesh& mesh) {
  std::vector<std::uint32_t> remaining;
  if (corners.size() > 3) {
    const FlatFace face(mesh.vertices, corners);
    if (!face.is_convex(corners)) {
      remaining.assign(corners.begin(), corners.end());
      clip_ears(face, remaining, mesh);
      corners = remaining;
    }
  }
  for (std::size_t k = 2; k < corners.size(); ++k) mesh.triangles.push_back({corners[0], corners[k - 1], corners[k]});
}

/// In a closed surface each edge occurs an even number of times, so their hashes cancel.
bool is_closed(const TriangleMesh& mesh) {
  std::size_t unpaired = 0;
  for (const auto& corners : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      const auto ends = std::minmax(mesh.vertices[corners[k]], mesh.vertices[corners[(k + 1) % 3]]);
      std::size_t hash = 0;
      for (const Vec3& end : {ends.first, ends.second}) {
        for (const double coordinate : end) hash = 31 * hash + std::hash<double>{}(coordinate);
      }
      unpaired ^= hash;
    }
  }
  return unpaired == 0;
}

}  // namespace

void check_triangle_count(std::int64_t count) {
  if (count > kMaxTriangles) {
    throw InputError(
        fmt::format("the mesh has more than {} triangles, which is the limit. Decimate it", kMaxTriangles));
  }
}

void check_last_line(std::string_view text, const TriangleMesh& mesh) {
  if (text.ends_with('\n') || text.ends_with('\r') || is_closed(mesh)) return;
  throw InputError(
      "the file looks truncated: it stops within a line, and its surface is open. Export or copy it again; if it is "
      "complete, end its last line");
}

void MeshBuilder::add_vertex(const Vec3& vertex) {
  constexpr double kFarthest = 1e30;
  if (!std::all_of(vertex.begin(), vertex.end(), [](double v) { return std::abs(v) < kFarthest; })) {
    throw InputError(fmt::format("vertex {} is at ({}, {}, {}), which is no finite place. Repair the mesh",
                                 vertex_count() + 1, vertex[0], vertex[1], vertex[2]));
  }
  check_triangle_count(vertex_count() / 3);
  vertices_.push_back(vertex);
}

void MeshBuilder::add_corner(std::int64_t vertex) {
  check_triangle_count(std::ssize(corners_) / 3);
  corners_.push_back(static_cast<std::uint32_t>(vertex >= 0 && vertex < kMaxCorners ? vertex : 2 * kMaxCorners));
}

void MeshBuilder::end_face() {
  const std::size_t count = corners_.size() - (face_ends_.empty() ? 0 : face_ends_.back());
  if (count < 3) {
    throw InputError(fmt::format("face {} has only {} corners, so the file is truncated or damaged. Export it again",
                                 face_ends_.size() + 1, count));
  }
  face_ends_.push_back(static_cast<std::uint32_t>(corners_.size()));
}

TriangleMesh MeshBuilder::finish() {
  if (face_ends_.empty()) throw InputError("the file holds no faces. Export a surface mesh, not points or curves");
  const std::size_t triangles = corners_.size() - 2 * face_ends_.size();
  check_triangle_count(static_cast<std::int64_t>(triangles));
  TriangleMesh mesh{std::move(vertices_), {}};
  mesh.triangles.reserve(triangles);
  for (std::size_t face = 0, begin = 0; face < face_ends_.size(); begin = face_ends_[face++]) {
    const auto corners = std::span(corners_).subspan(begin, face_ends_[face] - begin);
    if (*std::max_element(corners.begin(), corners.end()) >= mesh.vertices.size()) {
      throw InputError(fmt::format("face {} uses a vertex that is not among the file's {}. Export the mesh again",
                                   face + 1, mesh.vertices.size()));
    }
    add_face(corners, mesh);
  }
  return mesh;
}

}  // namespace lbm::formats
