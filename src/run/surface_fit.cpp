#include "run/surface_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/scene.hpp"
#include "run/slabs.hpp"

namespace lbm {
namespace {

constexpr double kFitRadius = 3.5;     // cells
constexpr double kSearchRadius = 1.5;  // a point with no fluid cell this near is deep inside a body
constexpr std::size_t kPlanesKept = 16;

// The directions of each lattice are the first of D3Q27's.
using Directions = D3Q27;

Vec3 offset_of(const CellIndex& cell, const Vec3& from) {
  Vec3 offset{};
  for (int a = 0; a < 3; ++a) offset[a] = static_cast<double>(cell[a]) - from[a];
  return offset;
}

double length_of(const Vec3& v) { return std::hypot(v[0], v[1], v[2]); }

CellIndex neighbour_of(CellIndex cell, int direction) {
  for (int a = 0; a < 3; ++a) cell[a] += Directions::c(direction, a);
  return cell;
}

/// Weights that give, at offset zero, the least-squares quadratic through values at `offsets`. Gram-Schmidt takes the
/// monomials by rising degree, and drops those that the cells cannot determine, as in a narrow pore.
std::vector<double> quadratic_fit_weights(const std::vector<Vec3>& offsets) {
  constexpr int kOne = 3;
  constexpr int kFactors[][2] = {{kOne, kOne}, {0, kOne}, {1, kOne}, {2, kOne}, {0, 0},
                                 {1, 1},       {2, 2},    {0, 1},    {0, 2},    {1, 2}};
  constexpr double kIndependent = 1e-3;
  const std::size_t count = offsets.size();
  const auto dot = [count](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.data(), a.data() + count, b.data(), 0.0);
  };

  std::vector<double> weights(count);
  std::vector<std::vector<double>> basis;  // each holds its values at the offsets, and then at zero
  for (const auto& factors : kFactors) {
    std::vector<double> monomial(count + 1, 1);
    for (const int axis : factors) {
      for (std::size_t i = 0; axis != kOne && i <= count; ++i) monomial[i] *= i < count ? offsets[i][axis] : 0;
    }
    for (const std::vector<double>& earlier : basis) {
      const double shared = dot(monomial, earlier);
      for (std::size_t i = 0; i <= count; ++i) monomial[i] -= shared * earlier[i];
    }
    const double norm = std::sqrt(dot(monomial, monomial));
    if (norm < kIndependent) continue;
    for (double& value : monomial) value /= norm;
    for (std::size_t i = 0; i < count; ++i) weights[i] += monomial[count] * monomial[i];
    basis.push_back(std::move(monomial));
  }
  return weights;
}

bool lies_near(const Box& box, const Vec3& point, double margin) {
  for (int a = 0; a < 3; ++a) {
    if (point[a] < box.min[a] - margin || point[a] > box.max[a] + margin) return false;
  }
  return true;
}

}  // namespace

std::optional<CellIndex> SurfaceFitter::wrapped(CellIndex cell) const {
  const Grid& grid = setup_.grid;
  for (int a = 0; a < 3; ++a) {
    if (a < grid.dimensions && grid.periodic[a]) cell[a] = wrap(cell[a], grid.cells[a]);
    if (cell[a] < 0 || cell[a] >= grid.cells[a]) return std::nullopt;
  }
  return cell;
}

bool SurfaceFitter::is_fluid(const CellIndex& cell) const {
  const std::optional<CellIndex> inside = wrapped(cell);
  return inside && !scene_.is_solid(*inside);
}

const PlaneLinks& SurfaceFitter::plane(std::int64_t number) {
  if (!planes_.contains(number)) {
    if (planes_.size() == kPlanesKept) {
      const bool first_is_farther = number - planes_.begin()->first > planes_.rbegin()->first - number;
      planes_.erase(first_is_farther ? planes_.begin() : std::prev(planes_.end()));
    }
    planes_[number] = scene_.links({number, number + 1}).front();
  }
  return *planes_[number];
}

std::optional<double> SurfaceFitter::cut_along(const CellIndex& cell, int direction) {
  const std::int64_t number = setup_.grid.number_of(wrapped(cell).value_or(cell));
  const PlaneLinks& links = plane(number / setup_.grid.plane_cells());
  const CellCode code = links.codes[number % setup_.grid.plane_cells()];
  const int arriving = Directions::opposite(direction);
  const Links link = 1U << arriving;
  const HostLinkRecord* record = (code & kHasRecord) != 0 ? &links.records[code & ~kHasRecord] : nullptr;
  if (((record != nullptr ? record->cut : code) & link) == 0) return std::nullopt;
  return record != nullptr && (record->interpolated & link) != 0 ? record->value[arriving] : 0.5;
}

