#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/flat_geometry.hpp"
#include "backend/layout_binding.hpp"
#include "backend/problem.hpp"

namespace lbm {

/// Runs advance in multiples of this by default, so a depth that divides it leaves no single steps.
constexpr int kUsualStepsPerCall = 120;

/// The part of the grid that one thread or thread block steps on its own.
struct Tile {
  int width = 0;
  int rows = 0;
  int planes = 0;
};

struct EngineSetup {
  Problem problem;
  Shape shape;
  PlaneRange owned;
  LayoutBinding layout;
  FlatGeometry geometry;
  int threads = 1;
  int gpu_index = 0;
  std::optional<Tile> tile;  ///< in place of the engine's own choice
  int ring_slots = 0;        ///< 0 for a pair of buffers, where no time step wraps around the storage
  bool has_ghosts = false;
};

/// Some planes of one time step.
struct Planes {
  PlaneRing ring;
  PlaneRange range;
};

/// Several steps in one trip through memory. It reads up to `steps` planes beyond each end of `planes`.
struct Pass {
  int steps = 1;
  PlaneRange planes;
  PlaneRing source;
  PlaneRing target;
  std::array<Drive<double>, kMaxFusedSteps> drives{};
};

/// One device's storage and kernels. It does not know which planes hold the current step: Slab does.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Finds the best way to run passes like `trial`, with exactly trial.steps if the device can, or if `or_fewer`
  /// with whatever is fastest up to that. Returns the steps chosen. It may overwrite all populations.
  virtual int tune(const Pass& trial, bool or_fewer) = 0;
  virtual Execution execution() const = 0;

  /// The steps of the next pass, when `left` are to be taken: never more than were tuned.
  virtual int steps_for(std::int64_t left) const = 0;

  /// These two only queue their work, which is done when wait() returns. With ghost planes, a GPU does it beside the
  /// functions further down.
  virtual void start_pass(const Pass& pass) = 0;
  virtual void start_copy(const Planes& from, std::int64_t first_target_plane) = 0;
  virtual void wait() = 0;

  /// `states` has one per cell, or one for all.
  virtual void write_states(const Planes& planes, std::span<const CellState> states) = 0;
  /// One per plane.
  virtual std::vector<Tally> tally(const Planes& planes) = 0;
  virtual std::uint64_t checksum(const Planes& planes) = 0;
  /// One per segment of the geometry.
  virtual std::vector<Load> loads(const PlaneRing& ring) = 0;
  virtual std::vector<CellState> sample(const PlaneRing& ring, std::span<const std::int64_t> cells) = 0;
  virtual void accumulate_means(const Planes& planes, double share) = 0;
  virtual void read_fields(const Planes& planes, Statistic statistic, const FieldArrays& fields) = 0;

  /// Populations are in the order plane, direction, row, x; means as kMeanArrays says.
  virtual void read_store(Store store, const Planes& planes, std::byte* bytes) = 0;
  virtual void write_store(Store store, const Planes& planes, const std::byte* bytes) = 0;

  /// Stretches of host memory that hold a plane's populations and nothing else; none if it does not lie that way.
  /// If `along` is not 0, only those that move this way from plane to plane are needed.
  virtual std::vector<std::span<std::byte>> host_stretches(const PlaneRing& ring, std::int64_t plane, int along) = 0;
};

inline std::size_t store_bytes_per_plane(const Problem& problem, Store store) {
  const int per_cell = store == Store::populations ? problem.directions() * storage_bytes(problem.precision)
                       : problem.keeps_means       ? kMeanArrays * problem.real_bytes()
                                                   : 0;
  return problem.grid.plane_cells() * per_cell;
}

}  // namespace lbm
