#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cpu/populations.hpp"
#include "cpu/stencil.hpp"

namespace lbm::cpu {

/// The rows that wait between the stages of a march, in the core's second-level cache.
///
/// Each direction has one ring of rows for all stages; those of a group turn together. A stage overwrites the row that
/// it is the last to read, one vector further left. Its stores then hit lines that it has just loaded, which spares a
/// third of the cache's traffic. Stages count from the first that writes here.
template <class Real>
class RowQueues {
 public:
  struct Size {
    int width;    ///< cells per row
    int rows;     ///< per plane
    int writers;  ///< stages
    int batch;    ///< the most rows per turn
    /// Then turn() is not called, and in 3D odd stages take the planes backwards, each with kSpareRows before its own.
    bool is_one_turn;
  };
  /// A cell that a stage works on in this turn.
  struct Spot {
    int stage;
    int rows_left;  ///< of the turn, its own included
    int place;      ///< within the row
  };

  RowQueues(const Stencil& stencil, const Features& features, int lanes)
      : stencil_(stencil), features_(features), lanes_(lanes) {}

  /// How many rows each stage runs behind the one before.
  static int lag(const Stencil& stencil, int rows) { return rows + stencil.dimensions - 2; }
  std::int64_t row_stride() const { return stride_; }
  /// Within any group, from a direction to the one whose c_x is greater by 1.
  std::int64_t spacing() const { return spacing_; }

  /// Empties the queues for a new tile.
  void start(const Size& size) {
    const int row_rim = stencil_.dimensions - 2;
    rows_ = size.rows;
    lag_ = lag(stencil_, size.rows);
    if (size.writers == 0) return;
    stride_ = round_up(size.width, lanes_);
    const std::int64_t margin = std::int64_t{size.writers + 1} * lanes_;  // for the shifts to the left
    for (int group = 0; group < kGroups; ++group) {
      Ring& ring = rings_[group];
      ring.age = lag_ + along_of(group) * size.rows + across_of(group) * row_rim;
      ring.delay = delay_of(group, 1);
      ring.saved_backwards = size.is_one_turn && row_rim == 1 ? ring.delay - delay_of(group, -1) : 0;
      size.is_one_turn ? fit_to_one_turn(ring, size) : fit_to_many_turns(ring, size, margin);
      ring.size = RowBuffer<Real>::stride_for(margin + ring.capacity * stride_);
    }
    place_rings(margin);
  }

  /// Every stage moves on by this many rows.
  LBM_INLINE void turn(int rows) {
    for_groups([&](auto group) LBM_LAMBDA {
      Ring& ring = rings_[group];
      ring.head += ring.head + rows >= ring.capacity ? rows - ring.capacity : rows;
    });
  }

  /// Here and below, `rows` is lowered to as many as follow one another in all rings.
  LBM_INLINE void aim_output(const Spot& spot, Groups<Real>& out, int& rows) const {
    aim(out, [&](int group) LBM_LAMBDA { return row(group, spot, 0, rows); });
  }

  Real* output(const Spot& spot, int direction) const {
    int rows = 1;
    return row(stencil_.group[direction], spot, 0, rows) + offsets_[direction];
  }

  /// What a stage reads of the one before, in rows that touch these slip faces.
  LBM_INLINE void aim_input(Spot spot, unsigned mirrors, RowJob<Real>& job, int& rows) const {
    --spot.stage;
    if (mirrors == 0) {
      aim(job.upstream, [&](int group) LBM_LAMBDA { return row(group, spot, rings_[group].age, rows); });
    } else {
      aim(job.upstream, [&](int group) LBM_LAMBDA { return mirrored_row(group, spot, mirrors, rows); });
    }
    if (features_.walls) aim(job.own, [&](int group) LBM_LAMBDA { return row(group, spot, lag_, rows); });
  }

 private:
  struct Ring {
    std::int64_t first = 0;   ///< in the buffer, for c_x = 0
    std::int64_t size = 0;    ///< of one direction
    int age = 0;              ///< rows until a row is pulled from
    int delay = 0;            ///< rows until its last use
    int saved_backwards = 0;  ///< of the delay, in a stage that takes the planes backwards
    int capacity = 1;
    int head = 0;  ///< after this turn
  };

  void fit_to_many_turns(Ring& ring, const Size& size, std::int64_t margin) const {
    // A ring's end cuts a batch in two, which should not happen in every turn.
    const int needed = size.writers * ring.delay + size.batch + static_cast<int>((margin + stride_ - 1) / stride_);
    ring.capacity = std::max(needed, std::min(4 * size.batch, 128));
    ring.head = ring.capacity - 1 - size.batch;  // so that the first turn meets no end
  }

