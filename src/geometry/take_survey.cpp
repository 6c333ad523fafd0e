#include "geometry/take_survey.hpp"

#include <fmt/core.h>

#include "geometry/connectivity.hpp"
#include "geometry/parallel.hpp"

namespace lbm::geometry {
namespace {

/// Sums over a body's solid cells. Whole numbers keep them independent of the order.
struct Tally {
  std::int64_t cells = 0;
  std::int64_t rows = 0;  ///< that hold a solid cell
  CellIndex moment{};
  Box bounds = kEmptyBox;

  void add(const Tally& other) {
    if (other.cells == 0) return;
    cells += other.cells;
    rows += other.rows;
    for (int a = 0; a < 3; ++a) moment[a] += other.moment[a];
    enclose(bounds, other.bounds.min);
    enclose(bounds, other.bounds.max);
  }
};

Tally tally_of(const Grid& grid, std::int64_t plane, const Runs& runs) {
  Tally tally;
  std::int64_t last_row = -1;
  for (const Run& run : runs) {
    const CellIndex first = grid.index_of(plane * grid.plane_cells() + run.begin);
    const std::int64_t count = run.end - run.begin;
    const Box centres{to_point(first), to_point(CellIndex{first[0] + count - 1, first[1], first[2]})};
    tally.add({count,
               first[1] != last_row ? 1 : 0,
               {count * first[0] + count * (count - 1) / 2, count * first[1], count * first[2]},
               grown(centres, 0.5)});
    last_row = first[1];
  }
  return tally;
}

/// The rows in which a body without solid cells cuts a link along x.
Tally tally_of_thin(const Grid& grid, const PlacedBody& placed) {
  Tally tally;
  for (std::int64_t plane = 0; plane < grid.planes(); ++plane) {
    Crossings crossings;
    placed.trace(plane, crossings);
    std::vector<bool> covered(grid.rows());
    for (const Crossing& crossing : crossings) {
      const Vec3 centre = to_point(grid.index_of(plane * grid.plane_cells() + crossing.cell));
      enclose(tally.bounds, centre + crossing.fraction * along_link(crossing.link));
      if (D3Q27::speed_squared(crossing.link) == 1 && kDirections[crossing.link][0] != 0) {
        covered[crossing.cell / grid.cells[0]] = true;
      }
    }
    tally.rows += std::count(covered.begin(), covered.end(), true);
  }
  return tally;
}

/// In cells. What a periodic face cuts off comes back on the other side.
std::optional<double> shadow_of(const Grid& grid, const Shape& shape) {
  const std::optional<Box> bounds = shape.bounds();
  if (!bounds) return std::nullopt;
  Box window = box_of(grid);
  for (int a = 0; a < 3; ++a) {
    if (!repeats(grid, *bounds, a)) continue;
    const double half = static_cast<double>(grid.cells[a]) / 2;
    window.min[a] = middle_of(*bounds)[a] - half;
    window.max[a] = middle_of(*bounds)[a] + half;
  }
  return shape.shadow(window);
}

BodySurvey survey_body(const Case& setup, const Body& body, const PlacedBody& placed, Tally tally) {
  const Grid& grid = setup.grid;
  const std::optional<double> exact_shadow = body.invert ? std::nullopt : shadow_of(grid, placed.shape());
  if (tally.cells == 0 && !exact_shadow) tally = tally_of_thin(grid, placed);
  const Box bounds = placed.shape().bounds().value_or(tally.bounds);
  const double shadow = exact_shadow.value_or(tally.rows);

  BodySurvey survey;
  survey.name = body.name;
  survey.bounds = to_user(setup, bounds);
  survey.cells_across = (1 / setup.units.dx) * (survey.bounds.max - survey.bounds.min);
  survey.solid_cells = tally.cells;
  const auto cells = static_cast<double>(tally.cells);
  survey.volume = cells * setup.units.volume();
  survey.centroid = to_user(setup, cells > 0 ? (1 / cells) * to_point(tally.moment) : middle_of(bounds));
  survey.open_edges = placed.shape().open_edges();
  survey.frontal_area = shadow * setup.units.volume() / setup.units.dx;
  survey.blockage = shadow / static_cast<double>(grid.cells[1] * grid.cells[2]);
  // A sheet seen edge-on has no area to divide by.
  const bool seen = grid.dimensions == 3 && survey.frontal_area > 0;
  survey.reference_area =
      body.area.value_or(seen ? survey.frontal_area : std::pow(setup.flow.length, grid.dimensions - 1));
  return survey;
}

void warn_about(const Case& setup, const BodySurvey& body, std::vector<std::string>& warnings) {
  if (body.open_edges.value_or(0) > 0) {
    warnings.push_back(fmt::format(
        "bodies.{}: the mesh has {} open edges. Small holes are closed, and an open sheet is a wall without thickness: "
        "check the volume, {:g}",
        body.name, *body.open_edges, body.volume));
  }
  const double size = longest_side(body.bounds, setup.grid.dimensions);
  constexpr double kFewCells = 4;
  if (size < (kFewCells - kTouch) * setup.units.dx) {
    warnings.push_back(
        fmt::format("bodies.{} is only {:.2g} cells across, so its forces are rough. Raise domain.resolution",
                    body.name, size / setup.units.dx));
  }
  // A laminar boundary layer is about length / sqrt(Re) thick.
  const double length = std::min(size, setup.flow.length);
  const double speed = setup.flow.velocity.value_or(setup.numerics.lattice_velocity * setup.units.velocity());
  const double reynolds = speed * length / setup.flow.viscosity;
  const double layer_cells = length / std::sqrt(reynolds) / setup.units.dx;
  if (layer_cells < 1) {
    warnings.push_back(fmt::format(
        "bodies.{}: the boundary layer is unresolved (about {:.2g} cells thick at Re {:.3g}), so the drag is "
        "unreliable. Resolving it takes {:.3g} times the resolution",
        body.name, layer_cells, reynolds, std::max(1 / layer_cells, 1.1)));
  }
}

bool lets_fluid_through(const Face& face, int axis) {
  const Expression& normal = face.velocity[axis];
  return face.kind == Face::Kind::pressure ||
         (face.kind == Face::Kind::velocity && (!normal.is_constant() || normal.constant != 0));
}

/// The axes along which the flow is driven, as "x" or "x and y", if no path follows any of them.
std::string blocked_drive(const Case& setup, const std::array<bool, 3>& connected) {
  std::string axes;
  int open_axes = 0;
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    const Face& low = setup.faces[std::size_t{2} * a];
    const Face& high = setup.faces[std::size_t{2} * a + 1];
    const bool open = lets_fluid_through(low, a) && lets_fluid_through(high, a);
    const auto acts = [](const Face& face) {
      return face.kind == Face::Kind::velocity || face.kind == Face::Kind::pressure;
    };
    // Lids, and paths that turn a corner, move fluid without crossing the box.
    if (open ? ++open_axes > 1 : acts(low) || acts(high)) return {};
    if (!open && setup.flow.acceleration[a] == 0) continue;
    if (connected[a]) return {};
    axes += fmt::format("{}{}", axes.empty() ? "" : " and ", "xyz"[a]);
  }
  return axes;
}

}  // namespace

