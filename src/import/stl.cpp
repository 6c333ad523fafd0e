#include <fmt/core.h>

#include "import/mesh_formats.hpp"
#include "import/scalars.hpp"
#include "import/words.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

constexpr std::size_t kHeaderBytes = 84;  // 80 free ones, then the number of triangles
constexpr std::size_t kTriangleBytes = 50;

/// Binary files may start with "solid" too, but the top byte of any allowed count is no character of text.
bool is_binary(std::string_view bytes) {
  static_assert(kMaxTriangles >> 24 < '\t');
  return bytes.size() >= kHeaderBytes && static_cast<unsigned char>(bytes[kHeaderBytes - 1]) < '\t';
}

std::uint32_t count_in_header(std::string_view bytes) { return load<std::uint32_t>(&bytes[kHeaderBytes - 4]); }

void add_corner_at(const Vec3& position, MeshBuilder& builder) {
  builder.add_corner(builder.vertex_count());
  builder.add_vertex(position);
}

TriangleMesh parse_binary(std::string_view bytes) {
  const std::uint32_t count = count_in_header(bytes);
  const std::size_t needed = kHeaderBytes + kTriangleBytes * count;
  // Some exporters pad the file, but further triangles mean that the count is wrong.
  if (bytes.size() < needed || bytes.find_first_not_of('\0', needed + kTriangleBytes - 1) != bytes.npos) {
    throw InputError(
        fmt::format("the file is {}: its {} triangles take {} bytes, but it has {}. Export or copy it again",
                    bytes.size() < needed ? "truncated" : "damaged", count, needed, bytes.size()));
  }
  MeshBuilder builder;
  for (std::size_t offset = kHeaderBytes; offset < needed; offset += kTriangleBytes) {
    const auto normal_and_corners = load<std::array<std::array<float, 3>, 4>>(&bytes[offset]);
    for (int k = 1; k <= 3; ++k) {
      add_corner_at({normal_and_corners[k][0], normal_and_corners[k][1], normal_and_corners[k][2]}, builder);
    }
    builder.end_face();
  }
  return builder.finish();
}

void parse_facet(Words& words, MeshBuilder& builder) {
  std::string_view word = words.next();
  if (is(word, "normal")) {  // often missing, zero or not a number, and never needed
    word = words.next();
    for (int skipped = 0; skipped < 3 && !is(word, "outer"); ++skipped) word = words.next();
  }
  words.expect(word, "outer");
  words.expect(words.next(), "loop");
  for (word = words.next(); is(word, "vertex"); word = words.next()) {
    add_corner_at({words.number(words.next()), words.number(words.next()), words.number(words.next())}, builder);
  }
  words.expect(word, "endloop");
  words.expect(words.next(), "endfacet");
  builder.end_face();
}

TriangleMesh parse_text(std::string_view text) {
  Words words(text);
  MeshBuilder builder;
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    words.expect(word, "solid");
    words.skip_line();
    for (word = words.next(); is(word, "facet"); word = words.next()) parse_facet(words, builder);
    if (!is(word.substr(0, 8), "endsolid")) words.fail(R"("facet" or "endsolid")", word);
    words.skip_line();
  }
  return builder.finish();
}

}  // namespace

void check_stl_header(std::string_view start, std::int64_t file_bytes) {
  if (start.size() < kHeaderBytes) return;
  const std::uint32_t count = count_in_header(start);
  // A count far past the limit looks like text, but the size gives it away.
  const bool has_that_size = static_cast<std::size_t>(file_bytes) == kHeaderBytes + kTriangleBytes * count;
  if (is_binary(start) || has_that_size) check_triangle_count(count);
}

TriangleMesh parse_stl(std::string_view bytes) { return is_binary(bytes) ? parse_binary(bytes) : parse_text(bytes); }

}  // namespace lbm::formats