bool SurfaceFitter::separates(std::span<const Stencil::CellTerm> cells, const Vec3& point) {
  if (setup_.bodies.empty()) return false;
  const Grid& grid = setup_.grid;
  const auto is_solid = [&](const Stencil::CellTerm& term) { return scene_.is_solid(grid.index_of(term.cell)); };
  if (std::any_of(cells.begin(), cells.end(), is_solid)) return true;

  // Links are dear to compute, and only a body thinner than a cell is left to find.
  const std::vector<BodySurvey>& bodies = scene_.survey().bodies;
  const auto is_near = [&](const BodySurvey& body) { return lies_near(body.bounds, point, 2 * setup_.units.dx); };
  if (std::none_of(bodies.begin(), bodies.end(), is_near)) return false;
  for (const Stencil::CellTerm& term : cells) {
    const CellIndex cell = grid.index_of(term.cell);
    for (int a = 0; a < grid.dimensions; ++a) {
      const int direction = Directions::direction(a == 0 ? 1 : 0, a == 1 ? 1 : 0, a == 2 ? 1 : 0);
      const std::optional<CellIndex> next = wrapped(neighbour_of(cell, direction));
      const auto is_next = [&](const Stencil::CellTerm& other) { return next == grid.index_of(other.cell); };
      if (std::any_of(cells.begin(), cells.end(), is_next) && cut_along(cell, direction)) return true;
    }
  }
  return false;
}

std::optional<CellIndex> SurfaceFitter::nearest_fluid(const Vec3& at) const {
  const CellIndex centre{std::llround(at[0]), std::llround(at[1]), std::llround(at[2])};
  std::optional<CellIndex> nearest;
  double least = kSearchRadius;
  for (int direction = 0; direction < Directions::Q; ++direction) {
    const CellIndex cell = neighbour_of(centre, direction);
    const double distance = length_of(offset_of(cell, at));
    if (distance < least && is_fluid(cell)) {
      nearest = cell;
      least = distance;
    }
  }
  return nearest;
}

/// Judged along the cell's link that points most nearly at the point.
bool SurfaceFitter::wall_before(const CellIndex& cell, const Vec3& at) {
  constexpr double kRounding = 1e-6;
  const Vec3 offset = offset_of(cell, at);
  int best = 0;
  double best_reach = 0;  // of the point along the link, in cells
  for (int direction = 1; direction < direction_count(setup_.numerics.lattice); ++direction) {
    double along = 0;
    for (int a = 0; a < 3; ++a) along -= offset[a] * Directions::c(direction, a);
    const double reach = along / std::sqrt(Directions::speed_squared(direction));
    if (reach > best_reach) {
      best = direction;
      best_reach = reach;
    }
  }
  if (best == 0 || !wrapped(neighbour_of(cell, best))) return false;
  const std::optional<double> cut = cut_along(cell, best);
  return cut && best_reach / std::sqrt(Directions::speed_squared(best)) > *cut - kRounding;
}

std::vector<CellIndex> SurfaceFitter::reachable_from(const CellIndex& seed, const Vec3& at) {
  std::vector<CellIndex> cells{seed};
  for (std::size_t visited = 0; visited < cells.size(); ++visited) {
    for (int direction = 1; direction < direction_count(setup_.numerics.lattice); ++direction) {
      const CellIndex next = neighbour_of(cells[visited], direction);
      if (length_of(offset_of(next, at)) > kFitRadius || std::find(cells.begin(), cells.end(), next) != cells.end()) {
        continue;
      }
      if (is_fluid(next) && !cut_along(cells[visited], direction)) cells.push_back(next);
    }
  }
  return cells;
}

SurfaceFit SurfaceFitter::fit_at(const Vec3& at) {
  const std::optional<CellIndex> seed = nearest_fluid(at);
  if (!seed) return {};
  const std::vector<CellIndex> cells = reachable_from(*seed, at);
  std::vector<Vec3> offsets;
  offsets.reserve(cells.size());
  for (const CellIndex& cell : cells) offsets.push_back(offset_of(cell, at));
  const std::vector<double> weights = quadratic_fit_weights(offsets);

  SurfaceFit fit;
  fit.in_fluid = !wall_before(*seed, at);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    fit.cells.push_back({setup_.grid.number_of(wrapped(cells[i]).value_or(cells[i])), weights[i]});
  }
  return fit;
}

}  // namespace lbm
