#pragma once

#include <cstdint>
#include <istream>
#include <string_view>
#include <vector>

#include "import/mesh.hpp"

// These formats are parsed here because Assimp accepts truncated text files and refuses upper-case keywords. Finding
// out whether a file is complete takes as much as reading it.
namespace lbm::formats {

TriangleMesh parse_stl(std::string_view bytes);
TriangleMesh parse_obj(std::string_view text);
TriangleMesh parse_ply(std::string_view bytes);

// These refuse a file whose start announces too many triangles.
void check_stl_header(std::string_view start, std::int64_t file_bytes);
void check_ply_header(std::string_view start);
/// Reads on to the end, and keeps nothing. It may count too few, but never too many.
std::int64_t count_obj_triangles(std::istream& stream);

/// Collects a file's vertices and faces, in any order, within the limits.
class MeshBuilder {
 public:
  std::int64_t vertex_count() const { return std::ssize(vertices_); }
  void add_vertex(const Vec3& vertex);
  /// Counted from zero.
  void add_corner(std::int64_t vertex);
  void end_face();

  /// Splits the faces into triangles, concave ones too.
  TriangleMesh finish();

 private:
  std::vector<Vec3> vertices_;
  std::vector<std::uint32_t> corners_;
  std::vector<std::uint32_t> face_ends_;
};

void check_triangle_count(std::int64_t count);

/// For formats without an end mark: refuses text that stops within a line while its surface is still open.
void check_last_line(std::string_view text, const TriangleMesh& mesh);

}  // namespace lbm::formats
