#include "run/stencil.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "case/expression.hpp"
#include "geometry/scene.hpp"
#include "run/slabs.hpp"
#include "run/surface_fit.hpp"

namespace lbm {
namespace {

/// How one quantity is interpolated along one axis.
struct AxisRule {
  std::array<std::int64_t, 2> index{};
  std::array<double, 2> weight{1, 0};
  int face = 0;
  double face_weight = 0;
};

bool prescribes(const Face& face, int axis, int quantity) {
  if (face.kind == Face::Kind::pressure) return quantity == kPressure;
  if (face.kind == Face::Kind::slip) return quantity == axis;
  return quantity != kPressure;
}

/// `at` is in cells from the first cell's centre.
AxisRule rule_along(const Case& setup, int axis, double at, int quantity) {
  const std::int64_t cells = setup.grid.cells[axis];
  const auto last = static_cast<double>(cells - 1);
  if (setup.grid.periodic[axis] || (at >= 0 && at <= last)) {
    const double below = std::floor(at);
    const std::int64_t index = wrap(static_cast<std::int64_t>(below), cells);
    return {{index, (index + 1) % cells}, {1 - (at - below), at - below}};
  }
  const bool upper = at > 0;
  const int face = 2 * axis + (upper ? 1 : 0);
  const double beyond = std::min(upper ? at - last : -at, 0.5);
  const std::int64_t edge = upper ? cells - 1 : 0;
  if (prescribes(setup.faces[face], axis, quantity)) return {{edge, edge}, {1 - 2 * beyond, 0}, face, 2 * beyond};
  if (cells == 1) return {};

  // A mirror makes the quantity even about the face: the parabola with no slope there, else the straight line.
  const double slope = setup.faces[face].kind == Face::Kind::slip ? beyond * (1 - beyond) / 2 : beyond;
  return {{edge, upper ? edge - 1 : 1}, {1 + slope, -slope}};
}

class Interpolator {
 public:
  Interpolator(const Case& setup, const Scene& scene) : setup_(setup), scene_(scene), surface_(setup, scene) {
    for (const Face& face : setup.faces) {
      for (const Expression& component : face.velocity) face_velocities_.emplace_back(component);
    }
  }

  PointStencils at(const Vec3& point) {
    const Vec3 in_cells = to_cells(point);
    PointStencils stencils;
    std::optional<SurfaceFit> fit;
    const bool on_body = scene_.is_on_surface(in_cells);  // bodies rest, and an empty stencil gives zero
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      if (quantity != kPressure && (on_body || quantity >= setup_.grid.dimensions)) continue;
      Stencil& stencil = stencils[quantity];
      stencil = multilinear(point, in_cells, quantity);
      if (!surface_.separates(stencil.cells, point)) continue;
      if (!fit) fit = surface_.fit_at(in_cells);
      stencil = {};
      if (quantity == kPressure || fit->in_fluid) stencil.cells = fit->cells;
    }
    return stencils;
  }

 private:
  Vec3 to_cells(const Vec3& point) const {
    constexpr double kRounding = 1e-9;  // so that a point meant to be on a face or a centre is exactly there
    Vec3 at{};
    for (int a = 0; a < setup_.grid.dimensions; ++a) {
      at[a] = (point[a] - setup_.origin[a]) / setup_.units.dx - 0.5;
      const double nearest_half = std::round(2 * at[a]) / 2;
      if (std::abs(at[a] - nearest_half) < kRounding) at[a] = nearest_half;
    }
    return at;
  }

  double face_value(int face, int quantity, Vec3 point) {
    const Face& condition = setup_.faces[face];
    if (quantity == kPressure) return condition.pressure;
    if (condition.kind != Face::Kind::velocity) return 0;
    const int axis = face / 2;
    point[axis] = setup_.origin[axis] + static_cast<double>(face % 2 * setup_.grid.cells[axis]) * setup_.units.dx;
    return face_velocities_[3 * face + quantity](point);
  }

  Stencil multilinear(const Vec3& point, const Vec3& in_cells, int quantity) {
    std::array<AxisRule, 3> rules;
    for (int a = 0; a < setup_.grid.dimensions; ++a) rules[a] = rule_along(setup_, a, in_cells[a], quantity);

    Stencil stencil;
    for (int corner = 0; corner < 8; ++corner) {
      CellIndex cell{};
      double weight = 1;
      for (int a = 0; a < 3; ++a) {
        cell[a] = rules[a].index[corner >> a & 1];
        weight *= rules[a].weight[corner >> a & 1];
      }
      if (weight != 0) stencil.cells.push_back({setup_.grid.number_of(cell), weight});
    }

    // Where faces meet, the nearest has the first claim on the weight.
    std::stable_sort(rules.begin(), rules.end(), [](auto& a, auto& b) { return a.face_weight > b.face_weight; });
    double unclaimed = 1;
    for (const AxisRule& rule : rules) {
      const double weight = unclaimed * rule.face_weight;
      if (weight != 0) stencil.faces.push_back({rule.face, weight * face_value(rule.face, quantity, point)});
      unclaimed -= weight;
    }
    return stencil;
  }

  const Case& setup_;
  const Scene& scene_;
  SurfaceFitter surface_;
  std::vector<Evaluator> face_velocities_;  ///< three per face
};

}  // namespace

std::vector<PointStencils> stencils_at(const Case& setup, const Scene& scene, std::span<const Vec3> points) {
  Interpolator interpolator(setup, scene);
  std::vector<PointStencils> stencils;
  stencils.reserve(points.size());
  for (const Vec3& point : points) stencils.push_back(interpolator.at(point));
  return stencils;
}

}  // namespace lbm
