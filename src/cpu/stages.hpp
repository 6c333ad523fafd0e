#pragma once

#include <array>
#include <span>
#include <vector>

#include "cpu/memory_rows.hpp"
#include "cpu/row_queues.hpp"

namespace lbm::cpu {

/// Where a tile gets the cells around it from, between the steps of a pass.
enum class Rim {
  recomputed,  ///< it steps them too: a cell more at each side, for each step that follows
  handed_in,   ///< they are copied into its queues after each stage
};

/// A pass, or several that follow each other with no trip through memory in between.
struct Trip {
  PlaneRing source;
  PlaneRing target;
  std::span<const Drive<double>> drives;  ///< one per step

  int steps() const { return static_cast<int>(drives.size()); }
};

/// The steps of one thread's pass over a tile.
///
/// The tile with its rim is a sequence of rows, plane after plane. Stage s takes step s of the pass and stays at least
/// a plane and a row behind stage s - 1, which is as close as its upstream cells allow. Between stages the rows wait in
/// RowQueues. Stage 0 copies rows from main memory; where the layout suits vectors, stage 1 reads them in place
/// instead. In each turn all stages advance by the same number of rows, one after the other.
template <class Stored>
class alignas(128) Stages {  // so that two threads never write to one pair of cache lines
 public:
  using Real = typename Storage<Stored>::Real;

  /// For tiles up to `largest`, and trips up to `steps`.
  Stages(const PassContext<Stored>& context, const Tile& largest, int steps, Rim rim);

  /// With a rim that is handed in, the whole trip is one turn, which this begins.
  void start(const Trip& trip, const TileBox& tile, Rim rim);

  /// Returns its rows.
  int begin_turn();
  void advance(int stage, int rows);

  /// The plane after a stage's next one, or in 2D after those of its turn. In 3D the turn may just reach into it.
  int end_of_turn(int stage) const { return next_line(stage).plane + (is_flat_ ? stages_[stage].rows_left : 1); }
  /// Shortens the tile of a march.
  void end_at(int plane);

  /// With a rim that is handed in: whether the stage must take its planes from the last to the first.
  bool goes_backwards(int stage) const { return swings(Rim::handed_in) && (stage - first_stage_) % 2 == 1; }
  /// Takes these planes forwards, wherever the stage was.
  void step_planes(int stage, Interval planes);

  int first_stage() const { return first_stage_; }
  Line next_line(int stage) const { return stages_[stage].line; }

  /// Whether the stage's next row is one that it steps.
  bool is_busy(int stage) const { return stretch_of(stages_[stage]).is_needed; }
  /// Has a stage fetch these directions of what the next turn reads, while it works on this turn.
  void prefetch_during(int stage, Interval directions);

  /// Where a stage leaves a row of direction i in this turn. The rows that follow lie row_stride() apart.
  Real* output(int stage, Line line, int i) const {
    return queues_.output({stage - first_stage_, stages_[stage].rows_left - rows_until(stage, line), 0}, i);
  }
  std::int64_t row_stride() const { return queues_.row_stride(); }
  std::int64_t plane_stride() const { return rows_.size() * row_stride(); }

 private:
  /// Part of a row of the widened tile that does not cross a periodic face.
  struct Segment {
    int x;
    int count;
    int place;  ///< in the queues' rows
  };

  /// One stage's work on one segment, turn after turn. Only the job's rows change.
  struct Task {
    Segment segment;
    RowJob<Real> job;
  };

  struct Stage {
    Interval rows;
    Interval planes;
    Line line;          ///< the next
    int rows_left = 0;  ///< of this turn
    Interval prefetched;
    Drive<Real> drive{};
    std::vector<Task> tasks;
  };

  /// Consecutive rows that a stage either all steps or all leaves out.
  struct Stretch {
    int rows;
    bool is_needed;
  };

  static constexpr int kMostRowsPerJob = 64;

  /// A flat grid would need a job for each row to go backwards.
  bool swings(Rim rim) const { return rim == Rim::handed_in && !is_flat_; }
  int rows_until(int stage, Line line) const {
    return (line.plane - next_line(stage).plane) * rows_.size() + line.row - next_line(stage).row;
  }
  void start_queues(const Tile& widened_tile, int steps, Rim rim);
  Interval planes_within(int reach) const;
  void cut_into_segments(int rim);
  Task task_for(int stage, const Segment& segment) const;
  Line after(Line line, int rows) const;
  Stretch stretch_of(const Stage& stage) const;
  int load_row();
  int step_rows(int stage, int rows);
  unsigned mirrors_at(Line line) const;
  RowKind find_codes(Line line, int& rows);

  const PassContext<Stored>& context_;
  const Shape& shape_;
  MemoryRows<Stored> memory_;
  RowQueues<Real> queues_;
  const int first_stage_;
  const bool is_flat_;  ///< a plane is one row

  // Of the current tile.
  Trip trip_;
  TileBox tile_;
  Interval rows_;  ///< of a plane, with the rim
  int rows_per_turn_ = 1;
  std::vector<Segment> segments_;
  Segment last_segment_{};
  std::vector<Stage> stages_;
  std::array<const CellCode*, kMostRowsPerJob> codes_{};
  Prefetch coming_{};  ///< the next turn's reads. It starts past their last row, and jobs count back from there.
};

template <class Stored>
LBM_INLINE typename Stages<Stored>::Stretch Stages<Stored>::stretch_of(const Stage& stage) const {
  const auto within = [](Interval needed, int at, int end) -> Stretch {
    if (at < needed.begin) return {needed.begin - at, false};
    return at < needed.end ? Stretch{needed.end - at, true} : Stretch{end - at, false};
  };
  const auto [row, plane] = stage.line;
  if (is_flat_) return within(stage.planes, plane, plane + rows_per_turn_);
  return stage.planes.holds(plane) ? within(stage.rows, row, rows_.end) : Stretch{rows_.end - row, false};
}

}  // namespace lbm::cpu
