#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/slab.hpp"

namespace lbm::test {

/// A flow for a back end, made without the case reader or the geometry module.
struct Scenario {
  Problem problem;
  SlabLinks links;
  std::vector<CellState> initial;

  std::string description() const;
  bool is_solid(std::int64_t cell) const;
};

/// A periodic box with a travelling wave.
Scenario periodic_wave(LatticeKind lattice, CellIndex cells, Collision collision, Precision precision);

/// Seeded: any lattice, collision and size, each axis periodic or with a mix of walls, slip, velocity and pressure
/// faces, scattered solid cells with interpolated walls, and perhaps a force, sponges and Smagorinsky.
Scenario random_scenario(unsigned seed, Precision precision);

/// An ellipsoid of fluid in a box that is mostly solid.
Scenario lens_in_rock();

/// How a scenario is executed.
struct Way {
  bool on_gpu = false;
  std::string layout = "soa";
  int fused_steps = 1;
  int threads = 1;
  std::optional<Tile> tile = std::nullopt;
  bool lean = false;
};

SlabOptions options_for(const Scenario& scenario, const Way& way);

/// With the initial state written.
std::unique_ptr<Slab> open(const Scenario& scenario, const SlabOptions& options);
inline std::unique_ptr<Slab> open(const Scenario& scenario, const Way& way) {
  return open(scenario, options_for(scenario, way));
}

std::vector<CellState> all_states(Backend& backend, const Grid& grid);

/// The largest difference in density or velocity; infinite if any is not a number.
double largest_difference(const std::vector<CellState>& a, const std::vector<CellState>& b);

}  // namespace lbm::test
