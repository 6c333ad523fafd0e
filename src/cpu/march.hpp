#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cpu/populations.hpp"
#include "cpu/row_queues.hpp"

namespace lbm::cpu {

struct Interval {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  bool holds(int value) const { return value >= begin && value < end; }
};

struct TileBox {
  Interval x;
  Interval rows;
  Interval planes;
};

/// What all threads share.
template <class Stored>
struct MarchContext {
  using Real = typename Storage<Stored>::Real;

  const EngineSetup& setup;
  Populations<Stored>& populations;
  Stencil stencil;
  RowKernels<Real> kernels;
  Parameters<Real> parameters;
  bool beyond_cache;  ///< the grid is too large to stay cached from pass to pass
};

/// Cells that a tile narrower than the grid recomputes at each side: together a whole number of vectors, and for a
/// layout in blocks each alone.
constexpr int x_rim(int steps, int lanes, int contiguous) {
  return static_cast<int>(round_up(steps, contiguous == kRowAlignment ? lanes : lanes / 2));
}

/// One thread's fused pass over a tile.
///
/// The tile, widened by a rim that it recomputes, is a sequence of rows, plane after plane. Stage s takes step s of the
/// pass and runs one plane and one row behind stage s - 1, which is as close as its upstream cells allow. Between
/// stages the rows wait in RowQueues. Stage 0 copies rows from main memory; where the layout suits vectors, stage 1
/// reads them in place instead, and the last stage writes in place.
template <class Stored>
class alignas(128) March {  // so that two threads never write to one pair of cache lines
 public:
  using Real = typename Storage<Stored>::Real;

  /// For tiles up to `largest`, and passes up to `steps`.
  March(const MarchContext<Stored>& context, const Tile& largest, int steps);

  void run(const Pass& pass, const TileBox& tile);

 private:
  using Offsets = std::array<std::int64_t, kMaxDirections>;
  /// Part of a row of the widened tile that does not cross a periodic face.
  struct Segment {
    int x;
    int count;
    int place;  ///< in the queues' rows
  };

  /// One stage's work on one segment, row after row. Only the job's rows change.
  struct Task {
    Segment segment;
    RowJob<Real> job;
    int prefetches;  ///< while there is a next row
  };

  void prepare(const Pass& pass, const TileBox& tile);
  Task task_for(int stage, const Segment& segment) const;
  void step_in_memory();
  void aim_prefetch(int row, int plane);
  void load_row(int row, int plane);
  void step_row(int stage, int row, int plane);
  void step_segment(int stage, Task& task, int row, int plane, unsigned mirrors);
  void read_memory(RowJob<Real>& job, int row, int plane, unsigned mirrors);
  void write_memory(RowJob<Real>& job, int row, int plane);
  int row_in_grid(int row) const { return rows_in_grid_[row - rows_.begin + 1]; }

  const MarchContext<Stored>& context_;
  const Shape& shape_;
  const bool in_place_;
  const bool prefetches_;  ///< rows come from main memory, or from another core's cache
  const int first_stage_;
  const int row_rim_;  ///< rows per step; none in 2D
  typename Populations<Stored>::Scratch scratch_;
  RowQueues<Real> queues_;
  std::array<Offsets, 16> memory_offsets_{};  ///< by the slip faces of a row, as in Stencil::mirrored
  Offsets scratch_offsets_{};

  // Of the current tile.
  const Pass* pass_ = nullptr;
  TileBox tile_;
  Interval rows_;
  std::vector<int> rows_in_grid_;
  std::vector<Segment> segments_;
  Segment last_segment_{};
  std::array<Drive<Real>, kMaxFusedSteps> drives_{};
  Offsets prefetch_offsets_{};
  const char* prefetch_ = nullptr;
  std::array<std::vector<Task>, kMaxFusedSteps + 1> tasks_;  ///< by stage
};

}  // namespace lbm::cpu
