#include <iterator>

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

std::int64_t count_obj_triangles(std::istream& stream) {
  std::int64_t triangles = 0;
  std::int64_t corners = -1;  // so far in a face's line; -1 in any other
  char previous = '\n';
  for (std::istreambuf_iterator<char> next(stream), end; next != end; previous = *next++) {
    const char c = *next;
    if (c == 'f' && previous == '\n') {
      corners = 0;
    } else if (c == '\n' || c == '\r' || c == '#' || c == '\\' || (previous == 'f' && c != ' ')) {
      corners = -1;
    } else if (corners >= 0 && previous == ' ' && c > ' ' && ++corners > 2) {
      ++triangles;
    }
  }
  return triangles;
}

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
