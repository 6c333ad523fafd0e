#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "case/identity.hpp"
#include "case/keys.hpp"
#include "case/lattice_range.hpp"
#include "case/sections.hpp"
#include "case/survey.hpp"
#include "case/values.hpp"

namespace lbm::reader {
namespace {

constexpr double kDefaultLatticeVelocity = 0.05;
constexpr double kDefaultMaxTau = 1;
constexpr double kLowestTauForTrt = 0.55;

double as_tau(const Node& node) {
  constexpr double kHighest = 100;
  const double tau = as_number(node);
  if (tau <= 0.5 || tau > kHighest) {
    node.fail(
        fmt::format("must be above 0.5, where the viscosity vanishes, and at most {}; 0.6 to 1 is usual", kHighest));
  }
  return tau;
}

double as_lattice_velocity(const Node& node) {
  const double speed = as_positive(node);
  if (speed > kMaxLatticeSpeed) {
    node.fail(fmt::format(
        "{} cells per step is Mach {:.2g} on the lattice; use 0.1 or less (the default is {}, the limit {})", speed,
        mach_number(speed), kDefaultLatticeVelocity, kMaxLatticeSpeed));
  }
  return speed;
}

/// The speed that stands in for a missing flow.velocity. It must not depend on `run`, which a resumed run may change.
double estimated_speed(const Node& root, Case& setup) {
  const double pressure = pressure_drop(setup) + hydrostatic_pressure(setup);
  double speed = driven_speed(setup);
  if (speed == 0 && pressure == 0) required(root.section("flow"), "velocity", "1");
  for (int f = 0; f < kFaces; ++f) {
    const Node* velocity = root.section("boundaries").section(face_names()[f]).find("velocity");
    if (velocity == nullptr) continue;
    const std::vector<Vec3> points = face_points(setup, f).points;
    speed = std::max(speed, velocity->blame([&] { return peak_magnitude(setup.faces[f].velocity, points); }));
  }
  if (const Node* velocity = root.section("initial").find("velocity")) {
    speed =
        std::max(speed, velocity->blame([&] { return peak_magnitude(setup.initial.velocity, fluid_points(setup)); }));
  }
  if (speed > 0) {
    setup.notes.push_back(fmt::format(
        "flow.velocity is not given; the drive and the width of the passages suggest speeds up to {:.2g}", speed));
  }
  return speed;
}

/// The speed that dt must resolve for the sake of the pressures: at 0.05 cells per step the density varies by 1.5%.
double pressure_speed(const Case& setup) {
  return std::sqrt((pressure_drop(setup) + hydrostatic_pressure(setup)) / (2 * setup.flow.density));
}

double step_at_tau(const Case& setup, double tau) {
  return (tau - 0.5) / 3 * setup.units.dx * setup.units.dx / setup.flow.viscosity;
}

void choose_time_step(const Node& node, double speed, Case& setup) {
  const Node* given_speed = node.find("lattice_velocity");
  const Node* given_cap = node.find("max_tau");
  const double lattice_velocity = given_speed != nullptr ? as_lattice_velocity(*given_speed) : kDefaultLatticeVelocity;
  const double max_tau = given_cap != nullptr ? as_tau(*given_cap) : kDefaultMaxTau;
  setup.identity["numerics.lattice_velocity"] = canonical(lattice_velocity);
  setup.identity["numerics.max_tau"] = canonical(max_tau);

  Units& units = setup.units;
  units.dt = lattice_velocity * units.dx / (setup.flow.velocity ? speed : std::max(speed, pressure_speed(setup)));
  setup.numerics.tau = 0.5 + 3 * setup.flow.viscosity * units.dt / (units.dx * units.dx);
  if (setup.numerics.tau <= max_tau) return;
  setup.notes.push_back(
      fmt::format("tau is {:g} (numerics.max_tau), not the {:.4g} that a lattice velocity of {:g} would give: walls "
                  "lose accuracy at high tau, so this slow flow takes shorter steps",
                  max_tau, setup.numerics.tau, lattice_velocity));
  setup.numerics.tau = max_tau;
  units.dt = step_at_tau(setup, max_tau);
}

void read_time_step(const Node& root, Case& setup) {
  const Node& node = root.section("numerics");
  refuse_both(node, "tau", "lattice_velocity");
  refuse_both(node, "tau", "max_tau");
  const double speed = setup.flow.velocity ? *setup.flow.velocity : estimated_speed(root, setup);
  const Node* tau = node.find("tau");
  if (tau != nullptr) {
    setup.numerics.tau = as_tau(*tau);
    setup.units.dt = step_at_tau(setup, setup.numerics.tau);
  } else {
    choose_time_step(node, speed, setup);
  }
  if (!std::isnormal(setup.units.acceleration()) || !std::isnormal(setup.units.pressure_per_density())) {
    root.section("flow").fail(
        fmt::format("these scales give a time step of {:g}; check their exponents", setup.units.dt));
  }
  const double lattice_speed = setup.numerics.lattice_velocity = speed / setup.units.velocity();
  if (tau != nullptr && setup.flow.velocity && lattice_speed > kMaxLatticeSpeed) {
    tau->fail(
        fmt::format("makes flow.velocity {:.3g} cells per step, and the limit is {}; lower tau to {:.6g}, or raise "
                    "domain.resolution",
                    lattice_speed, kMaxLatticeSpeed, 0.5 + (setup.numerics.tau - 0.5) * 0.1 / lattice_speed));
  }
}

void read_collision(const Node& node, Case& setup) {
  Numerics& numerics = setup.numerics;
  if (const Node* collision = node.find("collision")) {
    const int choice = as_choice(*collision, "numerics.collision");
    numerics.collision = static_cast<Collision>(std::min(choice, static_cast<int>(Collision::cumulant)));
    if (choice == static_cast<int>(numerics.collision)) return;  // the last choice is auto
  }
  const bool is_viscous = numerics.tau >= kLowestTauForTrt - 1e-12;
  numerics.collision = is_viscous ? Collision::trt : Collision::regularized;
  setup.notes.push_back(fmt::format("the collision is {}, since tau is {} {}", name_of(numerics.collision),
                                    is_viscous ? "at least" : "below", kLowestTauForTrt));
}

void read_lattice(const Node& node, Case& setup) {
  Numerics& numerics = setup.numerics;
  const bool is_flat = setup.grid.dimensions == 2;
  const bool is_cumulant = numerics.collision == Collision::cumulant;
  numerics.lattice = is_flat ? LatticeKind::d2q9 : is_cumulant ? LatticeKind::d3q27 : LatticeKind::d3q19;
  if (const Node* lattice = node.find("lattice")) {
    numerics.lattice = static_cast<LatticeKind>(as_choice(*lattice, "numerics.lattice"));
    if ((numerics.lattice == LatticeKind::d2q9) != is_flat) {
      lattice->fail(is_flat ? "the domain is 2D; use D2Q9, or give domain.size three entries"
                            : "the domain is 3D; use D3Q19 or D3Q27, or give domain.size two entries");
    }
  }
  if (is_cumulant && numerics.lattice != LatticeKind::d3q27) {
    node.section("collision")
        .fail(fmt::format("cumulant needs D3Q27, not {}; {}", name_of(numerics.lattice),
                          is_flat ? "in 2D use regularized" : "change numerics.lattice, or use regularized"));
  }
}

/// D3Q19 gives way by the Reynolds number of a cell, whatever tau: the cubic cavity settles at 25 and diverges at 31.
void warn_of_coarse_d3q19(Case& setup) {
  constexpr double kMostCellReynolds = 26;
  const Numerics& numerics = setup.numerics;
  const double cell_reynolds = setup.flow.velocity.value_or(0) * setup.units.dx / setup.flow.viscosity;
  if (numerics.lattice != LatticeKind::d3q19 || cell_reynolds <= kMostCellReynolds) return;
  setup.warnings.push_back(
      fmt::format("the Reynolds number of a cell is {:.3g}, and above {} a run on D3Q19 may diverge; raise "
                  "domain.resolution, use numerics.lattice D3Q27 or set numerics.smagorinsky to 0.1",
                  cell_reynolds, kMostCellReynolds));
}

void warn_of_instability(Case& setup) {
  const Numerics& numerics = setup.numerics;
  const bool is_plain = numerics.collision == Collision::bgk || numerics.collision == Collision::trt;
  if (numerics.smagorinsky > 0) return;
  if (numerics.tau >= (is_plain ? 0.51 : 0.502)) return warn_of_coarse_d3q19(setup);
  setup.warnings.push_back(
      fmt::format("tau is {:.6g}, so close to 0.5 that the run may diverge; raise domain.resolution{} or set "
                  "numerics.smagorinsky to 0.1",
                  numerics.tau, is_plain ? ", use numerics.collision regularized" : ""));
}

}  // namespace

void read_numerics(const Node& root, Case& setup) {
  const Node& node = root.section("numerics");
  Numerics& numerics = setup.numerics;
  if (const Node* smagorinsky = node.find("smagorinsky")) numerics.smagorinsky = as_between(*smagorinsky, 0, 1);
  read_time_step(root, setup);
  read_collision(node, setup);
  read_lattice(node, setup);
  warn_of_instability(setup);
  setup.identity["numerics.tau"] = canonical(numerics.tau);
  setup.identity["numerics.smagorinsky"] = canonical(numerics.smagorinsky);
  setup.identity["numerics.collision"] = name_of(numerics.collision);
  setup.identity["numerics.lattice"] = name_of(numerics.lattice);
}

}  // namespace lbm::reader
