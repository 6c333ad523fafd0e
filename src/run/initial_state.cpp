#include "run/initial_state.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cmath>

#include "case/expression.hpp"
#include "case/lattice_range.hpp"
#include "lbm/errors.hpp"
#include "run/describe.hpp"
#include "run/earlier_frame.hpp"
#include "run/slabs.hpp"
#include "run/stencil.hpp"

namespace lbm {
namespace {

using reader::kMaxDensityExcess;
using reader::kMaxLatticeSpeed;

double speed_squared(const CellState& state) {
  const Vec3& u = state.velocity;
  return u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
}

bool is_usable(const CellState& state) {
  return speed_squared(state) <= kMaxLatticeSpeed * kMaxLatticeSpeed &&
         std::abs(state.density_excess) <= kMaxDensityExcess;
}

[[noreturn]] void refuse(const Case& setup, std::int64_t cell, const CellState& state) {
  const double speed = std::sqrt(speed_squared(state));
  const bool is_speed = !(speed <= kMaxLatticeSpeed);
  const char* key = setup.initial.from ? "initial.from" : is_speed ? "initial.velocity" : "initial.pressure";
  const std::string place = describe_vector(setup.centre_of(setup.grid.index_of(cell)), setup.grid.dimensions);
  if (!std::isfinite(is_speed ? speed : state.density_excess)) {
    throw InputError(fmt::format(
        "{} is not finite at {}. Look for a division by zero or the root of a negative number.", key, place));
  }
  const double unit = is_speed ? setup.units.velocity() : setup.units.pressure_per_density();
  throw InputError(
      fmt::format("{} gives a {} of {:.4g} at {}, but this lattice holds at most {:.4g}. Raise flow.velocity to the "
                  "fastest speed in the flow, or lower numerics.lattice_velocity.",
                  key, is_speed ? "speed" : "pressure", (is_speed ? speed : state.density_excess) * unit, place,
                  (is_speed ? kMaxLatticeSpeed : kMaxDensityExcess) * unit));
}

const Expression& expression_of(const Case& setup, int quantity) {
  return quantity == kPressure ? setup.initial.pressure : setup.initial.velocity[quantity];
}

/// Takes one quantity from the user's units to the lattice's.
class ToLattice {
 public:
  ToLattice(const Units& units, int quantity)
      : zero_(quantity == kPressure ? units.pressure_datum : 0),
        scale_(1 / (quantity == kPressure ? units.pressure_per_density() : units.velocity())) {}
  double operator()(double value) const { return (value - zero_) * scale_; }

 private:
  double zero_;
  double scale_;
};

/// The state that the case's formulas give, for one thread.
class InitialFormulas {
 public:
  explicit InitialFormulas(const Case& setup) : setup_(setup) {
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      const Expression& expression = expression_of(setup, quantity);
      if (!expression.is_constant()) evaluators_[quantity].emplace(setup, expression);
    }
  }

  /// `cell` is any of the row's.
  void fill_row(const CellIndex& cell, std::span<CellState> row) {
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      std::optional<RowEvaluator>& evaluate = evaluators_[quantity];
      const double* values = evaluate ? (*evaluate)(cell).data() : &expression_of(setup_, quantity).constant;
      const std::size_t stride = evaluate ? 1 : 0;
      const ToLattice to_lattice(setup_.units, quantity);
      for (std::size_t x = 0; x < row.size(); ++x) {
        (quantity == kPressure ? row[x].density_excess : row[x].velocity[quantity]) = to_lattice(values[x * stride]);
      }
    }
  }

 private:
  const Case& setup_;
  std::array<std::optional<RowEvaluator>, kQuantities> evaluators_;
};

void fill_from_formulas(const Grid& grid, std::vector<InitialFormulas>& of_threads, PlaneRange planes,
                        std::span<CellState> states) {
  const std::int64_t width = grid.cells[0];
#pragma omp parallel for num_threads(of_threads.size())
  for (std::int64_t first = 0; first < std::ssize(states); first += width) {
    const CellIndex cell = grid.index_of(planes.begin * grid.plane_cells() + first);
    of_threads[omp_get_thread_num()].fill_row(cell, states.subspan(first, width));
  }
}

bool all_usable(std::span<const CellState> states, int threads) {
  bool usable = true;
#pragma omp parallel for num_threads(threads) reduction(&& : usable)
  for (const CellState& state : states) usable = usable && is_usable(state);
  return usable;
}

/// A formula may well be singular inside a body, as potential flow is.
void refuse_unless_solid(const Case& setup, Backend& backend, PlaneRange planes, std::span<CellState> states) {
  std::vector<float> velocity(3 * states.size());
  std::vector<float> pressure(states.size());
  std::vector<std::uint8_t> solid(states.size());
  backend.read_fields(planes, Statistic::instant, {1, 1, velocity, pressure, solid});
  for (std::int64_t i = 0; i < std::ssize(states); ++i) {
    if (is_usable(states[i])) continue;
    if (solid[i] == 0) refuse(setup, planes.begin * setup.grid.plane_cells() + i, states[i]);
    states[i] = {};
  }
}

std::optional<CellState> uniform_state(const Case& setup) {
  const Initial& initial = setup.initial;
  if (initial.from || !initial.pressure.is_constant()) return std::nullopt;
  CellState state{ToLattice(setup.units, kPressure)(initial.pressure.constant)};
  for (int a = 0; a < 3; ++a) {
    if (!initial.velocity[a].is_constant()) return std::nullopt;
    state.velocity[a] = ToLattice(setup.units, a)(initial.velocity[a].constant);
  }
  return state;
}

}  // namespace

void set_initial_state(const Case& setup, Backend& backend, int threads) {
  if (const std::optional<CellState> state = uniform_state(setup)) {
    if (!is_usable(*state)) refuse(setup, 0, *state);
    backend.fill(*state);
    return;
  }

  std::optional<EarlierFrame> frame;
  std::vector<InitialFormulas> formulas;
  if (setup.initial.from) frame.emplace(setup, *setup.initial.from);
  for (int thread = 0; !frame && thread < threads; ++thread) formulas.emplace_back(setup);

  const Grid& grid = setup.grid;
  std::vector<CellState> states;
  const std::int64_t thickness = planes_per_slab(grid.plane_cells() * std::int64_t{sizeof(CellState)});
  for (const PlaneRange planes : slabs_of({0, grid.planes()}, thickness)) {
    states.resize(planes.size() * grid.plane_cells());
    if (frame) {
      frame->interpolate(planes, states, threads);
    } else {
      fill_from_formulas(grid, formulas, planes, states);
    }
    if (!all_usable(states, threads)) refuse_unless_solid(setup, backend, planes, states);
    backend.write_states(planes, states);
  }
}

void check_initial_frame(const Case& setup) {
  if (!setup.initial.from) return;
  const EarlierFrame checked_by_opening(setup, *setup.initial.from);
}

}  // namespace lbm
