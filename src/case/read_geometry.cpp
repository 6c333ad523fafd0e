#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "case/identity.hpp"
#include "case/limits.hpp"
#include "case/read_bodies.hpp"
#include "case/sections.hpp"
#include "case/text.hpp"
#include "case/values.hpp"
#include "import/voxel_image.hpp"

namespace lbm::reader {
namespace {

/// Allows for sizes typed with seven digits, such as 6.283185.
bool is_near(double cells, double whole) { return std::abs(cells - whole) <= std::min(1e-6 * whole, 1e-2); }

std::int64_t cells_along(const Node& side, int axis, double dx) {
  const double size = as_positive(side);
  const double cells = size / dx;
  if (cells > kMaxCellsPerAxis) {
    side.fail(fmt::format("{} is {:.4g} cells along {}, and the limit is {}; lower domain.resolution", size, cells,
                          kAxisNames[axis], kMaxCellsPerAxis));
  }
  if (!is_near(cells, std::round(cells))) {
    const double below = std::max(1.0, std::floor(cells));
    side.fail(fmt::format(
        "{} is {:.8g} cells of {:.8g} along {}, not a whole number; the nearest valid sizes are {:.10g} and {:.10g}",
        size, cells, dx, kAxisNames[axis], below * dx, (below + 1) * dx));
  }
  return std::llround(cells);
}

void set_box_from_keys(const Node& root, Case& setup) {
  const Node& domain = required(root, "domain", "{size: [1, 1], resolution: 128}");
  const Node& size = required(domain, "size", "[1, 1]");
  const std::int64_t resolution = as_whole(required(domain, "resolution", "128"), 1, kMaxCellsPerAxis);
  setup.flow.length = as_positive(required(root.section("flow"), "length", "1"));
  setup.units.dx = setup.flow.length / static_cast<double>(resolution);
  setup.grid.dimensions = dimensions_of(size);
  for (int a = 0; a < setup.grid.dimensions; ++a)
    setup.grid.cells[a] = cells_along(size.children[a], a, setup.units.dx);
  setup.identity["domain.resolution"] = std::to_string(resolution);
  setup.identity["domain.size"] = canonical(as_vector(size, setup.grid.dimensions));
}

const VoxelImage& last_image(const Case& setup) {
  return *std::get<std::shared_ptr<const VoxelImage>>(setup.bodies.back().shape);
}

/// Keys that repeat what the image says are allowed, if they agree with it.
void check_keys_against_image(const Node& domain, const Case& setup) {
  const Grid& grid = setup.grid;
  if (const Node* size = domain.find("size")) {
    const Vec3 sides = as_vector(*size, grid.dimensions);
    for (int a = 0; a < grid.dimensions; ++a) {
      if (is_near(sides[a] / setup.units.dx, static_cast<double>(grid.cells[a]))) continue;
      size->fail(fmt::format("the image sets the box, and is {:.8g} long along {}; remove this key", extent(setup, a),
                             kAxisNames[a]));
    }
  }
  const double cells_per_length = setup.flow.length / setup.units.dx;
  const Node* resolution = domain.find("resolution");
  if (resolution != nullptr && !is_near(cells_per_length, as_positive(*resolution))) {
    resolution->fail(fmt::format("the image sets one cell per voxel, which is {:.8g} per flow.length; remove this key",
                                 cells_per_length));
  }
}

void set_box_from_image(const Node& root, const Node& voxels, Case& setup) {
  setup.grid.cells = last_image(setup).shape;
  setup.grid.dimensions = setup.grid.cells[2] > 1 || voxels.section("shape").children.size() == 3 ? 3 : 2;
  setup.units.dx = as_positive(voxels.section("spacing"));
  const Node* length = root.section("flow").find("length");
  setup.flow.length = length != nullptr ? as_positive(*length) : extent(setup, 0);
  check_keys_against_image(root.section("domain"), setup);
}

void read_bodies_and_box(const Node& root, const std::filesystem::path& folder, Case& setup) {
  const std::vector<Node>& bodies = root.section("bodies").children;
  const auto image =
      std::find_if(bodies.begin(), bodies.end(), [](const Node& n) { return n.find("voxels") != nullptr; });
  if (image == bodies.end()) {
    set_box_from_keys(root, setup);
  } else {
    read_body(*image, folder, setup);
    set_box_from_image(root, image->section("voxels"), setup);
  }
  for (auto body = bodies.begin(); body != bodies.end(); ++body) {
    if (body == image) {  // read first; it goes back to its place in the file's order
      std::rotate(setup.bodies.begin(), setup.bodies.begin() + 1, setup.bodies.end());
      continue;
    }
    read_body(*body, folder, setup);
    const Node* voxels = body->find("voxels");
    if (voxels != nullptr &&
        (last_image(setup).shape != setup.grid.cells || as_positive(voxels->section("spacing")) != setup.units.dx)) {
      voxels->fail(fmt::format("must have the shape and spacing of {}, which sets the box", image->path));
    }
  }
}

}  // namespace

void read_geometry(const Node& root, const std::filesystem::path& folder, Case& setup) {
  refuse_more_than(root.section("bodies"), kMaxBodies);
  read_bodies_and_box(root, folder, setup);
  const int dimensions = setup.units.dimensions = setup.grid.dimensions;
  const Node& domain = root.section("domain");
  if (const Node* origin = domain.find("origin")) setup.origin = as_vector(*origin, dimensions);
  if (const Node* periodic = domain.find("periodic")) setup.grid.periodic = as_axes(*periodic, dimensions);

  std::vector<std::string> names;
  names.reserve(setup.bodies.size());
  for (const Body& body : setup.bodies) names.push_back(body.name);
  setup.identity["bodies"] = fmt::format("[{}]", joined(names));
  setup.identity["flow.length"] = canonical(setup.flow.length);
  setup.identity["domain.origin"] = canonical(setup.origin);
  setup.identity["domain.periodic"] = canonical(setup.grid.periodic);
}

}  // namespace lbm::reader
