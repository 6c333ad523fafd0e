#include "run/earlier_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lbm/errors.hpp"
#include "run/describe.hpp"
#include "run/slabs.hpp"

namespace lbm {
namespace {

Box box_of(const FrameHeader& frame) {
  Box box;
  for (int a = 0; a < 3; ++a) {
    box.min[a] = frame.first_centre[a] - frame.spacing / 2;
    box.max[a] = box.min[a] + static_cast<double>(frame.cells[a]) * frame.spacing;
  }
  return box;
}

void require_cover(const Case& setup, const FrameHeader& frame, const std::string& name) {
  const int dimensions = setup.grid.dimensions;
  if (dimensions == 2 && frame.cells[2] > 1) {
    throw InputError(
        fmt::format("initial.from: {} is a 3D frame, but this case is 2D. Name a frame of a 2D run.", name));
  }
  const Box have = box_of(frame);
  const Box need = box_of(setup);
  for (int a = 0; a < dimensions; ++a) {
    if (have.min[a] < need.min[a] + frame.spacing / 2 && have.max[a] > need.max[a] - frame.spacing / 2) continue;
    throw InputError(
        fmt::format("initial.from: {} covers {}, but this case's box is {}. Name a frame that covers the whole box, "
                    "written without output.fields.region.",
                    name, describe_box(have, dimensions), describe_box(need, dimensions)));
  }
}

}  // namespace

EarlierFrame::EarlierFrame(const Case& setup, const std::filesystem::path& file) : setup_(setup), reader_(file) {
  if (!reader_.has("velocity")) {
    throw InputError(
        fmt::format("initial.from: {} holds no velocity. Name a frame written with velocity in output.fields.what.",
                    file.string()));
  }
  require_cover(setup, reader_.header(), file.string());
  for (int a = 0; a < setup.grid.dimensions; ++a) neighbours_[a] = neighbours_along(a);
}

std::vector<EarlierFrame::Between> EarlierFrame::neighbours_along(int axis) const {
  constexpr double kRounding = 1e-6;  // so that equal grids copy their values exactly
  const FrameHeader& frame = reader_.header();
  const std::int64_t count = frame.cells[axis];
  const double length = static_cast<double>(setup_.grid.cells[axis]) * setup_.units.dx;
  const bool wraps = setup_.grid.periodic[axis] && std::abs(length / frame.spacing - static_cast<double>(count)) < 0.5;

  std::vector<Between> neighbours;
  for (CellIndex cell{}; cell[axis] < setup_.grid.cells[axis]; ++cell[axis]) {
    double at = (setup_.centre_of(cell)[axis] - frame.first_centre[axis]) / frame.spacing;
    if (std::abs(at - std::round(at)) < kRounding) at = std::round(at);
    if (!wraps) at = std::clamp(at, 0.0, static_cast<double>(count - 1));
    const double below = std::floor(at);
    const auto index = static_cast<std::int64_t>(below);
    neighbours.push_back({{wrap(index, count), wrap(index + 1, count)}, {1 - (at - below), at - below}});
  }
  return neighbours;
}

void EarlierFrame::load(const Between& planes) {
  const FrameHeader& frame = reader_.header();
  if (planes_[1].number == planes.index[0]) std::swap(planes_[0], planes_[1]);
  for (int side = 0; side < 2; ++side) {
    const std::int64_t number = planes.index[side];
    if (planes_[side].number == number) continue;
    // A frame one cell thick counts its rows as planes, even for a 3D case.
    const bool by_rows = setup_.grid.dimensions == 3 && frame.cells[2] == 1;
    const PlaneRange range = by_rows ? PlaneRange{0, frame.cells[1]} : PlaneRange{number, number + 1};
    Fields fields{reader_.read("velocity", range), {}, reader_.read_flags(range)};
    fields.pressure = reader_.has("pressure")
                          ? reader_.read("pressure", range)
                          : std::vector<float>(fields.solid.size(), static_cast<float>(setup_.units.pressure_datum));
    planes_[side] = {number, std::move(fields)};
  }
}

/// A solid cell's zero velocity is right for a wall, but its zero pressure means nothing.
CellState EarlierFrame::state_at(const Between& x, const Between& row, const Between& plane) const {
  CellState state;
  const double datum = setup_.units.pressure_datum;
  double fluid_weight = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const double weight = x.weight[corner & 1] * row.weight[corner >> 1 & 1] * plane.weight[corner >> 2];
    const Fields& fields = planes_[corner >> 2].fields;
    const std::int64_t cell = x.index[corner & 1] + reader_.header().cells[0] * row.index[corner >> 1 & 1];
    if (weight == 0 || fields.solid[cell] != 0) continue;
    for (int a = 0; a < setup_.grid.dimensions; ++a) state.velocity[a] += weight * fields.velocity[3 * cell + a];
    state.density_excess += weight * (fields.pressure[cell] - datum);
    fluid_weight += weight;
  }
  for (double& component : state.velocity) component /= setup_.units.velocity();
  if (fluid_weight > 0) state.density_excess /= fluid_weight * setup_.units.pressure_per_density();
  return state;
}

void EarlierFrame::interpolate(PlaneRange planes, std::span<CellState> states, int threads) {
  const Grid& grid = setup_.grid;
  for (std::int64_t number = planes.begin; number < planes.end; ++number) {
    const Between& plane = neighbours_[grid.dimensions - 1][number];
    load(plane);
#pragma omp parallel for num_threads(threads) if (grid.rows() > 1)
    for (std::int64_t y = 0; y < grid.rows(); ++y) {
      const Between row = grid.dimensions == 3 ? neighbours_[1][y] : Between{};
      CellState* line = &states[((number - planes.begin) * grid.rows() + y) * grid.cells[0]];
      for (std::int64_t x = 0; x < grid.cells[0]; ++x) line[x] = state_at(neighbours_[0][x], row, plane);
    }
  }
}

}  // namespace lbm
