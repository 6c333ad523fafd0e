#include "cuda/gpu_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "cuda/programs.hpp"
#include "cuda/tuner.hpp"
#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

static_assert(sizeof(CellState) == sizeof(State<double>));

template <class Values>
Buffer upload(const Values& values) {
  Buffer buffer(values.size() * sizeof(typename Values::value_type));
  copy(buffer.data(), values.data(), buffer.size());
  return buffer;
}

/// Passes go to the main queue and all else to the urgent one, so that ghost planes can travel during a pass.
class GpuEngine final : public Engine, private TestTrack {
 public:
  explicit GpuEngine(EngineSetup setup) : setup_(std::move(setup)), gpu_(gpu_numbered(setup_.gpu_index)) {
    select(gpu_);
    const Problem& problem = setup_.problem;
    FlatGeometry& geometry = setup_.geometry;
    populations_ = Buffer(setup_.shape.cells * problem.directions() * storage_bytes(problem.precision));
    means_ = Buffer(setup_.owned.size() * store_bytes_per_plane(problem, Store::means));
    plane_table_ = upload(geometry.plane_table);
    codes_ = upload(geometry.codes);
    records_ = upload(geometry.records);
    wall_cells_ = upload(geometry.wall_cells);
    segments_ = upload(geometry.segments);
    bytes_ = static_cast<std::int64_t>(populations_.size() + means_.size() + geometry.bytes());
    arrays_ = {populations_.data(), static_cast<const unsigned*>(plane_table_.data()),
               static_cast<const CellCode*>(codes_.data()), records_.data(), geometry.first_plane};
  }

  int tune(const Pass& trial, bool or_fewer) override {
    select(gpu_);
    const Tuner tuner(setup_, gpu_, trial, or_fewer);
    const std::vector<Binary> binaries = tuner.build();
    const Module queries(compile(query_program(setup_), gpu_.architecture).cubin);
    for (const char* name : {"tally", "checksum", "accumulate_means", "loads", "sample", "write_states", "read_fields",
                             "transfer_populations", "copy_planes", "scramble"}) {
      queries_[name] = queries.kernel(name);
    }
    passes_.forget();
    tuning_ = tuner.tune(binaries, *this);
    return tuning_.best.launch.steps;
  }

  Execution execution() const override {
    const Launch& launch = tuning_.best.launch;
    Execution execution;
    execution.device = gpu_.name;
    execution.on_gpu = true;
    execution.threads = setup_.threads;
    execution.tile = fmt::format("{}x{}x{}", launch.width, launch.rows, launch.chunk);
    execution.bytes = bytes_;
    execution.cache_bytes = static_cast<std::int64_t>(gpu_.cache_bytes);
    return execution;
  }

  /// Each depth is a kernel of its own.
  int steps_for(std::int64_t left) const override {
    return left >= tuning_.best.launch.steps ? tuning_.best.launch.steps : 1;
  }

  void start_pass(const Pass& pass) override {
    select(gpu_);
    passes_.add(pass.steps == 1 ? tuning_.single : tuning_.best, pass);
  }

  void start_copy(const Planes& from, std::int64_t first_target_plane) override {
    const Query query = query_of(from);
    queries_.at("copy_planes")
        .launch(per_cell(query, Queue::main), query, static_cast<int>(first_target_plane - query.begin));
  }

  void wait() override {
    passes_.flush();
    synchronize();
  }

  void write_states(const Planes& planes, std::span<const CellState> states) override {
    const int stride = states.size() == 1 ? 0 : 1;
    in_pieces(planes, sizeof(CellState), [&](const Query& query, std::int64_t first, void* staged) {
      const std::int64_t count = stride == 0 ? 1 : query.cells;
      // The driver would pass them through pinned memory too, but with one thread.
      CellState* const pinned = shared_with_host<CellState>(count);
#pragma omp parallel for schedule(static) num_threads(setup_.threads) if (count > 1)
      for (std::int64_t k = 0; k < count; ++k) pinned[k] = states[first * stride + k];
      copy(staged, pinned, sizeof(CellState) * count, Queue::urgent);
      run("write_states", per_cell(query), query, staged, stride);
    });
  }

