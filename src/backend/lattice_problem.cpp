#include "backend/lattice_problem.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <set>
#include <vector>

#include "case/expression.hpp"
#include "geometry/scene.hpp"

namespace lbm {
namespace {

/// A face's open area in cells, and its mean velocity over that area.
struct Opening {
  double area = 0;
  Vec3 velocity{};
};

/// The cells on a face, or an even sample of them.
std::vector<CellIndex> cells_on(const Grid& grid, int face) {
  constexpr std::int64_t kMostSamples = 128;
  const CellIndex& cells = grid.cells;
  const int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
  const std::int64_t nu = std::min(cells[u], kMostSamples), nv = std::min(cells[v], kMostSamples);
  std::vector<CellIndex> samples(nu * nv);
  for (std::int64_t sample = 0; sample < nu * nv; ++sample) {
    samples[sample][axis] = face % 2 == 0 ? 0 : cells[axis] - 1;
    samples[sample][u] = (2 * (sample % nu) + 1) * cells[u] / (2 * nu);
    samples[sample][v] = (2 * (sample / nu) + 1) * cells[v] / (2 * nv);
  }
  return samples;
}

Opening opening_of(const Case& setup, const Scene& scene, int face) {
  const int axis = face / 2;
  const std::vector<CellIndex> samples = cells_on(setup.grid, face);
  const VectorExpression& velocity = setup.faces[face].velocity;
  std::array<Evaluator, 3> components{Evaluator(velocity[0]), Evaluator(velocity[1]), Evaluator(velocity[2])};
  Opening opening;
  for (const CellIndex& cell : samples) {
    if (scene.is_solid(cell)) continue;
    Vec3 position = setup.centre_of(cell);
    position[axis] += (face % 2 - 0.5) * setup.units.dx;
    opening.area += 1;
    for (int a = 0; a < 3; ++a) opening.velocity[a] += components[a](position) / setup.units.velocity();
  }
  for (double& component : opening.velocity) component /= std::max(opening.area, 1.0);
  opening.area *=
      static_cast<double>(setup.grid.cell_count()) / static_cast<double>(setup.grid.cells[axis] * std::ssize(samples));
  return opening;
}

double inward(int face) { return face % 2 == 0 ? 1 : -1; }

/// What each velocity face, at a factor of 1, adds to the velocity that sponges draw the flow towards. One outlet
/// must carry all that comes in; with several, as around an open-air flow, the inflow itself is the far field.
std::array<Vec3, kFaces> sponge_velocity_shares(const Case& setup, const Scene& scene) {
  std::vector<int> outlets;
  std::array<Opening, kFaces> inlets{};
  std::array<double, kFaces> inflows{};
  double all_inflow = 0;
  for (int face = 0; face < kFaces; ++face) {
    if (setup.faces[face].kind == Face::Kind::pressure) outlets.push_back(face);
    if (setup.faces[face].kind != Face::Kind::velocity) continue;
    inlets[face] = opening_of(setup, scene, face);
    inflows[face] = inward(face) * inlets[face].velocity[face / 2] * inlets[face].area;
    all_inflow += std::max(inflows[face], 0.0);
  }
  const double outlet_area = std::max(opening_of(setup, scene, outlets[0]).area, 1.0);
  std::array<Vec3, kFaces> shares{};
  for (int face = 0; face < kFaces; ++face) {
    if (inflows[face] > 0 && (outlets.size() > 1 || face / 2 == outlets[0] / 2)) {
      for (int a = 0; a < 3; ++a) shares[face][a] = inlets[face].velocity[a] * inflows[face] / all_inflow;
    }
    if (outlets.size() == 1) shares[face][outlets[0] / 2] = -inward(outlets[0]) * inflows[face] / outlet_area;
  }
  return shares;
}

std::set<double> pressures_of(const Case& setup) {
  std::set<double> pressures;
  for (const Face& face : setup.faces) {
    if (face.kind == Face::Kind::pressure) pressures.insert(face.pressure);
  }
  return pressures;
}

/// Whether velocity faces alone drive the flow and never draw fluid out, so that the pressure faces only let it leave.
bool has_only_outlets(const Case& setup, const Scene& scene) {
  if (pressures_of(setup).size() != 1 || setup.flow.acceleration != Vec3{}) return false;

  // Factors are sampled at doubling times and not over the run, whose length may change when it is resumed.
  std::array<double, 40> inflows{};
  for (int face = 0; face < kFaces; ++face) {
    if (setup.faces[face].kind != Face::Kind::velocity) continue;
    const Opening opening = opening_of(setup, scene, face);
    Evaluator factor(setup.faces[face].factor);
    for (std::size_t k = 0; k < inflows.size(); ++k) {
      inflows[k] += inward(face) * opening.velocity[face / 2] * opening.area *
                    factor({}, std::ldexp(setup.units.dt, static_cast<int>(k)));
    }
  }
  constexpr double kRounding = 1e-9;  // cells per step
  return std::any_of(inflows.begin(), inflows.end(), [](double inflow) { return inflow > kRounding; }) &&
         std::none_of(inflows.begin(), inflows.end(), [](double inflow) { return inflow < -kRounding; });
}

/// The pressure faces that the flow is driven straight through: by a pressure difference, or by a force, a lid or
/// suction along their normal alone. The others are open boundaries, along which fluid may slide.
unsigned duct_ends_of(const Case& setup, const Scene& scene) {
  constexpr double kRounding = 1e-9;  // cells per step
  unsigned faces = 0, driven_axes = 0;
  for (int face = 0; face < kFaces; ++face) {
    if (setup.faces[face].kind == Face::Kind::pressure) faces |= 1U << face;
    if (setup.flow.acceleration[face / 2] != 0) driven_axes |= 1U << face / 2;
    if (setup.faces[face].kind != Face::Kind::velocity) continue;
    const Vec3 velocity = opening_of(setup, scene, face).velocity;
    for (int a = 0; a < 3; ++a) driven_axes |= std::abs(velocity[a]) > kRounding ? 1U << a : 0;
  }
  if (pressures_of(setup).size() > 1) return faces;
  return std::has_single_bit(driven_axes) ? faces & 3U << 2 * std::countr_zero(driven_axes) : 0;
}

/// Whether the cross-section at a face stays the same for `depth` cells.
bool is_straight(const Case& setup, const Scene& scene, int face, std::int64_t depth) {
  if (setup.bodies.empty()) return true;
  for (CellIndex cell : cells_on(setup.grid, face)) {
    const bool is_solid = scene.is_solid(cell);
    for (std::int64_t step = 1; step < depth; ++step) {
      cell[face / 2] += face % 2 == 0 ? 1 : -1;
      if (scene.is_solid(cell) != is_solid) return false;
    }
  }
  return true;
}

/// Whether fluid lies where a face meets one of this kind.
bool borders_on(const Case& setup, const Scene& scene, int face, Face::Kind kind) {
  const std::vector<CellIndex> samples = cells_on(setup.grid, face);
  for (int side = 0; side < kFaces; ++side) {
    if (side / 2 == face / 2 || setup.faces[side].kind != kind) continue;
    for (CellIndex cell : samples) {
      cell[side / 2] = side % 2 == 0 ? 0 : setup.grid.cells[side / 2] - 1;
      if (!scene.is_solid(cell)) return true;
    }
  }
  return false;
}

/// A mirrored end is off by about 1% for each time that rho u^2 exceeds the pressure that drives the flow.
bool inertia_matters(const Case& setup, int axis) {
  const std::set<double> pressures = pressures_of(setup);
  const double length = static_cast<double>(setup.grid.cells[axis]) * setup.units.dx;
  const double drive = (*pressures.rbegin() - *pressures.begin()) / setup.flow.density +
                       std::abs(setup.flow.acceleration[axis]) * length;
  return std::pow(setup.numerics.lattice_velocity * setup.units.velocity(), 2) > 0.05 * drive;
}

/// Whether a duct end may be continued, which only suits laminar flow that is developed there: the face would yield
/// to a wake's vortices.
bool has_developed_flow(const Case& setup, const Scene& scene, int face) {
  constexpr double kHighestLaminarReynolds = 2000, kHighestCellReynoldsAtLid = 10;
  const CellIndex& cells = setup.grid.cells;
  const int axis = face / 2;
  const double area = opening_of(setup, scene, face).area;
  const auto thinner_side = static_cast<double>(std::min(cells[(axis + 1) % 3], cells[(axis + 2) % 3]));
  const double width = std::max(std::sqrt(area), area / thinner_side);
  const double cell_reynolds = 3 * setup.numerics.lattice_velocity / (setup.numerics.tau - 0.5);
  const double reynolds = cell_reynolds * width;
  if (reynolds > kHighestLaminarReynolds || borders_on(setup, scene, face, Face::Kind::pressure)) return false;
  if (cell_reynolds > kHighestCellReynoldsAtLid && borders_on(setup, scene, face, Face::Kind::velocity)) return false;

  // A disturbance reaches about a width upstream, and the entrance length downstream.
  const Face& opposite = setup.faces[face ^ 1];
  const std::set<double> pressures = pressures_of(setup);
  const bool is_inlet =
      pressures.size() > 1 && setup.faces[face].pressure == *pressures.rbegin() && setup.flow.acceleration == Vec3{};
  const auto reach = static_cast<std::int64_t>(width * (is_inlet ? 1 : 1 + reynolds / 30));
  if (reach > cells[axis] && opposite.kind != Face::Kind::pressure) return false;
  return is_straight(setup, scene, face, std::min(reach, cells[axis]));
}

unsigned continued_faces_among(unsigned duct_ends, const Case& setup, const Scene& scene) {
  unsigned faces = 0;
  for (int face = 0; face < kFaces; ++face) {
    if ((duct_ends >> face & 1) == 0 || !inertia_matters(setup, face / 2)) continue;
    if (has_developed_flow(setup, scene, face)) faces |= 1U << face;
  }
  return faces;
}

Sponge<double> sponge_of(const Case& setup, int face) {
  const double thickness = setup.faces[face].sponge / setup.units.dx;
  // Cell k is centred at k, so the faces lie at -1/2 and n - 1/2.
  const double surface = face % 2 == 0 ? -0.5 : static_cast<double>(setup.grid.cells[face / 2]) - 0.5;
  // A rate of 8 c_s / thickness returns about 1% of a pulse. Several sponges add up in a corner, and 2 is unstable.
  const double peak_rate = std::min(8 / std::sqrt(3.0) / thickness, 0.5);
  return {surface + inward(face) * thickness, -inward(face) / thickness, peak_rate,
          setup.faces[face].pressure / setup.units.pressure_per_density()};
}

std::function<Drive<double>(std::int64_t)> drive_of(const Case& setup, const std::array<Vec3, kFaces>& shares) {
  auto factors = std::make_shared<std::vector<Evaluator>>();
  for (const Face& face : setup.faces) factors->emplace_back(face.factor);
  return [factors, shares, dt = setup.units.dt](std::int64_t step) {
    Drive<double> drive{};
    for (int face = 0; face < kFaces; ++face) {
      // A population meets a half-way face in the middle of its step.
      drive.face_factors[face] = (*factors)[face]({}, (static_cast<double>(step) + 0.5) * dt);
      for (int a = 0; a < 3; ++a) drive.sponge_velocity[a] += drive.face_factors[face] * shares[face][a];
    }
    return drive;
  };
}

}  // namespace

Problem lattice_problem(const Case& setup, const Scene& scene) {
  Problem problem;
  problem.grid = setup.grid;
  problem.lattice = setup.numerics.lattice;
  problem.precision = setup.compute.precision;
  problem.bodies = static_cast<int>(setup.bodies.size());
  problem.keeps_means = setup.output.average_from.has_value();
  set_relaxation(problem, setup.numerics.collision, setup.numerics.tau, setup.numerics.smagorinsky);
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    problem.parameters.force[a] = setup.flow.acceleration[a] / setup.units.acceleration();
    problem.features.forced |= setup.flow.acceleration[a] != 0;
  }
  for (int face = 0; face < 2 * setup.grid.dimensions; ++face) {
    if (setup.faces[face].kind == Face::Kind::slip) problem.features.slip_faces |= 1U << face;
    if (setup.faces[face].kind == Face::Kind::pressure && setup.faces[face].sponge > 0) {
      problem.features.sponge_faces |= 1U << face;
      problem.parameters.sponges[face] = sponge_of(setup, face);
    }
  }
  problem.features.damps_backflow = has_only_outlets(setup, scene);
  if (!problem.features.damps_backflow && !pressures_of(setup).empty()) problem.duct_ends = duct_ends_of(setup, scene);
  problem.features.continued_faces = continued_faces_among(problem.duct_ends, setup, scene);
  const bool has_sponge = problem.features.sponge_faces != 0;
  problem.drive = drive_of(setup, has_sponge ? sponge_velocity_shares(setup, scene) : std::array<Vec3, kFaces>{});
  return problem;
}

}  // namespace lbm
