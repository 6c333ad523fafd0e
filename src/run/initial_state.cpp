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
                  "fastest speed in "
                  "the flow, or lower numerics.lattice_velocity.",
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

/// One formula's values over a slab, in lattice units. It is evaluated along the axes that it uses, and no others.
class FormulaTable {
 public:
  FormulaTable(const Case& setup, int quantity, int threads) : setup_(setup), to_lattice_(setup.units, quantity) {
    const Expression& expression = expression_of(setup, quantity);
    const UsedVariables used = variables_of(expression);
    varies_ = {used.axis[0], setup.grid.dimensions == 3 && used.axis[1], used.axis[setup.grid.dimensions - 1]};
    for (int thread = 0; thread < threads; ++thread) evaluators_.emplace_back(expression);
  }

  void evaluate(PlaneRange planes) {
    if (!values_.empty() && !varies_[2]) return;
    const Grid& grid = setup_.grid;
    size_ = {varies_[0] ? grid.cells[0] : 1, varies_[1] ? grid.rows() : 1, varies_[2] ? planes.size() : 1};
    values_.resize(size_[0] * size_[1] * size_[2]);
#pragma omp parallel for num_threads(evaluators_.size())
    for (std::int64_t line = 0; line < size_[1] * size_[2]; ++line) {
      Evaluator& evaluator = evaluators_[omp_get_thread_num()];
      CellIndex cell{0, line % size_[1], 0};
      cell[grid.dimensions - 1] = planes.begin + line / size_[1];
      for (; cell[0] < size_[0]; ++cell[0]) {
        values_[line * size_[0] + cell[0]] = to_lattice_(evaluator(setup_.centre_of(cell)));
      }
    }
  }

  /// The value at x is row(...)[x * x_stride()]. `plane` counts from the slab's first.
  const double* row(std::int64_t row, std::int64_t plane) const {
    return &values_[((varies_[2] ? plane : 0) * size_[1] + (varies_[1] ? row : 0)) * size_[0]];
  }
  std::int64_t x_stride() const { return varies_[0] ? 1 : 0; }

 private:
  const Case& setup_;
  ToLattice to_lattice_;
  std::array<bool, 3> varies_{};  ///< along x, from row to row, and from plane to plane
  CellIndex size_{};
  std::vector<Evaluator> evaluators_;
  std::vector<double> values_;
};

void fill_from_tables(const Grid& grid, const std::vector<FormulaTable>& tables, std::span<CellState> states,
                      int threads) {
  const std::int64_t width = grid.cells[0];
#pragma omp parallel for num_threads(threads)
  for (std::int64_t line = 0; line < std::ssize(states) / width; ++line) {
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      const double* values = tables[quantity].row(line % grid.rows(), line / grid.rows());
      const std::int64_t stride = tables[quantity].x_stride();
      for (std::int64_t x = 0; x < width; ++x) {
        CellState& state = states[line * width + x];
        (quantity == kPressure ? state.density_excess : state.velocity[quantity]) = values[x * stride];
      }
    }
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
  std::vector<FormulaTable> tables;
  if (setup.initial.from) frame.emplace(setup, *setup.initial.from);
  for (int quantity = 0; !frame && quantity < kQuantities; ++quantity) tables.emplace_back(setup, quantity, threads);

  const Grid& grid = setup.grid;
  std::vector<CellState> states;
  const std::int64_t thickness = planes_per_slab(grid.plane_cells() * std::int64_t{sizeof(CellState)});
  for (const PlaneRange planes : slabs_of({0, grid.planes()}, thickness)) {
    states.resize(planes.size() * grid.plane_cells());
    if (frame) {
      frame->interpolate(planes, states, threads);
    } else {
      for (FormulaTable& table : tables) table.evaluate(planes);
      fill_from_tables(grid, tables, states, threads);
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