  std::vector<Tally> tally(const Planes& planes) override {
    std::vector<Tally> tallies(planes.range.size());
    const std::span<const Tally> parts = sum_in_parts<Tally>("tally", planes);
    for (std::size_t k = 0; k < parts.size(); ++k) tallies[k / parts_per_plane()].merge(parts[k]);
    return tallies;
  }

  std::uint64_t checksum(const Planes& planes) override {
    const std::span<const std::uint64_t> parts = sum_in_parts<std::uint64_t>("checksum", planes);
    return std::accumulate(parts.begin(), parts.end(), std::uint64_t{0});
  }

  std::vector<Load> loads(const PlaneRing& ring) override {
    const std::size_t count = setup_.geometry.segments.size();
    if (count == 0) return {};
    const Query query = query_of({ring, setup_.owned});
    Load* const results = shared_with_host<Load>(count);
    run("loads", in_blocks(count), query, segments_.data(), wall_cells_.data(), setup_.problem.features.slip_faces,
        results);
    return {results, results + count};
  }

  std::vector<CellState> sample(const PlaneRing& ring, std::span<const std::int64_t> cells) override {
    if (cells.empty()) return {};
    Query query = query_of({ring, setup_.owned});
    query.cells = static_cast<long long>(cells.size());
    CellState* const states = shared_with_host<CellState>(2 * cells.size());
    void* const numbers = states + cells.size();
    std::memcpy(numbers, cells.data(), cells.size_bytes());
    run("sample", per_cell(query), query, numbers, states);
    return {states, states + cells.size()};
  }

  void accumulate_means(const Planes& planes, double share) override {
    run("accumulate_means", in_blocks(planes.range.size() * parts_per_plane()), query_of(planes),
        means_of(planes.range.begin), share);
  }

  void read_fields(const Planes& planes, Statistic statistic, const FieldArrays& fields) override {
    in_pieces(planes, 4 * sizeof(float) + 1, [&](const Query& query, std::int64_t first, void* staged) {
      FieldArrays on_device = fields;
      on_device.velocity = static_cast<float*>(staged);
      on_device.pressure = on_device.velocity + 3 * query.cells;
      on_device.solid = reinterpret_cast<unsigned char*>(on_device.pressure + query.cells);
      run("read_fields", per_cell(query), query, statistic == Statistic::instant ? nullptr : means_of(query.begin),
          statistic == Statistic::rms, on_device);
      copy(fields.velocity + 3 * first, on_device.velocity, 3 * sizeof(float) * query.cells, Queue::urgent);
      copy(fields.pressure + first, on_device.pressure, sizeof(float) * query.cells, Queue::urgent);
      copy(fields.solid + first, on_device.solid, query.cells, Queue::urgent);
    });
  }

  void read_store(Store store, const Planes& planes, std::byte* bytes) override {
    if (store == Store::means) return copy(bytes, means_of(planes.range.begin), mean_bytes(planes.range));
    in_pieces(planes, population_bytes(), [&](const Query& query, std::int64_t first, void* staged) {
      run("transfer_populations", per_cell(query), query, staged, true);
      copy(bytes + first * population_bytes(), staged, query.cells * population_bytes(), Queue::urgent);
    });
  }

  void write_store(Store store, const Planes& planes, const std::byte* bytes) override {
    if (store == Store::means) return copy(means_of(planes.range.begin), bytes, mean_bytes(planes.range));
    in_pieces(planes, population_bytes(), [&](const Query& query, std::int64_t first, void* staged) {
      copy(staged, bytes + first * population_bytes(), query.cells * population_bytes(), Queue::urgent);
      run("transfer_populations", per_cell(query), query, staged, false);
    });
  }

  std::vector<std::span<std::byte>> host_stretches(const PlaneRing& /*ring*/, std::int64_t /*plane*/,
                                                   int /*along*/) override {
    return {};
  }

 private:
  void scramble(const Planes& planes) override {
    const Query query = query_of(planes);
    run("scramble", per_cell(query), query);
  }

  void enqueue(const PassKernel& kernel, const Pass& pass) override { passes_.launch(kernel, pass); }

