#include "import/mesh_formats.hpp"
#include "import/words.hpp"

namespace lbm::formats {
namespace {

/// Corners read "v", "v/vt", "v//vn" or "v/vt/vn". They count from 1, or back from the latest vertex.
void parse_face(Words& words, MeshBuilder& builder) {
  for (auto word = words.next_in_line(); !word.empty() && word[0] != '#'; word = words.next_in_line()) {
    const std::int64_t number = words.whole_number(word.substr(0, word.find('/')));
    builder.add_corner(number < 0 ? builder.vertex_count() + number : number - 1);
  }
  builder.end_face();
}

}  // namespace

TriangleMesh parse_obj(std::string_view text) {
  Words words(text);
  MeshBuilder builder;
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (is(word, "v")) {
      Vec3 vertex{};
      for (double& coordinate : vertex) coordinate = words.number(words.next_in_line());
      builder.add_vertex(vertex);
    } else if (is(word, "f")) {
      parse_face(words, builder);
    } else if (word[0] != '#') {  // normals, materials, groups and the like
      if (!is_keyword(word)) words.fail(R"(a keyword such as "v" or "f")", word);
      while (!words.next_in_line().empty()) continue;
    }
    words.skip_line();
  }
  TriangleMesh mesh = builder.finish();
  check_last_line(text, mesh);
  return mesh;
}

}  // namespace lbm::formats
