#include "backend/slab.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cpu/cpu_engine.hpp"
#include "cuda/gpu_engine.hpp"

namespace lbm {
namespace {

/// The shift that puts the lowest ghost plane into slot 0.
int lowest_shift(const SlabOptions& options) { return static_cast<int>(options.storage.ghosts - options.owned.begin); }

PlaneRing first_ring(const SlabOptions& options) {
  const StoragePlan& storage = options.storage;
  return {lowest_shift(options), static_cast<int>(storage.slots()),
          storage.ghosts == 0 ? static_cast<int>(storage.planes) : 0};
}

PlaneRing next_ring(PlaneRing ring, const SlabOptions& options) {
  ring.shift -= static_cast<int>(options.storage.spare);
  if (ring.shift < lowest_shift(options)) ring.shift += ring.slots;
  return ring;
}

/// How many parts a pass needs so that none overwrites a plane that is still to be read.
int part_count(const StoragePlan& storage) {
  if (!storage.is_lean()) return 1;
  const std::int64_t thickest = storage.spare - storage.fused_steps;
  return static_cast<int>((storage.planes + thickest - 1) / thickest);
}

PlaneRange part_of(PlaneRange owned, int part, int parts) {
  const PlaneRange range = planes_of_rank(owned.size(), part, parts);
  return {owned.begin + range.begin, owned.begin + range.end};
}

}  // namespace

Totals sum_planes(std::span<const Tally> planes) {
  Tally sum;
  for (const Tally& plane : planes) sum.merge(plane);
  Totals totals{sum.fluid_cells,
                sum.density_excess,
                sum.speed_squared / 2,
                {sum.velocity[0], sum.velocity[1], sum.velocity[2]},
                std::sqrt(sum.max_speed_squared),
                {}};
  if (sum.diverged_cell != Tally::kNoCell) totals.diverged_cell = sum.diverged_cell;
  return totals;
}

std::vector<BodyLoad> sum_segments(std::span<const SegmentLoad> segments, int bodies) {
  std::vector<BodyLoad> loads(bodies);
  for (const SegmentLoad& segment : segments) {
    for (int a = 0; a < 3; ++a) {
      loads[segment.body].force[a] += segment.load.force[a];
      loads[segment.body].torque[a] += segment.load.torque[a];
    }
  }
  return loads;
}

EngineSetup engine_setup(const Problem& problem, const LinkSource& links, const SlabOptions& options) {
  EngineSetup setup{problem,
                    shape_of(problem.grid, options.storage),
                    options.owned,
                    options.layout,
                    FlatGeometry{},
                    options.threads,
                    options.gpu_index,
                    options.tile,
                    options.storage.is_pair() ? 0 : static_cast<int>(options.storage.slots()),
                    options.storage.ghosts != 0};
  setup.geometry =
      flatten(links, setup.problem, setup.shape, options.owned, options.storage.fused_steps - 1, options.threads);
  return setup;
}

Pass trial_pass(const SlabOptions& options) {
  const PlaneRing ring = first_ring(options);
  return {options.storage.fused_steps, part_of(options.owned, 0, part_count(options.storage)), ring,
          next_ring(ring, options)};
}

Slab::Slab(const Problem& problem, const LinkSource& links, const SlabOptions& options)
    : problem_(problem), options_(options), ring_(first_ring(options)) {
  EngineSetup setup = engine_setup(problem, links, options);
  for (const WallSegment& segment : setup.geometry.segments) segment_bodies_.push_back(segment.body);
  engine_ = options.on_gpu ? make_gpu_engine(std::move(setup)) : make_cpu_engine(std::move(setup));

  fused_steps_ = engine_->tune(trial_pass(options), !options.exact_steps);
}

void Slab::limit_fused_steps(int most) {
  if (fused_steps_ <= most) return;
  Pass trial = trial_pass(options_);
  trial.steps = most;
  fused_steps_ = engine_->tune(trial, false);
}

void Slab::connect(Neighbours& neighbours) {
  exchange_.emplace(*engine_, neighbours, problem_, Planes{ring_, owned()}, fused_steps_, options_.on_gpu,
                    options_.threads);
}

Execution Slab::execution() const {
  Execution execution = engine_->execution();
  execution.fused_steps = fused_steps_;
  return execution;
}

void Slab::advance(std::int64_t from, std::int64_t steps) {
  if (ghosts_are_stale_) update_ghosts(nullptr);
  Pass pass;
  for (std::int64_t done = 0; done < steps; done += pass.steps) {
    pass.steps = engine_->steps_for(steps - done);
    for (int k = 0; k < pass.steps; ++k) pass.drives[k] = problem_.drive(from + done + k);
    run_pass(pass);
  }
  engine_->wait();
}

void Slab::run_pass(Pass& pass) {
  pass.source = ring_;
  pass.target = ring_ = next_ring(ring_, options_);
  const auto start = [&](PlaneRange planes) {
    pass.planes = planes;
    engine_->start_pass(pass);
  };
  const auto [begin, end] = owned();
  const int parts = part_count(options_.storage);
  const bool can_overlap = exchange_ && exchange_->can_overlap();
  if (can_overlap && parts == 1 && end - begin > std::int64_t{2} * fused_steps_) {
    // The ends go first, so that they travel while the interior is computed.
    start({begin, begin + fused_steps_});
    start({end - fused_steps_, end});
    pass.planes = {begin + fused_steps_, end - fused_steps_};
    update_ghosts(&pass);
  } else {
    for (int part = 0; part < parts; ++part) start(part_of(owned(), part, parts));
    update_ghosts(nullptr);
  }
}

void Slab::update_ghosts(const Pass* interior) {
  ghosts_are_stale_ = false;
  if (!exchange_) {
    if (!problem_.grid.periodic[problem_.grid.dimensions - 1] || options_.storage.ghosts == 0) return;
    const auto [begin, end] = owned();
    engine_->start_copy({ring_, {begin, begin + fused_steps_}}, end);
    engine_->start_copy({ring_, {end - fused_steps_, end}}, begin - fused_steps_);
    return;
  }
  engine_->wait();
  if (interior != nullptr) engine_->start_pass(*interior);
  exchange_->start(ring_);
  if (!options_.on_gpu) engine_->wait();  // a CPU computes only now, and a GPU has already begun
  exchange_->finish();
}

std::vector<Tally> Slab::plane_tallies() { return engine_->tally({ring_, owned()}); }

std::vector<SegmentLoad> Slab::segment_loads() {
  if (ghosts_are_stale_) update_ghosts(nullptr);
  engine_->wait();
  std::vector<SegmentLoad> segments;
  for (const Load& load : engine_->loads(ring_)) segments.push_back({segment_bodies_[segments.size()], load});
  return segments;
}

void Slab::check(PlaneRange planes, std::size_t size, std::size_t size_per_plane) const {
  const bool inside = planes.size() == 0 || (planes.begin >= owned().begin && planes.end <= owned().end);
  if (!inside || size_per_plane == 0 || size < planes.size() * size_per_plane) {
    throw std::logic_error("a back end was given planes that it does not hold, or too small a buffer");
  }
}

void Slab::fill(const CellState& state) {
  engine_->write_states({ring_, owned()}, {&state, 1});
  ghosts_are_stale_ = true;
}

void Slab::write_states(PlaneRange planes, std::span<const CellState> states) {
  check(planes, states.size(), problem_.grid.plane_cells());
  engine_->write_states({ring_, planes}, states);
  ghosts_are_stale_ = true;
}

void Slab::accumulate_means(std::int64_t number) {
  check({}, 0, bytes_per_plane(Store::means));
  engine_->accumulate_means({ring_, owned()}, 1.0 / static_cast<double>(number));
}

void Slab::read_fields(PlaneRange planes, Statistic statistic, const FieldTarget& target) {
  if (statistic != Statistic::instant) check({}, 0, bytes_per_plane(Store::means));
  check(planes, std::min({target.velocity.size() / 3, target.pressure.size(), target.solid.size()}),
        problem_.grid.plane_cells());
  engine_->read_fields({ring_, planes}, statistic,
                       {target.velocity_scale, target.pressure_scale, target.velocity.data(), target.pressure.data(),
                        target.solid.data()});
}

void Slab::read_store(Store store, PlaneRange planes, std::span<std::byte> bytes) {
  check(planes, bytes.size(), bytes_per_plane(store));
  engine_->read_store(store, {ring_, planes}, bytes.data());
}

void Slab::write_store(Store store, PlaneRange planes, std::span<const std::byte> bytes) {
  check(planes, bytes.size(), bytes_per_plane(store));
  engine_->write_store(store, {ring_, planes}, bytes.data());
  ghosts_are_stale_ = true;
}

}  // namespace lbm
