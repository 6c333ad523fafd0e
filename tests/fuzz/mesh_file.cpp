// Fuzzes the STL, OBJ and PLY parsers: each gets every input.

#include <cstddef>
#include <cstdint>

#include "import/mesh_formats.hpp"
#include "lbm/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto parse : {lbm::formats::parse_stl, lbm::formats::parse_obj, lbm::formats::parse_ply}) {
    try {
      const lbm::TriangleMesh mesh = parse({reinterpret_cast<const char*>(data), size});
      for (const auto& corners : mesh.triangles) {
        for (const std::uint32_t corner : corners) {
          if (corner >= mesh.vertices.size()) __builtin_trap();
        }
      }
    } catch (const lbm::InputError&) {
      continue;
    }
  }
  return 0;
}
