#include "geometry/solids.hpp"

namespace lbm::geometry {
namespace {

using MeshPointer = std::shared_ptr<const TriangleMesh>;
using ImagePointer = std::shared_ptr<const VoxelImage>;

std::unique_ptr<Shape> make_shape(const Case& setup, const Body& body, int threads) {
  if (const auto* sphere = std::get_if<Sphere>(&body.shape)) return make_sphere(setup, *sphere, body.invert);
  if (const auto* box = std::get_if<Box>(&body.shape)) return make_box(setup, *box, body.invert);
  if (const auto* mesh = std::get_if<MeshPointer>(&body.shape)) return make_mesh(setup, **mesh, body.invert);
  if (const auto* image = std::get_if<ImagePointer>(&body.shape)) return make_image(**image);
  return make_implicit(setup, body, threads);
}

}  // namespace

PlacedBody::PlacedBody(const Case& setup, const Body& body, int threads)
    : grid_(setup.grid),
      shape_(make_shape(setup, body, threads)),
      bounds_(shape_->bounds()),
      invert_(body.invert),
      is_image_(std::holds_alternative<ImagePointer>(body.shape)) {
  bool overlaps = shape_->overlaps_itself();
  const Box inner = grown(box_of(grid_), -1);
  for (int a = 0; a < grid_.dimensions; ++a) {
    if (!bounds_ || !repeats(grid_, *bounds_, a)) continue;
    overlaps = overlaps || bounds_->max[a] - bounds_->min[a] > static_cast<double>(grid_.cells[a]) - kTouch;
    for (CellIndex shift : std::vector(shifts_)) {
      shift[a] = grid_.cells[a];
      if (bounds_->min[a] < inner.min[a]) shifts_.push_back(shift);
      shift[a] = -grid_.cells[a];
      if (bounds_->max[a] > inner.max[a]) shifts_.push_back(shift);
    }
  }
  separates_fluid_ = !(invert_ && overlaps);
}

template <class Visit>
void PlacedBody::for_each_section(std::int64_t plane, Visit visit) const {
  for (const CellIndex& shift : shifts_) {
    Section section{{-shift[0], -shift[1], -shift[2]}, {grid_.cells[0], grid_.rows(), 1}};
    section.first[grid_.dimensions - 1] += plane;
    if (!bounds_ || overlap(grown(*bounds_, 1), section.bounds())) visit(section);
  }
}

Runs PlacedBody::solid_cells(std::int64_t plane) const {
  Runs inside;
  for_each_section(plane, [&](const Section& section) { shape_->fill(section, inside); });
  unite(inside, grid_);
  if (invert_) inside = complement(inside, grid_);
  inside.shrink_to_fit();
  return inside;
}

void PlacedBody::trace(std::int64_t plane, Crossings& crossings) const {
  for_each_section(plane, [&](const Section& section) { shape_->trace(section, crossings); });
}

bool PlacedBody::touches(const Vec3& point) const {
  const auto on_copy = [&](const CellIndex& shift) { return shape_->touches(point - to_point(shift)); };
  return separates_fluid_ && std::any_of(shifts_.begin(), shifts_.end(), on_copy);
}

bool PlacedBody::is_uniform(PlaneRange planes) const {
  const int axis = grid_.dimensions - 1;
  return std::all_of(shifts_.begin(), shifts_.end(), [&](const CellIndex& shift) {
    const auto low = static_cast<double>(planes.begin - 1 - shift[axis]);
    const auto high = static_cast<double>(planes.end - shift[axis]);
    return (bounds_ && (high < bounds_->min[axis] || bounds_->max[axis] < low)) || shape_->is_prism(axis, low, high);
  });
}

Solids::Solids(const Case& setup, int threads) : grid_(setup.grid), planes_(setup.bodies.empty() ? 0 : grid_.planes()) {
  bodies_.reserve(setup.bodies.size());
  for (const Body& body : setup.bodies) bodies_.emplace_back(setup, body, threads);
}

const std::vector<BodyRuns>& Solids::in_plane(std::int64_t plane) const {
  static const std::vector<BodyRuns> kNone;
  if (bodies_.empty()) return kNone;
  Plane& kept = planes_[plane];
  const std::lock_guard lock(kept.mutex);
  if (!kept.solids) {
    std::vector<BodyRuns> solids;
    for (std::uint32_t body = 0; body < bodies_.size(); ++body) {
      Runs runs = bodies_[body].solid_cells(plane);
      if (!runs.empty()) solids.push_back({body, std::move(runs)});
    }
    kept.solids = std::move(solids);
  }
  return *kept.solids;
}

Runs Solids::fluid_cells(std::int64_t plane) const {
  Runs all;
  for (const BodyRuns& solid : in_plane(plane)) all.insert(all.end(), solid.runs.begin(), solid.runs.end());
  unite(all, grid_);
  return complement(all, grid_);
}

Crossings Solids::crossings(std::int64_t plane) const {
  Crossings crossings;
  for (std::uint32_t body = 0; body < bodies_.size(); ++body) {
    const std::size_t first = crossings.size();
    bodies_[body].trace(plane, crossings);
    for (std::size_t k = first; k < crossings.size(); ++k) crossings[k].body = body;
  }
  return crossings;
}

bool Solids::is_uniform(PlaneRange planes) const {
  return std::all_of(bodies_.begin(), bodies_.end(), [&](const PlacedBody& body) { return body.is_uniform(planes); });
}

}  // namespace lbm::geometry
