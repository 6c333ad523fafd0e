#include "import/mesh.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

// A tetrahedron of volume 1.
constexpr std::array<std::array<float, 3>, 4> kCorners{{{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}, {0, 0, 2}}};
constexpr std::array<std::array<int, 3>, 4> kTriangles{{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};

template <class Value>
std::string bytes_of(Value value, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string text_of(int corner) {
  return fmt::format("{:.1f} {:.1f} {:.1f}\n", kCorners[corner][0], kCorners[corner][1], kCorners[corner][2]);
}

std::string text_stl() {
  std::string text = "solid a part\n";
  for (const auto& triangle : kTriangles) {
    text += "facet normal 0 0 0\n outer loop\n";
    for (const int corner : triangle) text += "  vertex " + text_of(corner);
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid a part\n";
}

std::string binary_stl(std::string header, std::uint32_t count = kTriangles.size()) {
  header.resize(80, ' ');
  header += bytes_of(count);
  for (const auto& t : kTriangles) {
    header += bytes_of(std::array{kCorners[0], kCorners[t[0]], kCorners[t[1]], kCorners[t[2]]}) + "ab";
  }
  return header;
}

std::string obj() {
  std::string text = "# a comment\nmtllib a b.mtl\no part\n";
  for (int corner = 0; corner < 4; ++corner) text += "v " + text_of(corner);
  return text + "vn 0 0 1\nvt 0 0\ns off\nf 1 3 2\nf 1/1 2/1 4/1 # a side\nf -4//1 -1//1 -2//1\nf 2/1/1 \\\n3/1/1 4\n";
}

std::string ply_header(const std::string& format) {
  return "ply\nformat " + format +
         " 1.0\ncomment made by a test\nelement vertex 4\nproperty uchar red\nproperty double x\nproperty double y\n"
         "property double z\nelement face 4\nproperty list uint8 int32 vertex_indices\nend_header\n";
}

std::string text_ply() {
  std::string text = ply_header("ascii");
  for (int corner = 0; corner < 4; ++corner) text += "255 " + text_of(corner);
  for (const auto& t : kTriangles) text += fmt::format("3 {} {} {}\n", t[0], t[1], t[2]);
  return text;
}

std::string binary_ply(bool big) {
  std::string bytes = ply_header(big ? "binary_big_endian" : "binary_little_endian");
  for (const auto& corner : kCorners) {
    bytes += '\n';  // a colour that looks like more of the header
    for (const double coordinate : corner) bytes += bytes_of(coordinate, big);
  }
  for (const auto& t : kTriangles) bytes += '\3' + bytes_of(t[0], big) + bytes_of(t[1], big) + bytes_of(t[2], big);
  return bytes;
}

/// The signed volume, and the area.
std::pair<double, double> measure(const TriangleMesh& mesh) {
  std::pair<double, double> sums;
  for (const auto& t : mesh.triangles) {
    const Vec3 &a = mesh.vertices[t[0]], &b = mesh.vertices[t[1]], &c = mesh.vertices[t[2]];
    Vec3 n{};
    for (int k = 0; k < 3; ++k) {
      const int u = (k + 1) % 3, v = (k + 2) % 3;
      n[k] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
      sums.first += n[k] * a[k] / 6;
    }
    sums.second += std::hypot(n[0], n[1], n[2]) / 2;
  }
  return sums;
}

class MeshFile : public testing::Test {
 protected:
  TriangleMesh read(const std::string& name, const std::string& bytes) {
    std::filesystem::remove(folder_ / name);  // rewriting a file in place waits for the disk
    return read_mesh(folder_.write(name, bytes));
  }
  double volume(const std::string& name, const std::string& bytes) { return measure(read(name, bytes)).first; }
  std::string refusal(const std::string& name, const std::string& bytes) {
    return test::refusal_of([&] { read(name, bytes); });
  }

  test::ScratchFolder folder_;
  const std::vector<std::pair<std::string, std::string>> texts_{
      {"a.stl", text_stl()}, {"a.obj", obj()}, {"a.ply", text_ply()}};
};

TEST_F(MeshFile, TextReadsAlikeHoweverItIsSaved) {
  for (const auto& [name, text] : texts_) {
    std::string upper = text;
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    for (const std::string& variant :
         {text, upper, "\xef\xbb\xbf" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
          replaced(text, " ", "\t "), replaced(text, "1.5", "+15E-1"), "\n\n" + text + "\n\x1a",
          text.substr(0, text.size() - 1)}) {
      EXPECT_DOUBLE_EQ(volume(name, variant), 1) << variant;
    }
  }
}

TEST_F(MeshFile, StlMayHoldSeveralSolidsAndBadNormals) {
  EXPECT_DOUBLE_EQ(volume("a.stl", text_stl() + text_stl()), 2);
  EXPECT_DOUBLE_EQ(volume("a.stl", replaced(text_stl(), "normal 0 0 0", "normal -1.#IND nan 0")), 1);
}

TEST_F(MeshFile, BinaryFormsGiveTheVolume) {
  EXPECT_DOUBLE_EQ(volume("A.STL", binary_stl("solid, but binary")), 1);
  EXPECT_DOUBLE_EQ(volume("a.stl", binary_stl("") + "\n"), 1);
  EXPECT_DOUBLE_EQ(volume("a.ply", binary_ply(false)), 1);
  EXPECT_DOUBLE_EQ(volume("a.ply", binary_ply(true)), 1);
}

TEST_F(MeshFile, EveryTruncationIsRefusedOrLosesNothing) {
  auto files = texts_;
  files.insert(files.end(), {{"a.stl", binary_stl("solid")}, {"a.ply", binary_ply(false)}});
  for (const auto& [name, bytes] : files) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      const std::string part = bytes.substr(0, size);
      const bool undetectable = name == "a.obj" && part.ends_with('\n');  // reads as a mesh with open edges
      if (undetectable || !refusal(name, part).empty()) continue;
      EXPECT_EQ(read(name, part).triangles.size(), 4) << part;
    }
    EXPECT_THAT(refusal(name, bytes.substr(0, bytes.size() - 20)), AllOf(HasSubstr(name), HasSubstr("truncated")));
  }
}

TEST_F(MeshFile, ConcaveFacesKeepTheirOutline) {
  const TriangleMesh l_shape = read("a.obj", "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n");
  EXPECT_EQ(l_shape.triangles.size(), 4);
  EXPECT_DOUBLE_EQ(measure(l_shape).second, 3);
}

TEST_F(MeshFile, FaultsAreNamed) {
  EXPECT_THAT(refusal("a.stl", replaced(text_stl(), "1.5", "1,5")),
              AllOf(HasSubstr("line 6"), HasSubstr("decimal point")));
  EXPECT_THAT(refusal("a.stl", replaced(text_stl(), "1.5", "nan")), HasSubstr("no finite place"));
  EXPECT_THAT(refusal("a.stl", binary_stl("", 2)), HasSubstr("its 2 triangles take 184 bytes, but it has 284"));
  EXPECT_THAT(refusal("a.stl", binary_stl("", kMaxTriangles + 1)), HasSubstr("limit"));
  EXPECT_THAT(refusal("a.stl", "solid\nendsolid\n"), HasSubstr("no faces"));
  EXPECT_THAT(refusal("a.obj", obj() + "f 1 2 5\n"), HasSubstr("face 5 uses a vertex"));
  EXPECT_THAT(refusal("a.obj", obj() + "f 0 1 2\n"), HasSubstr("face 5 uses a vertex"));
  EXPECT_THAT(refusal("a.obj", std::string("\xff\xfev\0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("a.ply", text_ply() + "3 0 1 2\n"), HasSubstr("more than its header"));
  EXPECT_THAT(refusal("a.step", obj()), HasSubstr(".stl, .obj or .ply"));
  EXPECT_THAT(test::refusal_of([&] { read_mesh(folder_ / "absent.stl"); }), HasSubstr("absent.stl"));
}

TEST(MeshPlacement, ScalesThenTurnsAboutXYZThenMoves) {
  TriangleMesh mesh{{{1, 2, 3}}, {}};
  place(mesh, {2, {90, 90, 0}, {10, 0, 0}});  // (2, 4, 6) -> (2, -6, 4) -> (4, -6, -2)
  EXPECT_THAT(mesh.vertices[0], Pointwise(DoubleNear(1e-12), Vec3{14, -6, -2}));
  place(mesh, {1, {0, 0, 90}, {}});
  EXPECT_THAT(mesh.vertices[0], Pointwise(DoubleNear(1e-12), Vec3{6, 14, -2}));
}

TEST(ShippedSphere, HasUnitDiameter) {
  const TriangleMesh sphere = read_mesh("cases/geometry/sphere.stl");
  EXPECT_EQ(sphere.triangles.size(), 5120);
  EXPECT_NEAR(measure(sphere).first / (std::numbers::pi / 6), 1, 0.003);
}

}  // namespace
}  // namespace lbm