Survey take_survey(const Case& setup, const Solids& solids, int threads) {
  const Grid& grid = setup.grid;
  Survey survey;
  if (setup.bodies.empty()) {
    survey.fluid_cells = grid.cell_count();
    return survey;
  }

  std::vector<Tally> tallies(setup.bodies.size());
  std::mutex mutex;
  for_parts({0, grid.planes()}, threads, [&](PlaneRange part) {
    for (std::int64_t plane = part.begin; plane < part.end; ++plane) {
      for (const BodyRuns& solid : solids.in_plane(plane)) {
        const Tally tally = tally_of(grid, plane, solid.runs);
        const std::lock_guard lock(mutex);
        tallies[solid.body].add(tally);
      }
      const std::int64_t fluid = count_cells(solids.fluid_cells(plane));
      const std::lock_guard lock(mutex);
      survey.fluid_cells += fluid;
    }
  });
  survey.porosity = static_cast<double>(survey.fluid_cells) / static_cast<double>(grid.cell_count());

  for (std::size_t b = 0; b < setup.bodies.size(); ++b) {
    const PlacedBody& placed = solids.bodies()[b];
    survey.bodies.push_back(survey_body(setup, setup.bodies[b], placed, tallies[b]));
    if (!placed.is_image()) warn_about(setup, survey.bodies.back(), survey.warnings);
    if (placed.is_image() && !survey.connected) survey.connected = connected_axes(setup, solids);
  }
  const std::string blocked = survey.connected ? blocked_drive(setup, *survey.connected) : "";
  survey.no_connected_path = !blocked.empty();
  if (survey.no_connected_path) {
    survey.warnings.push_back(fmt::format(
        "No connected path leads through the image along {}, so the permeability is zero. If its opposite sides do not "
        "match, try `mirror`",
        blocked));
  }
  return survey;
}

}  // namespace lbm::geometry