  Query query_of(const Planes& planes) const {
    select(gpu_);
    const double(&force)[3] = setup_.problem.parameters.force;
    return {arrays_,
            setup_.shape,
            planes.ring,
            static_cast<int>(planes.range.begin),
            planes.range.size() * setup_.shape.plane_cells(),
            {force[0], force[1], force[2]}};
  }

  static LaunchShape in_blocks(std::size_t blocks, Queue queue = Queue::urgent) {
    return {{static_cast<unsigned>(blocks)}, {kQueryThreads}, 0, queue};
  }
  static LaunchShape per_cell(const Query& query, Queue queue = Queue::urgent) {
    return in_blocks((query.cells + kQueryThreads - 1) / kQueryThreads, queue);
  }

  template <class... Arguments>
  void run(const char* name, const LaunchShape& shape, const Arguments&... arguments) const {
    queries_.at(name).launch(shape, arguments...);
    synchronize(shape.queue);
  }

  /// Small results are written straight to the host, which saves a copy's latency.
  template <class T>
  T* shared_with_host(std::size_t count) {
    if (pinned_.size() < count * sizeof(T)) pinned_ = Buffer(count * sizeof(T), Buffer::Place::host);
    return static_cast<T*>(pinned_.data());
  }

  std::size_t parts_per_plane() const { return (setup_.shape.plane_cells() + kCellsPerTally - 1) / kCellsPerTally; }

  template <class Sum>
  std::span<const Sum> sum_in_parts(const char* name, const Planes& planes) {
    const Query query = query_of(planes);
    const std::size_t count = planes.range.size() * parts_per_plane();
    Sum* const parts = shared_with_host<Sum>(count);
    run(name, in_blocks(count), query, parts);
    return {parts, count};
  }

  /// Calls work(query, number of its first cell within `planes`, device memory) for as many planes at a time as fit.
  template <class Work>
  void in_pieces(const Planes& planes, std::int64_t bytes_per_cell, const Work& work) {
    constexpr std::int64_t kStagingBytes = 32 << 20;
    const std::int64_t plane_cells = setup_.shape.plane_cells();
    const std::int64_t most = std::max<std::int64_t>(1, kStagingBytes / (plane_cells * bytes_per_cell));
    for (std::int64_t begin = planes.range.begin; begin < planes.range.end; begin += most) {
      const Query query = query_of({planes.ring, {begin, std::min(begin + most, planes.range.end)}});
      if (const std::size_t bytes = query.cells * bytes_per_cell; staging_.size() < bytes) {
        staging_ = Buffer();
        staging_ = Buffer(bytes);
      }
      work(query, (begin - planes.range.begin) * plane_cells, staging_.data());
    }
  }

  std::int64_t population_bytes() const {
    return std::int64_t{setup_.problem.directions()} * storage_bytes(setup_.problem.precision);
  }
  std::size_t mean_bytes(PlaneRange planes) const {
    return planes.size() * store_bytes_per_plane(setup_.problem, Store::means);
  }
  void* means_of(std::int64_t plane) const {
    return static_cast<std::byte*>(means_.data()) + mean_bytes({setup_.owned.begin, plane});
  }

  EngineSetup setup_;
  const Gpu& gpu_;
  Buffer populations_, means_, plane_table_, codes_, records_, wall_cells_, segments_, staging_, pinned_;
  std::int64_t bytes_ = 0;
  Arrays arrays_{};
  Tuning tuning_;
  PassQueue passes_{setup_, gpu_, arrays_};
  std::map<std::string, Kernel> queries_;
};

}  // namespace
}  // namespace lbm::cuda

const lbm::cuda::Gpu& lbm::gpu_numbered(int index) {
  const cuda::GpuSearch& search = cuda::find_gpus();
  std::string others;
  for (const cuda::Gpu& gpu : search.gpus) {
    if (gpu.index == index) return gpu;
    others += fmt::format("{} gpu:{} ({})", others.empty() ? "there is" : ",", gpu.index, gpu.name);
  }
  throw SystemError(
      fmt::format("compute.device: gpu:{} is missing; {}", index, others.empty() ? search.why_none : others));
}

std::unique_ptr<lbm::Engine> lbm::make_gpu_engine(EngineSetup setup) {
  return std::make_unique<cuda::GpuEngine>(std::move(setup));
}
