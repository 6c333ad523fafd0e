#include "cpu/cpu_engine.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "cpu/crew.hpp"
#include "cpu/threads.hpp"

namespace lbm::cpu {
namespace {

template <class Real>
RowKernels<Real> kernels_of(const Problem& problem) {
  if constexpr (sizeof(Real) == 4) {
    return instruction_set().floats(problem.lattice, problem.collision);
  } else {
    return instruction_set().doubles(problem.lattice, problem.collision);
  }
}

template <class Stored>
class CpuEngine final : public Engine {
  using Real = typename Storage<Stored>::Real;

  /// Between passes, rows are handled in runs of at most this many cells.
  static constexpr int kRun = 256;

  struct Run {
    int x, row, plane, count;
    std::int64_t slot;      ///< of the first cell
    std::int64_t in_plane;  ///< x + nx * row
    const CellCode* codes;
  };

  struct Worker {
    explicit Worker(int directions) : scratch(directions, kRun), states(4, kRun), given(4, kRun) {}
    typename Populations<Stored>::Scratch scratch;
    RowBuffer<Real> states;
    RowBuffer<double> given;  ///< states that are to be written

    State<Real> state(int k) const {
      return {states.row(0)[k], {states.row(1)[k], states.row(2)[k], states.row(3)[k]}};
    }
  };

 public:
  explicit CpuEngine(EngineSetup setup)
      : setup_(std::move(setup)),
        populations_(setup_, instruction_set()),
        context_{setup_,
                 populations_,
                 stencil_of(setup_.problem.lattice, setup_.problem.features.continued_faces),
                 kernels_of<Real>(setup_.problem),
                 rounded_to<Real>(setup_.problem.parameters),
                 is_beyond_cache(setup_)},
        means_(setup_.owned.size() * store_bytes_per_plane(setup_.problem, Store::means)) {
    for (int thread = 0; thread < setup_.threads; ++thread) workers_.emplace_back(directions());
  }

  int tune(const Pass& trial, bool or_fewer) override {
    crew_.tune(trial, or_fewer);
    return crew_.tiling().steps;
  }

  Execution execution() const override {
    Execution execution;
    execution.device = device_name();
    execution.threads = setup_.threads;
    const Tile& tile = crew_.tiling().tile;
    execution.tile = fmt::format("{}x{}x{}", tile.width, tile.rows, tile.planes);
    execution.bytes = populations_.bytes() + static_cast<std::int64_t>(setup_.geometry.bytes() + means_.size());
    execution.cache_bytes = processor().last_cache_bytes;
    return execution;
  }

  int steps_for(std::int64_t left) const override {
    return static_cast<int>(std::min<std::int64_t>(left, crew_.tiling().steps));
  }

  void start_pass(const Pass& pass) override { crew_.enqueue(pass); }
  void wait() override { crew_.run_queued(); }

  void start_copy(const Planes& from, std::int64_t first_target_plane) override {
    wait();
    const int shift = static_cast<int>(first_target_plane - from.range.begin);
    for_each_run(from, [&](const Run& run, Worker& worker) {
      const Rows<Stored> rows = worker.scratch.stored.rows(directions());
      populations_.read_stored(run.slot, run.count, rows.data());
      populations_.write_stored(populations_.cell_at(from.ring, run.x, run.row, run.plane + shift), run.count,
                                rows.data());
    });
  }

  void write_states(const Planes& planes, std::span<const CellState> states) override {
    const bool uniform = states.size() == 1;
    for_each_run(planes, [&](const Run& run, Worker& worker) {
      const Rows<double> given = worker.given.rows(4);
      for (int k = 0; k < run.count; ++k) {
        const CellState& state = states[uniform ? 0 : place_in(planes, run) + k];
        given[0][k] = state.density_excess;
        for (int a = 0; a < 3; ++a) given[a + 1][k] = state.velocity[a];
      }
      const Rows<Real> rows = worker.scratch.reals.rows(directions());
      context_.kernels.equilibria(given.data(), run.count, setup_.problem.parameters.force, rows.data());
      clear_solid(run, rows);
      populations_.write(run.slot, run.count, worker.scratch, context_.beyond_cache);
    });
  }

  std::vector<Tally> tally(const Planes& planes) override {
    std::vector<Tally> tallies(planes.range.size());
#pragma omp parallel for schedule(static) num_threads(setup_.threads)
    for (std::int64_t plane = planes.range.begin; plane < planes.range.end; ++plane) {
      Tally tally;
      for (int row = 0; row < shape().rows; ++row) {
        for_runs_of_row(planes.ring, row, plane, [&](const Run& run, Worker& worker) {
          find_states(run, worker);
          context_.kernels.add_to_tally(worker.states.rows(4).data(), run.codes, run.count, number_of(run), tally);
        });
      }
      tallies[plane - planes.range.begin] = tally;
    }
    return tallies;
  }

