#include "run/flow_slice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/scene.hpp"
#include "output/numbers.hpp"
#include "run/describe.hpp"

namespace lbm {
namespace {

bool drives(const Face& face) { return face.kind == Face::Kind::velocity || face.kind == Face::Kind::pressure; }

/// How much a picture would lose by leaving this axis out.
int interest_of(const Case& setup, std::size_t axis) {
  if (setup.grid.cells[axis] < 4) return -1;
  bool driven =
      setup.flow.acceleration[axis] != 0 || drives(setup.faces[2 * axis]) || drives(setup.faces[2 * axis + 1]);
  for (const Face& face : setup.faces)
    driven |= !face.velocity[axis].is_constant() || face.velocity[axis].constant != 0;
  return driven ? 2 : setup.grid.periodic[axis] ? 0 : 1;
}

/// To the right, up, and across the picture.
std::array<int, 3> picture_axes(const Case& setup) {
  int across = 2;
  for (const int axis : {1, 0}) {
    if (setup.grid.dimensions == 3 && interest_of(setup, axis) < interest_of(setup, across)) across = axis;
  }
  return {across == 0 ? 1 : 0, across == 2 ? 1 : 2, across};
}

std::int64_t layer_shown(const Case& setup, const Scene& scene, int across) {
  const std::int64_t layers = setup.grid.cells[across];
  const std::vector<BodySurvey>& bodies = scene.survey().bodies;
  if (bodies.size() != 1 || setup.bodies.front().invert) return layers / 2;
  const double layer = (bodies.front().centroid[across] - setup.origin[across]) / setup.units.dx;
  return static_cast<std::int64_t>(std::clamp(layer, 0.0, static_cast<double>(layers - 1)));
}

}  // namespace

FlowSlice slice_flow(const Case& setup, const Scene& scene, Backend& backend, std::int64_t step) {
  const Grid& grid = setup.grid;
  const std::array<int, 3> axes = picture_axes(setup);
  const Box box = box_of(setup);
  CellIndex cell{};
  cell[axes[2]] = layer_shown(setup, scene, axes[2]);

  FlowSlice slice;
  slice.title = fmt::format("{}, t = {}", setup.name, readable(static_cast<double>(step) * setup.units.dt));
  if (grid.dimensions == 3)
    slice.title += fmt::format(", {} = {}", "xyz"[axes[2]], readable(setup.centre_of(cell)[axes[2]]));
  for (int i = 0; i < 2; ++i) {
    slice.grid.cells[i] = std::min(grid.cells[axes[i]], kPictureCells);
    slice.grid.min[i] = box.min[axes[i]];
    slice.grid.max[i] = box.max[axes[i]];
    slice.grid.axis_names[i] = "xyz"[axes[i]];
  }

  const auto cell_under = [&](int i, std::int64_t shown) {
    return (2 * shown + 1) * grid.cells[axes[i]] / (2 * slice.grid.cells[i]);
  };
  std::vector<std::int64_t> cells;
  for (std::int64_t up = 0; up < slice.grid.cells[1]; ++up) {
    cell[axes[1]] = cell_under(1, up);
    for (std::int64_t right = 0; right < slice.grid.cells[0]; ++right) {
      cell[axes[0]] = cell_under(0, right);
      cells.push_back(grid.number_of(cell));
      if (!setup.bodies.empty()) slice.solid.push_back(scene.is_solid(cell) ? 1 : 0);
    }
  }
  for (const CellState& state : backend.sample(cells)) {
    for (const int axis : axes)
      slice.velocity.push_back(static_cast<float>(state.velocity[axis] * setup.units.velocity()));
  }
  return slice;
}

}  // namespace lbm
