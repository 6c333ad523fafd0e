#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cpu/populations.hpp"
#include "cpu/stencil.hpp"

namespace lbm::cpu {

/// The rows that wait between the stages of a march, in the core's second-level cache.
///
/// Each group of directions has one ring for all stages. A stage overwrites the row that it is the last to read, one
/// vector further left. Its stores then hit lines that it has just loaded, which spares a third of the cache's traffic.
/// Stages count from the first that writes here.
template <class Real>
class RowQueues {
 public:
  /// For planes of up to `rows` rows of `width` cells, and up to `writers` stages that write here.
  RowQueues(const Stencil& stencil, const Features& features, int width, int rows, int writers, int lanes)
      : stencil_(stencil),
        features_(features),
        lanes_(lanes),
        margin_(static_cast<int>(round_up(std::int64_t{writers} * lanes, 16))) {
    arrange(rows, writers);
    std::int64_t total = 0;
    for (int group = 0; group < kGroups; ++group)
      total += std::int64_t{rings_[group].capacity} * stencil.group_sizes[group];
    buffer_ = RowBuffer<Real>(writers == 0 ? 0 : total, margin_ + width);
    for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
      for (int i = 0; i < stencil.directions; ++i) {
        offsets_[mirrors][i] = stencil.place_in_group[stencil.mirrored[mirrors][i]] * buffer_.stride();
      }
    }
  }

  /// How many rows each stage runs behind the one before.
  int lag() const { return lag_; }

  /// Empties the queues for a tile with this many rows per plane.
  void start(int rows, int writers) {
    arrange(rows, writers);
    Real* first = buffer_.row(0) + margin_;
    for (int group = 0; group < kGroups && writers > 0; ++group) {
      rings_[group].first = first;
      rings_[group].row_size = stencil_.group_sizes[group] * buffer_.stride();
      first += rings_[group].capacity * rings_[group].row_size;
    }
  }

  /// Every stage moves on by a row.
  LBM_INLINE void turn() {
    for_groups([&](auto group) LBM_LAMBDA {
      Ring& ring = rings_[group];
      ring.head = ring.head + 1 == ring.capacity ? 0 : ring.head + 1;
    });
  }

  /// `place` is the cell within the row, here and below.
  LBM_INLINE void aim_output(int stage, int place, Groups<Real>& out) const {
    for_groups([&](auto group) LBM_LAMBDA { out.start[group / 3][group % 3] = row(group, stage, 0) + place; });
    out.offsets = offsets_[0].data();
    out.jump = 0;
  }

  /// What the stage after `stage` reads in a row that touches these slip faces.
  LBM_INLINE void aim_input(int stage, int place, unsigned mirrors, RowJob<Real>& job) const {
    for_groups([&](auto group) LBM_LAMBDA {
      const Real*& start = job.upstream.start[group / 3][group % 3];
      start = (mirrors == 0 ? row(group, stage, rings_[group].age) : mirrored_row(group, stage, mirrors)) + place;
    });
    job.upstream.offsets = offsets_[mirrors].data();
    job.upstream.jump = 0;
    if (!features_.walls) return;
    for_groups([&](auto group) LBM_LAMBDA { job.own.start[group / 3][group % 3] = row(group, stage, lag_) + place; });
    job.own.offsets = offsets_[0].data();
    job.own.jump = 0;
  }

 private:
  struct Ring {
    Real* first = nullptr;
    std::int64_t row_size = 0;
    int age = 0;    ///< turns until a row is pulled from
    int delay = 0;  ///< turns until its last use
    int capacity = 1;
    int head = 0;
  };

  template <class Visit>
  LBM_INLINE void for_groups(Visit&& visit) const {
    unroll<3>([&](auto k) LBM_LAMBDA { visit(Index<3 * decltype(k)::value + 1>{}); });
    if (stencil_.dimensions == 2) return;
    unroll<6>([&](auto k) LBM_LAMBDA { visit(Index<decltype(k)::value / 2 * 3 + decltype(k)::value % 2 * 2>{}); });
  }

  void arrange(int rows, int writers) {
    const int row_rim = stencil_.dimensions - 2;
    rows_ = rows;
    lag_ = rows + row_rim;
    for (int group = 0; group < kGroups; ++group) {
      Ring& ring = rings_[group];
      ring.age = ring.delay = lag_ + along_of(group) * rows + across_of(group) * row_rim;
      // A wall needs the cell's own populations, and a slip face those of its neighbours within the face.
      if (features_.walls) ring.delay = std::max(ring.age, lag_);
      if (features_.slip_faces != 0) ring.delay = lag_ + std::max(along_of(group), 0) * rows + row_rim;
      ring.capacity = writers * ring.delay + 1;
      ring.head = 0;
    }
  }

  /// The row that `stage` wrote `age` turns ago.
  LBM_INLINE Real* row(int group, int stage, int age) const {
    const Ring& ring = rings_[group];
    const int back = ring.head - stage * ring.delay - age;
    return ring.first + (back < 0 ? back + ring.capacity : back) * ring.row_size - stage * lanes_;
  }

  [[gnu::noinline]] Real* mirrored_row(int group, int stage, unsigned mirrors) const {
    const int along = along_of(group), across = across_of(group);
    const unsigned turning = mirrors & ~(features_.continued_faces >> 2 * (stencil_.dimensions - 2));
    const bool turns_along = is_mirrored(along, turning >> 2), turns_across = is_mirrored(across, turning);
    const bool stays_along = is_mirrored(along, mirrors >> 2), stays_across = is_mirrored(across, mirrors);
    return row(3 * (1 + (turns_along ? -along : along)) + 1 + (turns_across ? -across : across), stage,
               lag_ + (stays_along ? 0 : along * rows_) + (stays_across ? 0 : across));
  }

  const Stencil& stencil_;
  const Features& features_;
  int lanes_;
  int margin_;  ///< room for the stages' shifts to the left
  RowBuffer<Real> buffer_;
  std::array<std::array<std::int64_t, kMaxDirections>, 16> offsets_{};  ///< as in Stencil::mirrored
  std::array<Ring, kGroups> rings_{};
  int rows_ = 0;
  int lag_ = 0;
};

}  // namespace lbm::cpu
