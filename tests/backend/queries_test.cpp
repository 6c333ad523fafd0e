#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "backend/scenario.hpp"
#include "support/on_each_device.hpp"

namespace lbm::test {
namespace {

LBM_TEST_ON_EACH_DEVICE(Queries);

/// A 3D scenario with solid cells, walls and time means.
Scenario obstacle_course() {
  for (unsigned seed = 1;; seed += 3) {
    Scenario scenario = random_scenario(seed, Precision::fp32);
    scenario.problem.keeps_means = true;
    if (scenario.is_solid(0) && scenario.problem.grid.planes() > 6) return scenario;
  }
}

struct Fields {
  Fields(Backend& backend, const Grid& grid, PlaneRange planes, Statistic statistic)
      : solid(planes.size() * grid.plane_cells()), velocity(3 * solid.size()), pressure(solid.size()) {
    backend.read_fields(planes, statistic, {2, 3, velocity, pressure, solid});
  }
  std::vector<std::uint8_t> solid;
  std::vector<float> velocity, pressure;
};

TEST_P(Queries, TotalsAndFieldsAgreeWithSamples) {
  const Scenario scenario = obstacle_course();
  const Grid& grid = scenario.problem.grid;
  const auto slab = open(scenario, Way{on_gpu(), "aosoa"});
  slab->advance(0, 3);
  const std::vector<CellState> states = all_states(*slab, grid);

  Totals expected;
  for (std::int64_t cell = 0; cell < grid.cell_count(); ++cell) {
    const auto [ux, uy, uz] = states[cell].velocity;
    expected.fluid_cells += scenario.is_solid(cell) ? 0 : 1;
    expected.density_excess += states[cell].density_excess;
    expected.kinetic_energy += (ux * ux + uy * uy + uz * uz) / 2;
    expected.velocity[2] += uz;
    expected.max_speed = std::max(expected.max_speed, std::hypot(ux, uy, uz));
  }
  const Totals totals = slab->totals();
  EXPECT_EQ(totals.fluid_cells, expected.fluid_cells);
  EXPECT_NEAR(totals.density_excess, expected.density_excess, 1e-9);
  EXPECT_NEAR(totals.kinetic_energy, expected.kinetic_energy, 1e-9);
  EXPECT_NEAR(totals.velocity[2], expected.velocity[2], 1e-9);
  EXPECT_NEAR(totals.max_speed, expected.max_speed, 1e-12);

  const Fields fields(*slab, grid, {2, 5}, Statistic::instant);
  for (std::size_t k = 0; k < fields.solid.size(); ++k) {
    const std::int64_t cell = 2 * grid.plane_cells() + static_cast<std::int64_t>(k);
    ASSERT_EQ(fields.solid[k] == 1, scenario.is_solid(cell));
    ASSERT_FLOAT_EQ(fields.velocity[3 * k + 1], static_cast<float>(2 * states[cell].velocity[1]));
    ASSERT_FLOAT_EQ(fields.pressure[k], static_cast<float>(3 * states[cell].density_excess));
  }
}

TEST_P(Queries, FindsTheFirstDivergedCell) {
  Scenario scenario = periodic_wave(LatticeKind::d3q19, {70, 70, 5}, Collision::bgk, Precision::fp32);
  scenario.initial[20000].velocity[1] = 1.5;
  EXPECT_EQ(open(scenario, Way{on_gpu()})->totals().diverged_cell, 20000);
  scenario.initial[9799].density_excess = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(open(scenario, Way{on_gpu()})->totals().diverged_cell, 9799);
}

TEST_P(Queries, MeansAndRmsAreThoseOfTheSamples) {
  const Scenario scenario = obstacle_course();
  const Grid& grid = scenario.problem.grid;
  const auto slab = open(scenario, Way{on_gpu()});
  constexpr int kSamples = 4;
  std::vector<double> sums(grid.cell_count()), squares(grid.cell_count());
  for (int sample = 1; sample <= kSamples; ++sample) {
    slab->advance(sample - 1, 1);
    slab->accumulate_means(sample);
    const std::vector<CellState> states = all_states(*slab, grid);
    for (std::size_t cell = 0; cell < states.size(); ++cell) {
      sums[cell] += states[cell].velocity[0] / kSamples;
      squares[cell] += std::pow(states[cell].velocity[0], 2) / kSamples;
    }
  }
  const PlaneRange planes{1, grid.planes()};
  const Fields mean(*slab, grid, planes, Statistic::mean), rms(*slab, grid, planes, Statistic::rms);
  for (std::size_t k = 0; k < mean.solid.size(); ++k) {
    const std::size_t cell = k + grid.plane_cells();
    ASSERT_NEAR(mean.velocity[3 * k], 2 * sums[cell], 1e-7);
    ASSERT_NEAR(rms.velocity[3 * k], 2 * std::sqrt(std::max(0.0, squares[cell] - sums[cell] * sums[cell])), 1e-7);
  }
}

TEST_P(Queries, AStoreCarriesTheRunToAnotherLayoutAndRing) {
  const Scenario scenario = obstacle_course();
  const PlaneRange all{0, scenario.problem.grid.planes()};
  const auto first = open(scenario, Way{on_gpu()});
  const auto second = open(scenario, Way{on_gpu(), "aos", 2, 2, Tile{32, 2, 4}, true});
  first->advance(0, 5);
  first->accumulate_means(1);
  second->advance(0, 2);
  const auto contents = [&](Slab& slab, Store store) {
    std::vector<std::byte> bytes(all.size() * slab.bytes_per_plane(store));
    slab.read_store(store, all, bytes);
    return bytes;
  };
  for (const Store store : {Store::populations, Store::means}) {
    const std::vector<std::byte> bytes = contents(*first, store);
    second->write_store(store, {0, 3}, bytes);
    second->write_store(store, {3, all.end}, std::span(bytes).subspan(3 * first->bytes_per_plane(store)));
  }
  for (Slab* slab : {first.get(), second.get()}) {
    slab->advance(5, 7);
    slab->accumulate_means(2);
  }
  EXPECT_EQ(second->checksum(), first->checksum());
  EXPECT_EQ(second->totals().kinetic_energy, first->totals().kinetic_energy);
  EXPECT_EQ(second->loads(12)[0].force, first->loads(12)[0].force);
  for (const Store store : {Store::populations, Store::means})
    EXPECT_TRUE(contents(*second, store) == contents(*first, store));
}

}  // namespace
}  // namespace lbm::test
