#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "backend/engine.hpp"
#include "backend/ghost_exchange.hpp"
#include "backend/storage_plan.hpp"

namespace lbm {

struct SlabOptions {
  StoragePlan storage;
  PlaneRange owned;
  LayoutBinding layout;
  bool on_gpu = false;
  int gpu_index = 0;
  int threads = 1;
  bool exact_steps = false;  ///< fuse storage.fused_steps steps even if fewer are faster
  std::optional<Tile> tile;
};

struct SegmentLoad {
  int body = 0;
  Load load;
};

/// These add in the order given, which is that of the planes however they are spread over ranks.
Totals sum_planes(std::span<const Tally> planes);
std::vector<BodyLoad> sum_segments(std::span<const SegmentLoad> segments, int bodies);

EngineSetup engine_setup(const Problem& problem, const LinkSource& links, const SlabOptions& options);
/// A pass like those that the slab will run, for Engine::tune.
Pass trial_pass(const SlabOptions& options);

/// The planes of one process: it cuts steps into passes, turns the ring of planes and keeps the ghost planes current.
/// With neighbours, every rank makes each call that writes or steps, with its own share of the planes, even if empty.
class Slab final : public Backend {
 public:
  Slab(const Problem& problem, const LinkSource& links, const SlabOptions& options);

  /// Neighbours must agree on the steps per pass. Call this before the state is set.
  void limit_fused_steps(int most);
  /// Every rank calls this once they agree. `neighbours` must outlive the slab.
  void connect(Neighbours& neighbours);

  PlaneRange owned() const { return options_.owned; }
  std::vector<Tally> plane_tallies();
  std::vector<SegmentLoad> segment_loads();

  Execution execution() const override;
  void fill(const CellState& state) override;
  void write_states(PlaneRange planes, std::span<const CellState> states) override;
  void advance(std::int64_t from, std::int64_t steps) override;
  Totals totals() override { return sum_planes(plane_tallies()); }
  std::uint64_t checksum() override { return engine_->checksum({ring_, owned()}); }
  std::vector<BodyLoad> loads(std::int64_t /*step*/) override { return sum_segments(segment_loads(), problem_.bodies); }
  std::vector<CellState> sample(std::span<const std::int64_t> cells) override { return engine_->sample(ring_, cells); }
  void accumulate_means(std::int64_t number) override;
  void read_fields(PlaneRange planes, Statistic statistic, const FieldTarget& target) override;
  std::size_t bytes_per_plane(Store store) const override { return store_bytes_per_plane(problem_, store); }
  void read_store(Store store, PlaneRange planes, std::span<std::byte> bytes) override;
  void write_store(Store store, PlaneRange planes, std::span<const std::byte> bytes) override;

 private:
  void run_pass(Pass& pass);
  /// Brings the ghost planes up to date while the device works on `interior`, if there is one.
  void update_ghosts(const Pass* interior);
  void check(PlaneRange planes, std::size_t size, std::size_t size_per_plane) const;

  Problem problem_;
  SlabOptions options_;
  std::unique_ptr<Engine> engine_;
  std::vector<int> segment_bodies_;
  int fused_steps_ = 1;
  PlaneRing ring_;
  bool ghosts_are_stale_ = true;
  std::optional<GhostExchange> exchange_;
};

}  // namespace lbm
