#include "backend/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include "backend/reference_stepper.hpp"

namespace lbm::test {
namespace {

enum class FaceKind { periodic, wall, slip, velocity, pressure };

Scenario empty_box(LatticeKind lattice, CellIndex cells, Precision precision) {
  Scenario scenario;
  Problem& problem = scenario.problem;
  problem.grid = {lattice == LatticeKind::d2q9 ? 2 : 3, cells, {true, true, lattice != LatticeKind::d2q9}};
  problem.lattice = lattice;
  problem.precision = precision;
  problem.drive = [](std::int64_t step) {
    Drive<double> drive{{}, {0.01, -0.005, 0}};
    for (int face = 0; face < kFaces; ++face)
      drive.face_factors[face] = std::cos(0.3 * static_cast<double>(step) + face);
    return drive;
  };
  for (std::int64_t number = 0; number < problem.grid.cell_count(); ++number) {
    const CellIndex cell = problem.grid.index_of(number);
    double phase = 0;
    for (int a = 0; a < 3; ++a)
      phase += 2 * std::numbers::pi * static_cast<double>(cell[a]) / static_cast<double>(cells[a]);
    const double uz = problem.grid.dimensions == 3 ? 0.02 * std::sin(phase + 2) : 0;
    scenario.initial.push_back(
        {0.01 * std::cos(phase), {0.03 + 0.02 * std::sin(phase), 0.02 * std::cos(phase + 1), uz}});
  }
  return scenario;
}

/// Cuts links by the rules that the back ends rely on, with arbitrary values.
class RandomLinker {
 public:
  RandomLinker(const Problem& problem, const std::array<FaceKind, kFaces>& faces, std::vector<bool> solid,
               std::mt19937& random)
      : grid_(problem.grid),
        stencil_(problem.lattice),
        faces_(faces),
        random_(random),
        interpolates_(random() % 3 != 0),
        solid_(std::move(solid)) {}

  SlabLinks planes() {
    SlabLinks links;
    for (std::int64_t number = 0; number < grid_.planes(); ++number) links.push_back(plane(number));
    return links;
  }

 private:
  std::shared_ptr<const PlaneLinks> plane(std::int64_t number) {
    auto links = std::make_shared<PlaneLinks>();
    for (std::uint32_t place = 0; place < grid_.plane_cells(); ++place) {
      const std::int64_t cell = number * grid_.plane_cells() + place;
      if (solid_[cell]) {
        links->codes.push_back(kSolid);
        continue;
      }
      HostLinkRecord record{};
      Links on_body = 0;
      for (int i = 1; i < stencil_.q; ++i) cut_link(grid_.index_of(cell), i, record, on_body);
      for (int i = 1; i < stencil_.q && interpolates_; ++i) {
        if ((on_body >> i & 1) == 0 || (record.cut >> stencil_.opposite(i) & 1) != 0) continue;
        record.interpolated |= 1U << i;
        record.value[i] = uniform(0.05, 1);
      }
      const bool is_plain =
          (record.interpolated | record.outlet | record.moving[0] | record.moving[1] | record.moving[2]) == 0;
      links->codes.push_back(is_plain ? record.cut : kHasRecord | static_cast<unsigned>(links->records.size()));
      if (!is_plain) links->records.push_back(record);
      if (on_body != 0) links->bodies.push_back({place, place < grid_.plane_cells() / 2 ? 0U : 1U, on_body});
    }
    return links;
  }

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  void cut_link(CellIndex cell, int i, HostLinkRecord& record, Links& on_body) {
    std::vector<int> cutting;
    for (int a = 0; a < grid_.dimensions; ++a) {
      const std::int64_t from = cell[a] - stencil_.c[i][a];
      const int face = from < 0 ? 2 * a : from >= grid_.cells[a] ? 2 * a + 1 : -1;
      if (face < 0 || faces_[face] == FaceKind::periodic) {
        cell[a] = (from + grid_.cells[a]) % grid_.cells[a];
      } else if (faces_[face] != FaceKind::slip) {
        cutting.push_back(face);
      }
    }
    if (cutting.empty() && !solid_[grid_.number_of(cell)]) return;
    record.cut |= 1U << i;
    if (cutting.empty()) on_body |= 1U << i;
    if (cutting.size() != 1 || faces_[cutting[0]] == FaceKind::wall) return;
    (faces_[cutting[0]] == FaceKind::velocity ? record.moving[cutting[0] / 2] : record.outlet) |= 1U << i;
    record.value[i] = uniform(-0.003, 0.003);
  }

