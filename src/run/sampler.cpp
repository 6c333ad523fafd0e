#include "run/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "geometry/scene.hpp"

namespace lbm {

Sampler::Sampler(const Case& setup, const Scene& scene, std::span<const Vec3> points, std::vector<std::int64_t> cells)
    : units_(setup.units),
      cells_(std::move(cells)),
      cells_needed_{cells_.size()},
      stencils_(stencils_at(setup, scene, points)) {
  std::unordered_map<std::int64_t, std::int64_t> slots;
  for (PointStencils& point : stencils_) {
    for (Stencil& stencil : point) {
      for (Stencil::CellTerm& term : stencil.cells) {
        const auto [slot, is_new] = slots.try_emplace(term.cell, std::ssize(cells_));
        if (is_new) cells_.push_back(term.cell);
        term.cell = slot->second;
      }
    }
    cells_needed_.push_back(cells_.size());
  }
  for (const Face& face : setup.faces) factor_of_face_.emplace_back(face.factor);
}

void Sampler::read(Backend& backend, std::int64_t step, std::size_t points) {
  if (cells_needed_[points] > 0) states_ = backend.sample(std::span(cells_).first(cells_needed_[points]));
  for (int face = 0; face < kFaces; ++face) {
    factors_[face] = factor_of_face_[face]({}, static_cast<double>(step) * units_.dt);
  }
}

PointValues Sampler::at(std::size_t point) const {
  PointValues values{};
  for (int quantity = 0; quantity < kQuantities; ++quantity) {
    const Stencil& stencil = stencils_[point][quantity];
    const bool is_pressure = quantity == kPressure;
    double sum = 0;
    for (const Stencil::CellTerm& term : stencil.cells) {
      const CellState& state = states_[term.cell];
      sum += term.weight * (is_pressure ? state.density_excess : state.velocity[quantity]);
    }
    sum *= is_pressure ? units_.pressure_per_density() : units_.velocity();
    for (const Stencil::FaceTerm& term : stencil.faces) sum += term.value * (is_pressure ? 1 : factors_[term.face]);
    if (is_pressure && !stencil.empty()) sum += units_.pressure_datum;
    values[quantity] = sum;
  }
  return values;
}

std::vector<double> Sampler::cell_velocities() const {
  std::vector<double> velocities;
  velocities.reserve(cells_needed_.front() * units_.dimensions);
  for (std::size_t i = 0; i < cells_needed_.front(); ++i) {
    for (int a = 0; a < units_.dimensions; ++a) velocities.push_back(states_[i].velocity[a]);
  }
  return velocities;
}

std::vector<std::int64_t> scattered_fluid_cells(const Grid& grid, const Scene& scene, std::size_t count) {
  // Steps of the inverse powers of the root of x^4 = x + 1 fill a box evenly, in step with no regular geometry.
  constexpr Vec3 kSteps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  constexpr std::int64_t kMostTrials = 4'000'000;
  const std::int64_t trials = std::min(4 * grid.cell_count(), kMostTrials);
  std::set<std::int64_t> cells;
  for (std::int64_t trial = 0; trial < trials && cells.size() < count; ++trial) {
    CellIndex cell{};
    for (int a = 0; a < 3; ++a) {
      const double fraction = std::fmod(0.5 + static_cast<double>(trial) * kSteps[a], 1.0);
      cell[a] = static_cast<std::int64_t>(fraction * static_cast<double>(grid.cells[a]));
    }
    if (!scene.is_solid(cell)) cells.insert(grid.number_of(cell));
  }
  return {cells.begin(), cells.end()};
}

}  // namespace lbm
