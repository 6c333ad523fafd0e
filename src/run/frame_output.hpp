#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "backend/open_backend.hpp"
#include "output/frame_series.hpp"
#include "run/background_worker.hpp"
#include "run/field_slab.hpp"

namespace lbm {

/// Copies frames out of the back end slab by slab, into a bounded pool of buffers, and writes them while the caller
/// goes on stepping. A failed write is thrown by whichever call comes next.
class FrameOutput {
 public:
  /// The folder's frames stay in the index.
  FrameOutput(const Case& setup, const Placement& placement, OutputFolder& folder, const Provenance& provenance);

  void write(Backend& backend, std::int64_t step, bool with_means);
  void check() { worker_.wait(pool_size_); }
  /// Returns once every frame is on the disk and in the index.
  void wait();

 private:
  struct Part {
    Statistic statistic = Statistic::instant;
    PlaneRange planes;
    std::optional<FrameHeader> starts;  ///< the first part of a frame carries its header
    bool ends = false;
  };

  std::int64_t halo_for(Statistic statistic) const;
  FieldSlab& free_slab();
  // These run on the worker's thread.
  void store(const Part& part, const FieldSlab& slab);
  void append(FrameWriter& writer, const Part& part, const FieldSlab& slab);

  const Case& setup_;
  int threads_;
  std::int64_t slab_planes_ = 1;
  std::size_t pool_size_ = 1;
  std::deque<std::unique_ptr<FieldSlab>> pool_;  ///< the slabs in use come last
  FrameSeries series_;
  std::optional<FrameWriter> writer_;
  std::vector<float> vectors_;
  std::vector<float> scalars_;
  std::vector<std::uint8_t> flags_;
  BackgroundWorker worker_;
};

/// About the size of the case's largest frame.
std::int64_t frame_bytes(const Case& setup);

}  // namespace lbm