  /// Room for the rows of one stage, and for as far as they drift from stage to stage.
  void fit_to_one_turn(Ring& ring, const Size& size) const {
    const int forwards = ring.delay - lag_, backwards = forwards - ring.saved_backwards, pairs = size.writers / 2 + 1;
    const int down = pairs * (std::max(forwards, 0) + std::max(backwards, 0));
    const int up = pairs * (std::max(-forwards, 0) + std::max(-backwards, 0));
    ring.capacity = down + size.batch - size.writers * lag_ + up + 1;
    ring.head = down + size.batch;
  }

  /// The rings of c_x = -1, 0 and 1 fill a section each. Those of the groups that have only c_x = 0 come last.
  void place_rings(std::int64_t margin) {
    spacing_ = 0;
    for (int group = 0; group < kGroups; ++group) spacing_ += stencil_.group_sizes[group] == 3 ? rings_[group].size : 0;
    std::int64_t in_middle = spacing_, total = 3 * spacing_;
    for (int group = 0; group < kGroups; ++group) {
      if (stencil_.group_sizes[group] == 0) continue;
      std::int64_t& next = stencil_.group_sizes[group] == 3 ? in_middle : total;
      rings_[group].first = next + margin;
      next += rings_[group].size;
    }
    for (int i = 0; i < stencil_.directions; ++i) offsets_[i] = stencil_.c_x[i] * spacing_;
    if (buffer_.stride() < total) buffer_ = RowBuffer<Real>(1, total + total / 8);
  }

  /// For a stage that goes from plane to plane by `way`. A wall needs the cell's own populations, and a slip face those
  /// of its neighbours within the face.
  int delay_of(int group, int way) const {
    const int row_rim = stencil_.dimensions - 2, along = along_of(group), across = across_of(group) * row_rim;
    if (features_.slip_faces != 0) return lag_ + (along == way ? along * rows_ : 0) + row_rim;
    const bool is_pulled_last = !features_.walls || along == way || (along == 0 && across > 0);
    return lag_ + (is_pulled_last ? along * rows_ + across : 0);
  }

  template <class Visit>
  LBM_INLINE void for_groups(Visit&& visit) const {
    unroll<3>([&](auto k) LBM_LAMBDA { visit(Index<3 * decltype(k)::value + 1>{}); });
    if (stencil_.dimensions == 2) return;
    unroll<6>([&](auto k) LBM_LAMBDA { visit(Index<decltype(k)::value / 2 * 3 + decltype(k)::value % 2 * 2>{}); });
  }

  template <class T, class Start>
  LBM_INLINE void aim(Groups<T>& groups, const Start& start_of) const {
    for_groups([&](auto group) LBM_LAMBDA { groups.start[group / 3][group % 3] = start_of(group); });
    groups.offsets = offsets_.data();
    groups.row_stride = stride_;
    groups.jump = 0;
  }

  /// What the stage wrote `age` rows before.
  LBM_INLINE Real* row(int group, const Spot& spot, int age, int& rows) const {
    const Ring& ring = rings_[group];
    const int delays = spot.stage * ring.delay - (spot.stage + 1) / 2 * ring.saved_backwards;
    const int back = ring.head - spot.rows_left - delays - age;
    const int number = back < 0 ? back + ring.capacity : back;
    rows = std::min(rows, ring.capacity - number);
    return buffer_.row(0) + ring.first + number * stride_ + (spot.place - spot.stage * lanes_);
  }

  [[gnu::noinline]] Real* mirrored_row(int group, const Spot& spot, unsigned mirrors, int& rows) const {
    const int along = along_of(group), across = across_of(group);
    const unsigned turning = mirrors & ~(features_.continued_faces >> 2 * (stencil_.dimensions - 2));
    const bool turns_along = is_mirrored(along, turning >> 2), turns_across = is_mirrored(across, turning);
    const bool stays_along = is_mirrored(along, mirrors >> 2), stays_across = is_mirrored(across, mirrors);
    return row(3 * (1 + (turns_along ? -along : along)) + 1 + (turns_across ? -across : across), spot,
               lag_ + (stays_along ? 0 : along * rows_) + (stays_across ? 0 : across), rows);
  }

  const Stencil& stencil_;
  const Features& features_;
  int lanes_;
  RowBuffer<Real> buffer_;
  std::array<std::int64_t, kMaxDirections> offsets_{};
  std::array<Ring, kGroups> rings_{};
  std::int64_t stride_ = 0;
  std::int64_t spacing_ = 0;
  int rows_ = 0;
  int lag_ = 0;
};

}  // namespace lbm::cpu
