#include "case/read_bodies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "case/identity.hpp"
#include "case/limits.hpp"
#include "case/text.hpp"
#include "case/values.hpp"
#include "import/mesh.hpp"
#include "import/voxel_image.hpp"

namespace lbm::reader {
namespace {

Sphere read_sphere(const Node& node, Case& setup) {
  const int dimensions = setup.grid.dimensions;
  if ((node.key == "circle") != (dimensions == 2)) {
    node.fail(dimensions == 2 ? "the case is 2D; use circle"
                              : "the case is 3D; use sphere, or for a cylinder implicit: \"x^2 + y^2 - 0.5^2\"");
  }
  const Sphere sphere{as_vector(required(node, "center", dimensions == 2 ? "[0, 0]" : "[0, 0, 0]"), dimensions),
                      as_positive(required(node, "radius", "0.5"))};
  setup.identity[node.path + ".center"] = canonical(sphere.center);
  setup.identity[node.path + ".radius"] = canonical(sphere.radius);
  return sphere;
}

Box read_box(const Node& node, Case& setup) {
  const Box box = as_box(node, setup.grid.dimensions);
  setup.identity[node.path + ".min"] = canonical(box.min);
  setup.identity[node.path + ".max"] = canonical(box.max);
  return box;
}

Implicit read_implicit(const Node& node, Case& setup) {
  Implicit shape{as_formula(node, kAxisNames.substr(0, setup.grid.dimensions))};
  if (shape.level.is_constant()) node.fail("uses no coordinate; give a formula that is negative inside the body");
  const std::string& formula = shape.level.formula;
  if (formula.find_first_of("<>=") != std::string::npos && formula.find_first_of("?()") == std::string::npos) {
    node.fail("is a comparison, which is never negative; for a < b write a - b");
  }
  setup.identity[node.path] = canonical(shape.level);
  return shape;
}

/// Call it once the file is accepted, so that one past the limits is refused without being read through.
void identify_file(const Node& name, const std::filesystem::path& file, Case& setup) {
  setup.identity[name.path] = name.blame([&] { return fingerprint(file); });
}

std::shared_ptr<const TriangleMesh> read_placed_mesh(const Node& node, const std::filesystem::path& folder,
                                                     Case& setup) {
  const auto vector = [&](const std::string& key) {
    const Vec3 value = node.find(key) != nullptr ? as_vector(*node.find(key), 3) : Vec3{};
    setup.identity[dotted(node.path, key)] = canonical(value);
    return value;
  };
  const double scale = node.find("scale") != nullptr ? as_positive(*node.find("scale")) : 1;
  setup.identity[node.path + ".scale"] = canonical(scale);
  const Vec3 rotate = vector("rotate");
  const Vec3 translate = vector("translate");
  const Node& name = required(node, "file", "wing.stl");
  const std::filesystem::path file = as_file(name, folder);
  auto mesh = std::make_shared<TriangleMesh>(name.blame([&] { return read_mesh(file); }));
  identify_file(name, file, setup);
  place(*mesh, {scale, rotate, translate});
  return mesh;
}

std::vector<std::int64_t> read_labels(const Node& node) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 32;
  std::vector<std::int64_t> labels;
  for (const Node* item : as_items(node)) labels.push_back(as_whole(*item, -kLargest, kLargest));
  if (labels.empty()) node.fail("lists no label; name those that are solid, as in [1]");
  std::sort(labels.begin(), labels.end());
  return labels;
}

std::string listed(const std::vector<std::int64_t>& labels) {
  std::vector<std::string> words;
  words.reserve(labels.size());
  for (const std::int64_t label : labels) words.push_back(std::to_string(label));
  return fmt::format("[{}]", joined(words));
}

std::shared_ptr<const VoxelImage> read_image(const Node& node, const std::filesystem::path& folder, Case& setup) {
  VoxelSource source;
  if (const Node* shape = node.find("shape")) {
    source.shape = CellIndex{1, 1, 1};
    for (int a = 0; a < dimensions_of(*shape); ++a)
      (*source.shape)[a] = as_whole(shape->children[a], 1, kMaxCellsPerAxis);
  }
  if (const Node* type = node.find("type"))
    source.type = static_cast<VoxelType>(as_choice(*type, "bodies.NAME.voxels.type"));
  if (const Node* solid = node.find("solid")) source.solid = read_labels(*solid);
  if (const Node* mirror = node.find("mirror")) source.mirror = as_axes(*mirror, 3);
  setup.identity[node.path + ".spacing"] = canonical(as_positive(required(node, "spacing", "5e-6")));
  const Node& name = required(node, "file", "rock.tif");
  source.file = as_file(name, folder);

  auto image = std::make_shared<VoxelImage>(node.blame([&] { return read_voxel_image(source); }));
  identify_file(name, source.file, setup);
  for (const std::int64_t label : source.solid) {
    if (std::binary_search(image->labels.begin(), image->labels.end(), label)) continue;
    setup.warnings.push_back(fmt::format("{}.solid: the image has no voxel with the label {}", node.path, label));
  }
  setup.identity[node.path + ".shape"] = listed({image->shape.begin(), image->shape.end()});
  setup.identity[node.path + ".type"] = kVoxelTypeNames[static_cast<int>(source.type)];
  setup.identity[node.path + ".solid"] = listed(source.solid);
  setup.identity[node.path + ".mirror"] = canonical(source.mirror);
  return image;
}

const Node& shape_of(const Node& body) {
  const Node* shape = nullptr;
  for (const Node& child : body.children) {
    if (child.key == "invert" || child.key == "area") continue;
    if (shape != nullptr) refuse_both(body, shape->key, child.key);
    shape = &child;
  }
  if (shape == nullptr) body.fail("has no shape; give one of circle, sphere, box, implicit, mesh and voxels");
  return *shape;
}

}  // namespace

void read_body(const Node& node, const std::filesystem::path& folder, Case& setup) {
  Body body;
  body.name = node.key;
  body.source = node.place;
  if (const Node* invert = node.find("invert")) body.invert = as_flag(*invert);
  if (const Node* area = node.find("area")) body.area = as_positive(*area);
  setup.identity[node.path + ".invert"] = body.invert ? "true" : "false";
  setup.identity[node.path + ".area"] = body.area ? canonical(*body.area) : "auto";

  const Node& shape = shape_of(node);
  if (shape.key == "voxels") {
    body.shape = read_image(shape, folder, setup);
  } else if (shape.key == "mesh") {
    body.shape = read_placed_mesh(shape, folder, setup);
  } else if (shape.key == "implicit") {
    body.shape = read_implicit(shape, setup);
  } else if (shape.key == "box") {
    body.shape = read_box(shape, setup);
  } else {
    body.shape = read_sphere(shape, setup);
  }
  setup.bodies.push_back(std::move(body));
}

}  // namespace lbm::reader
