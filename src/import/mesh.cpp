#include "import/mesh.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "import/input_file.hpp"
#include "import/mesh_formats.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

constexpr std::int64_t kMaxMeshBytes = std::int64_t{8} << 30;
constexpr std::int64_t kMostHeaderBytes = 1 << 20;
/// An OBJ file has no header. A smaller one is not worth reading twice.
constexpr std::int64_t kCountedObjBytes = 8 * kMaxTriangles;

/// Refuses what is past a limit before it takes any memory.
std::string read_within_limits(const std::filesystem::path& path, const std::string& extension) {
  formats::InputFile file(path);
  if (file.size > kMaxMeshBytes) {
    throw InputError(fmt::format("the file has {} bytes, and the limit is {}. Decimate it", file.size, kMaxMeshBytes));
  }
  if (extension == ".stl") formats::check_stl_header(file.read_start(kMostHeaderBytes), file.size);
  if (extension == ".ply") formats::check_ply_header(file.read_start(kMostHeaderBytes));
  if (extension == ".obj" && file.size > kCountedObjBytes) {
    formats::check_triangle_count(formats::count_obj_triangles(file.stream));
  }
  return file.read_start(file.size);
}

TriangleMesh parse_file(const std::filesystem::path& file) {
  const std::string extension = formats::extension_of(file);
  const auto parse = extension == ".stl"   ? formats::parse_stl
                     : extension == ".obj" ? formats::parse_obj
                     : extension == ".ply" ? formats::parse_ply
                                           : nullptr;
  if (parse == nullptr) throw InputError("a mesh must be an .stl, .obj or .ply file. Export it as one of these");
  const std::string bytes = read_within_limits(file, extension);
  try {
    return parse(bytes);
  } catch (const InputError&) {
    if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) throw;
    throw InputError("the file is UTF-16 text. Save it as UTF-8");
  }
}

}  // namespace

TriangleMesh read_mesh(const std::filesystem::path& file) {
  return formats::with_file_named(file, fmt::format("Decimate it; the limit is {} triangles", kMaxTriangles),
                                  [&] { return parse_file(file); });
}

void place(TriangleMesh& mesh, const MeshPlacement& placement) {
  Vec3 cosines{};
  Vec3 sines{};
  for (int a = 0; a < 3; ++a) {
    cosines[a] = std::cos(placement.rotate[a] * std::numbers::pi / 180);
    sines[a] = std::sin(placement.rotate[a] * std::numbers::pi / 180);
  }
  for (Vec3& vertex : mesh.vertices) {
    for (int a = 0; a < 3; ++a) {
      const double u = vertex[(a + 1) % 3];
      const double v = vertex[(a + 2) % 3];
      vertex[(a + 1) % 3] = cosines[a] * u - sines[a] * v;
      vertex[(a + 2) % 3] = sines[a] * u + cosines[a] * v;
    }
    for (int a = 0; a < 3; ++a) vertex[a] = placement.scale * vertex[a] + placement.translate[a];
  }
}

}  // namespace lbm
