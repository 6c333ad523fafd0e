#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm {

// Everything here is in lattice units, and cells are numbered as by Grid::number_of.

struct CellState {
  double density_excess = 0;  ///< rho - 1
  Vec3 velocity{};
};

/// Sums over the fluid cells, in an order that does not depend on how the run is executed.
struct Totals {
  std::int64_t fluid_cells = 0;
  double density_excess = 0;
  double kinetic_energy = 0;  ///< of u . u / 2
  Vec3 velocity{};
  double max_speed = 0;
  /// The first cell whose state is not finite or not physical (density outside 0.1 to 10, or a speed of 1 or more).
  std::optional<std::int64_t> diverged_cell;
};

/// What the fluid exerts on a body, by gauge pressure and viscous stress.
struct BodyLoad {
  Vec3 force{};
  Vec3 torque{};  ///< about the box's lowest corner
};

enum class Statistic { instant, mean, rms };  ///< rms: of the deviation from the mean

/// Where fields go, and the factors that take them to the user's units. Solid cells get zeros.
struct FieldTarget {
  double velocity_scale = 1;
  double pressure_scale = 1;  ///< multiplies the density excess
  std::span<float> velocity;  ///< three per cell
  std::span<float> pressure;
  std::span<std::uint8_t> solid;  ///< 1 for a solid cell
};

/// What a checkpoint keeps. The bytes depend on the precision, but not on how the run is executed.
enum class Store { populations, means };

/// How the run is executed.
struct Execution {
  std::string device;  ///< "NVIDIA H100 80GB HBM3", or the CPU's name and instruction set
  bool on_gpu = false;
  int threads = 1;
  int ranks = 1;
  int fused_steps = 1;
  std::string tile;              ///< the launch shape, for people
  std::int64_t bytes = 0;        ///< allocated for the grid, over all ranks
  std::int64_t cache_bytes = 0;  ///< the device's last-level cache
};

/// Steps a whole grid. Each call returns when its work is done, and throws SystemError if the device fails.
/// Call it from one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Execution execution() const = 0;

  /// Both set equilibrium populations whose fields are the given ones.
  virtual void fill(const CellState& state) = 0;
  virtual void write_states(PlaneRange planes, std::span<const CellState> states) = 0;

  /// Takes the state from step `from` to step `from + steps`.
  virtual void advance(std::int64_t from, std::int64_t steps) = 0;

  virtual Totals totals() = 0;
  /// Of the fluid cells' populations.
  virtual std::uint64_t checksum() = 0;
  /// One per body, for the state at `step`.
  virtual std::vector<BodyLoad> loads(std::int64_t step) = 0;
  /// Solid cells give zeros.
  virtual std::vector<CellState> sample(std::span<const std::int64_t> cells) = 0;

  /// Adds the current fields to the time means as sample `number`, which starts at 1.
  virtual void accumulate_means(std::int64_t number) = 0;
  virtual void read_fields(PlaneRange planes, Statistic statistic, const FieldTarget& target) = 0;

  virtual std::size_t bytes_per_plane(Store store) const = 0;
  virtual void read_store(Store store, PlaneRange planes, std::span<std::byte> bytes) = 0;
  virtual void write_store(Store store, PlaneRange planes, std::span<const std::byte> bytes) = 0;
};

}  // namespace lbm