  std::uint64_t checksum(const Planes& planes) override {
    std::atomic<std::uint64_t> total = 0;
    with_lattice(setup_.problem.lattice, [&]<class L>(L /*lattice*/) {
      for_each_run(planes, [&](const Run& run, Worker& worker) {
        const Rows<Real> rows = populations_.view(run.slot, run.count, worker.scratch);
        std::uint64_t sum = 0;
        for (int k = 0; k < run.count; ++k) {
          Real f[L::Q];
          unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = rows[i][k]; });
          if (run.codes[k] != kSolid) sum += hash_of(f, number_of(run) + k);
        }
        total += sum;
      });
    });
    return total;
  }

  std::vector<Load> loads(const PlaneRing& ring) override {
    const FlatGeometry& geometry = setup_.geometry;
    std::vector<Load> loads(geometry.segments.size());
    const auto read = [&](int x, int row, int plane, int i) {
      return populations_.value(populations_.cell_at(ring, x, row, plane), i);
    };
    with_lattice(setup_.problem.lattice, [&]<class L>(L /*lattice*/) {
      const auto* records = reinterpret_cast<const LinkRecord<Real, L::Q>*>(geometry.records.data());
#pragma omp parallel for schedule(dynamic) num_threads(setup_.threads)
      for (std::size_t s = 0; s < loads.size(); ++s) {
        const WallSegment& segment = geometry.segments[s];
        Load sum;
        for (long long k = segment.begin; k < segment.end; ++k) {
          const WallCell& wall = geometry.wall_cells[k];
          const CellCode code =
              codes_of(static_cast<int>(wall.cell) / shape().nx, segment.plane)[wall.cell % shape().nx];
          sum.merge(load_of<L>(wall, segment.plane, record_of(code, records), shape(),
                               setup_.problem.features.slip_faces, read));
        }
        loads[s] = sum;
      }
    });
    return loads;
  }

  std::vector<CellState> sample(const PlaneRing& ring, std::span<const std::int64_t> cells) override {
    std::vector<CellState> states(cells.size());
    with_lattice(setup_.problem.lattice, [&]<class L>(L /*lattice*/) {
#pragma omp parallel for schedule(static) num_threads(setup_.threads)
      for (std::size_t k = 0; k < cells.size(); ++k) {
        const CellPlace at = shape().place_of(cells[k]);
        if (codes_of(at.row, at.plane)[at.x] == kSolid) continue;
        Real f[L::Q];
        for (int i = 0; i < L::Q; ++i) f[i] = populations_.value(populations_.cell_at(ring, at.x, at.row, at.plane), i);
        const State<Real> state = state_of<L>(f, context_.parameters.force);
        states[k] = {state.density_excess, {state.velocity[0], state.velocity[1], state.velocity[2]}};
      }
    });
    return states;
  }

  void accumulate_means(const Planes& planes, double share) override {
    for_each_run(planes, [&](const Run& run, Worker& worker) {
      find_states(run, worker);
      Real* const means = means_of(run.plane) + run.in_plane;
      for (int k = 0; k < run.count; ++k) {
        if (run.codes[k] != kSolid) add_to_means(means + k, shape().plane_cells(), worker.state(k), Real(share));
      }
    });
  }

  void read_fields(const Planes& planes, Statistic statistic, const FieldArrays& fields) override {
    for_each_run(planes, [&](const Run& run, Worker& worker) {
      if (statistic == Statistic::instant) find_states(run, worker);
      for (int k = 0; k < run.count; ++k) {
        const State<Real> state = statistic == Statistic::instant
                                      ? worker.state(k)
                                      : state_from_means(means_of(run.plane) + run.in_plane + k, shape().plane_cells(),
                                                         statistic == Statistic::rms);
        fields.set(place_in(planes, run) + k, state, run.codes[k] == kSolid);
      }
    });
  }

  void read_store(Store store, const Planes& planes, std::byte* bytes) override {
    if (store == Store::means) {
      std::memcpy(bytes, means_of(planes.range.begin), mean_bytes(planes.range));
      return;
    }
    for_each_run(planes, [&](const Run& run, Worker& /*worker*/) {
      const Rows<Stored> rows = rows_in(reinterpret_cast<Stored*>(bytes), planes, run);
      populations_.read_stored(run.slot, run.count, rows.data());
      clear_solid(run, rows);
    });
  }

