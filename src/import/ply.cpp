#include <algorithm>
#include <cmath>

#include "import/mesh_formats.hpp"
#include "import/scalars.hpp"
#include "import/words.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

enum class Encoding { text, little_endian, big_endian };

struct Property {
  ScalarType type = ScalarType::float32;
  std::optional<ScalarType> count_type;  ///< of a list
  int axis = -1;                         ///< of a vertex's coordinate
  bool lists_corners = false;
};

struct Element {
  std::string_view name;
  std::int64_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  Encoding encoding = Encoding::text;
  std::vector<Element> elements;
};

ScalarType parse_type(const Words& words, std::string_view word) {
  constexpr std::array<std::string_view, 8> kClassicNames{"uchar", "char", "ushort", "short",
                                                          "uint",  "int",  "float",  "double"};
  for (std::size_t k = 0; k < kClassicNames.size(); ++k) {
    if (is(word, kClassicNames[k]) || is(word, kVoxelTypeNames[k])) return static_cast<ScalarType>(k);
  }
  words.fail("a type such as float or int", word);
}

Encoding parse_encoding(Words& words) {
  const std::string_view word = words.next_in_line();
  if (is(word, "ascii")) return Encoding::text;
  if (is(word, "binary_little_endian")) return Encoding::little_endian;
  if (is(word, "binary_big_endian")) return Encoding::big_endian;
  words.fail("ascii, binary_little_endian or binary_big_endian", word);
}

Property parse_property(Words& words, std::string_view element) {
  Property property;
  std::string_view word = words.next_in_line();
  if (is(word, "list")) {
    property.count_type = parse_type(words, words.next_in_line());
    word = words.next_in_line();
  }
  property.type = parse_type(words, word);
  const std::string_view name = words.next_in_line();
  if (property.count_type) {
    property.lists_corners = is(element, "face") && (is(name, "vertex_indices") || is(name, "vertex_index"));
  } else if (is(element, "vertex")) {
    property.axis = is(name, "x") ? 0 : is(name, "y") ? 1 : is(name, "z") ? 2 : -1;
  }
  return property;
}

Header parse_header(Words& words) {
  Header header;
  words.expect(words.next(), "ply");
  for (std::string_view word = words.next(); !is(word, "end_header"); word = words.next()) {
    if (is(word, "format")) {
      header.encoding = parse_encoding(words);
    } else if (is(word, "element")) {
      header.elements.push_back({words.next_in_line(), words.whole_number(words.next_in_line()), {}});
      if (is(header.elements.back().name, "face")) check_triangle_count(header.elements.back().count);
    } else if (is(word, "property") && !header.elements.empty()) {
      header.elements.back().properties.push_back(parse_property(words, header.elements.back().name));
    } else if (word.empty() || !is_keyword(word)) {  // some exporters do not mark their comments
      words.fail(R"("element", "property" or "end_header")", word);
    }
    words.skip_line();
  }
  words.skip_line();
  return header;
}

/// The numbers after the header, one by one.
class Values {
 public:
  Values(Words& words, Encoding encoding) : words_(words), bytes_(words.rest()), encoding_(encoding) {}

  double next(ScalarType type) {
    if (encoding_ == Encoding::text) return words_.number(words_.next());
    const std::size_t size = size_of(type);
    if (bytes_.size() < size) {
      throw InputError("the file is truncated: it holds less than its header lists. Export or copy it again");
    }
    std::array<char, sizeof(double)> value{};
    for (std::size_t k = 0; k < size; ++k) value[k] = bytes_[encoding_ == Encoding::big_endian ? size - 1 - k : k];
    bytes_.remove_prefix(size);
    return with_scalar(type, [&](auto zero) { return static_cast<double>(load<decltype(zero)>(value.data())); });
  }

  std::int64_t next_count(ScalarType type) {
    const double value = next(type);
    if (!(value >= 0 && value <= 3 * kMaxTriangles) || value != std::floor(value)) {
      throw InputError("a count or a vertex number is out of range, so the data do not match the header");
    }
    return static_cast<std::int64_t>(value);
  }

  void expect_end() {
    if (encoding_ != Encoding::text) return;
    const std::string_view word = words_.next();
    if (!word.empty()) throw InputError("the file holds more than its header lists. Export it again");
  }

 private:
  Words& words_;
  std::string_view bytes_;
  Encoding encoding_;
};

void parse_list(const Property& property, Values& values, MeshBuilder& builder) {
  for (std::int64_t left = values.next_count(*property.count_type); left > 0; --left) {
    if (property.lists_corners) {
      builder.add_corner(values.next_count(property.type));
    } else {
      values.next(property.type);
    }
  }
  if (property.lists_corners) builder.end_face();
}

void parse_element(const Element& element, Values& values, MeshBuilder& builder) {
  const bool is_vertex = is(element.name, "vertex");
  unsigned axes = 0;
  for (const Property& property : element.properties) axes |= property.axis >= 0 ? 1U << property.axis : 0;
  if (is_vertex && axes != 0b111) throw InputError("the header gives the vertices no x, y and z");
  if (element.properties.empty()) return;

  for (std::int64_t k = 0; k < element.count; ++k) {
    Vec3 vertex{};
    for (const Property& property : element.properties) {
      if (property.count_type) {
        parse_list(property, values, builder);
      } else if (const double value = values.next(property.type); property.axis >= 0) {
        vertex[property.axis] = value;
      }
    }
    if (is_vertex) builder.add_vertex(vertex);
  }
}

}  // namespace

void check_ply_header(std::string_view start) {
  if (start.find("\nend_header") == start.npos) return;
  Words words(start);
  parse_header(words);
}

TriangleMesh parse_ply(std::string_view bytes) {
  Words words(bytes);
  const Header header = parse_header(words);
  Values values(words, header.encoding);
  MeshBuilder builder;
  for (const Element& element : header.elements) parse_element(element, values, builder);
  values.expect_end();
  TriangleMesh mesh = builder.finish();
  if (header.encoding == Encoding::text) check_last_line(bytes, mesh);
  return mesh;
}

}  // namespace lbm::formats