  Grid grid_;
  PlainStencil stencil_;
  std::array<FaceKind, kFaces> faces_;
  std::mt19937& random_;
  bool interpolates_;
  std::vector<bool> solid_;
};

}  // namespace

std::string Scenario::description() const {
  const Features& features = problem.features;
  const Grid& grid = problem.grid;
  return fmt::format(
      "{} {} {} {}x{}x{}, periodic {:d}{:d}{:d}, slip {:06b}, sponges {:06b}, duct ends {:06b}, "
      "continued {:06b}, force {}, Smagorinsky {}",
      name_of(problem.lattice), name_of(problem.collision), name_of(problem.precision), grid.cells[0], grid.cells[1],
      grid.cells[2], grid.periodic[0], grid.periodic[1], grid.periodic[2], features.slip_faces, features.sponge_faces,
      problem.duct_ends, features.continued_faces, features.forced, features.smagorinsky);
}

bool Scenario::is_solid(std::int64_t cell) const {
  return links[cell / problem.grid.plane_cells()]->codes[cell % problem.grid.plane_cells()] == kSolid;
}

Scenario periodic_wave(LatticeKind lattice, CellIndex cells, Collision collision, Precision precision) {
  Scenario scenario = empty_box(lattice, cells, precision);
  set_relaxation(scenario.problem, collision, 0.6, 0);
  auto plane = std::make_shared<PlaneLinks>();
  plane->codes.resize(scenario.problem.grid.plane_cells());
  scenario.links.assign(scenario.problem.grid.planes(), plane);
  return scenario;
}

Scenario random_scenario(unsigned seed, Precision precision) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  const auto lattice = static_cast<LatticeKind>(seed % 3);
  const bool flat = lattice == LatticeKind::d2q9;
  const CellIndex cells{3 + below(flat ? 200 : 80), 2 + below(flat ? 40 : 14), flat ? 1 : 2 + below(22)};
  Scenario scenario = empty_box(lattice, cells, precision);
  Problem& problem = scenario.problem;
  const auto collision = static_cast<Collision>(seed / 3 % (lattice == LatticeKind::d3q27 ? 4 : 3));
  set_relaxation(problem, collision, 0.55 + 0.1 * below(8), below(3) == 0 ? 0.3 : 0);
  problem.features.forced = below(2) == 0;
  problem.features.damps_backflow = seed % 2 == 0;
  problem.bodies = 2;

  std::array<FaceKind, kFaces> faces{};
  for (int a = 0; a < problem.grid.dimensions; ++a) {
    if (problem.features.forced) problem.parameters.force[a] = 1e-4 * (below(9) - 4);
    problem.grid.periodic[a] = below(3) == 0;
    for (int face = 2 * a; face < 2 * a + 2 && !problem.grid.periodic[a]; ++face) {
      faces[face] =
          std::array{FaceKind::wall, FaceKind::slip, FaceKind::slip, FaceKind::velocity, FaceKind::pressure}[below(5)];
      if (faces[face] == FaceKind::slip) problem.features.slip_faces |= 1U << face;
      if (faces[face] == FaceKind::pressure && !problem.features.damps_backflow) problem.duct_ends |= 1U << face;
      if (faces[face] != FaceKind::pressure || below(2) == 0) continue;
      problem.features.sponge_faces |= 1U << face;
      problem.parameters.sponges[face] = face % 2 == 0
                                             ? Sponge<double>{3.5, -0.25, 0.3, 0.002}
                                             : Sponge<double>{static_cast<double>(cells[a]) - 4.5, 0.25, 0.3, -0.001};
    }
  }
  problem.features.continued_faces = problem.duct_ends & (seed % 4 == 1 ? 0b011001U : 0b111111U);
  const double solid_share = std::array{0.0, 0.003, 0.05, 0.3}[below(4)];
  std::vector<bool> solid(problem.grid.cell_count());
  std::generate(solid.begin(), solid.end(), [&] { return std::bernoulli_distribution(solid_share)(random); });
  if (solid_share > 0.2)
    std::fill_n(solid.begin(), problem.grid.plane_cells(), true);  // whole vectors and warps of solid
  scenario.links = RandomLinker(problem, faces, solid, random).planes();
  return scenario;
}

Scenario lens_in_rock() {
  Scenario scenario = empty_box(LatticeKind::d3q19, {100, 14, 60}, Precision::fp32);
  Problem& problem = scenario.problem;
  set_relaxation(problem, Collision::trt, 0.8, 0);
  problem.bodies = 2;
  std::vector<bool> solid(problem.grid.cell_count());
  for (std::int64_t cell = 0; cell < problem.grid.cell_count(); ++cell) {
    const auto [x, y, z] = problem.grid.index_of(cell);
    solid[cell] = std::hypot(static_cast<double>(x - 40) / 30, static_cast<double>(y - 6) / 5,
                             static_cast<double>(z - 29) / 14) > 1;
  }
  std::mt19937 random(1);
  scenario.links = RandomLinker(problem, {}, solid, random).planes();
  return scenario;
}

SlabOptions options_for(const Scenario& scenario, const Way& way) {
  const std::int64_t planes = scenario.problem.grid.planes();
  const int steps = static_cast<int>(std::min<std::int64_t>(way.fused_steps, planes));
  const StoragePlan storage =
      way.lean ? StoragePlan{steps, planes, steps, steps + 2} : StoragePlan{steps, planes, 0, planes};
  return {storage, {0, planes}, layout_named(way.layout), way.on_gpu, 0, way.threads, true, way.tile};
}

std::unique_ptr<Slab> open(const Scenario& scenario, const SlabOptions& options) {
  const auto links = [&](PlaneRange planes) {
    return SlabLinks(scenario.links.begin() + planes.begin, scenario.links.begin() + planes.end);
  };
  auto slab = std::make_unique<Slab>(scenario.problem, links, options);
  slab->write_states(options.owned, scenario.initial);
  return slab;
}

std::vector<CellState> all_states(Backend& backend, const Grid& grid) {
  std::vector<std::int64_t> cells(grid.cell_count());
  std::iota(cells.begin(), cells.end(), 0);
  return backend.sample(cells);
}

double largest_difference(const std::vector<CellState>& a, const std::vector<CellState>& b) {
  double largest = 0;
  const auto note = [&](double difference) {
    largest =
        std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(largest, std::abs(difference));
  };
  for (std::size_t cell = 0; cell < a.size(); ++cell) {
    note(a[cell].density_excess - b.at(cell).density_excess);
    for (int axis = 0; axis < 3; ++axis) note(a[cell].velocity[axis] - b[cell].velocity[axis]);
  }
  return largest;
}

}  // namespace lbm::test