  void write_store(Store store, const Planes& planes, const std::byte* bytes) override {
    if (store == Store::means) {
      std::memcpy(means_of(planes.range.begin), bytes, mean_bytes(planes.range));
      return;
    }
    for_each_run(planes, [&](const Run& run, Worker& /*worker*/) {
      populations_.write_stored(run.slot, run.count,
                                rows_in(reinterpret_cast<const Stored*>(bytes), planes, run).data());
    });
  }

  std::vector<std::span<std::byte>> host_stretches(const PlaneRing& ring, std::int64_t plane, int along) override {
    const bool plain = populations_.has_plain_rows();
    const std::int64_t first = populations_.cell_at(ring, 0, 0, static_cast<int>(plane)), size = shape().plane_slots();
    std::vector<std::span<std::byte>> stretches;
    for (int i = 0; i < directions() && (plain || populations_.is_in_blocks()); ++i) {
      if (plain && along != 0 && along_of(context_.stencil.group[i]) != along) continue;
      Stored* const start =
          populations_.data() + (plain ? populations_.index(first, i) : first * directions() + i * size);
      stretches.push_back(std::as_writable_bytes(std::span(start, size)));
    }
    return stretches;
  }

 private:
  const Shape& shape() const { return setup_.shape; }
  int directions() const { return setup_.problem.directions(); }
  const CellCode* codes_of(int row, int plane) const { return setup_.geometry.codes_of(shape(), row, plane); }
  Real* means_of(std::int64_t plane) const {
    return static_cast<Real*>(means_.data()) + (plane - setup_.owned.begin) * kMeanArrays * shape().plane_cells();
  }
  std::size_t mean_bytes(PlaneRange planes) const {
    return planes.size() * store_bytes_per_plane(setup_.problem, Store::means);
  }
  std::int64_t number_of(const Run& run) const {
    return std::int64_t{run.plane} * shape().plane_cells() + run.in_plane;
  }
  std::int64_t place_in(const Planes& planes, const Run& run) const {
    return number_of(run) - planes.range.begin * shape().plane_cells();
  }

  /// A run's rows within a buffer in the order of read_store.
  template <class T>
  Rows<T> rows_in(T* buffer, const Planes& planes, const Run& run) const {
    Rows<T> rows{};
    for (int i = 0; i < directions(); ++i) {
      rows[i] = buffer + ((run.plane - planes.range.begin) * directions() + i) * shape().plane_cells() + run.in_plane;
    }
    return rows;
  }

  template <class T>
  void clear_solid(const Run& run, const Rows<T>& rows) const {
    for (int k = 0; k < run.count; ++k) {
      for (int i = 0; run.codes[k] == kSolid && i < directions(); ++i) rows[i][k] = T{};
    }
  }

  void find_states(const Run& run, Worker& worker) const {
    context_.kernels.states(populations_.view(run.slot, run.count, worker.scratch).data(), run.count,
                            context_.parameters.force, worker.states.rows(4).data());
  }

  template <class Visit>
  void for_runs_of_row(const PlaneRing& ring, int row, std::int64_t plane, const Visit& visit) {
    const int z = static_cast<int>(plane);
    for (int x = 0; x < shape().nx; x += kRun) {
      visit(Run{x, row, z, std::min(kRun, shape().nx - x), populations_.cell_at(ring, x, row, z),
                x + std::int64_t{row} * shape().nx, codes_of(row, z) + x},
            workers_[omp_get_thread_num()]);
    }
  }

  template <class Visit>
  void for_each_run(const Planes& planes, const Visit& visit) {
#pragma omp parallel num_threads(setup_.threads)
    {
      [[maybe_unused]] const SubnormalsFlushed flushed;
#pragma omp for schedule(static) collapse(2) nowait
      for (std::int64_t plane = planes.range.begin; plane < planes.range.end; ++plane) {
        for (int row = 0; row < setup_.shape.rows; ++row) for_runs_of_row(planes.ring, row, plane, visit);
      }
    }
  }

  EngineSetup setup_;
  Populations<Stored> populations_;
  PassContext<Stored> context_;
  HostBuffer means_;
  Crew<Stored> crew_{context_};
  std::vector<Worker> workers_;
};

}  // namespace
}  // namespace lbm::cpu

std::unique_ptr<lbm::Engine> lbm::make_cpu_engine(EngineSetup setup) {
  switch (setup.problem.precision) {
    case Precision::fp16:
      return std::make_unique<cpu::CpuEngine<Half>>(std::move(setup));
    case Precision::fp32:
      return std::make_unique<cpu::CpuEngine<float>>(std::move(setup));
    default:
      return std::make_unique<cpu::CpuEngine<double>>(std::move(setup));
  }
}
