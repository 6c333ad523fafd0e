#pragma once

#include <array>
#include <cstdint>

#include "cpu/pass_context.hpp"
#include "cpu/tile_box.hpp"

namespace lbm::cpu {

/// One thread's way from its row jobs to main memory. Where the layout suits vectors, jobs work there in place.
template <class Stored>
class MemoryRows {
 public:
  using Real = typename Storage<Stored>::Real;

  /// For runs of up to `width` cells.
  MemoryRows(const PassContext<Stored>& context, int width)
      : context_(context),
        shape_(context.setup.shape),
        populations_(context.populations),
        in_place_(populations_.suits_vectors()),
        pitch_(populations_.distance_of(shape_.pitch)),
        scratch_(context.stencil.directions, width) {
    for (int i = 0; i < context.stencil.directions; ++i) {
      for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
        offsets_[mirrors][i] = populations_.index(0, context.stencil.mirrored[mirrors][i]);
      }
      scratch_offsets_[i] = i * scratch_.reals.stride();
    }
  }

  bool is_in_place() const { return in_place_; }

  int row_in_grid(int row) const { return row >= 0 && row < shape_.rows ? row : wrapped(row, shape_.rows); }

  /// How many of the `rows` from `line` on follow one another in memory, together with `reach` more at each end.
  LBM_INLINE int rows_in_line(const PlaneRing& ring, Line line, int rows, int reach) const {
    if (!in_place_) return 1;
    if (context_.stencil.dimensions == 3) {
      const int row = row_in_grid(line.row);
      return row < reach ? 1 : std::clamp(shape_.rows - reach - row, 1, rows);
    }
    const int first = ring.slot(line.plane - reach);
    while (rows > 1 && ring.slot(line.plane + rows - 1 + reach) - first != rows - 1 + 2 * reach) --rows;
    return rows;
  }

  /// Only in place. `mirrors` are the rows' slip faces, as in Stencil::mirrored.
  LBM_INLINE void aim_input(const PlaneRing& ring, Line line, unsigned mirrors, RowJob<Real>& job) const {
    const Real* const data = reals() + populations_.distance_of(job.position[0]);
    std::int64_t rows[3];
    unroll<3>([&](auto k) LBM_LAMBDA {
      const bool stays = context_.stencil.dimensions == 2 || is_mirrored(k - 1, mirrors);
      rows[k] = pitch_ * row_in_grid(stays ? line.row : line.row + 1 - k);
    });
    unroll<3>([&](auto k) LBM_LAMBDA {
      const int slot = ring.slot(is_mirrored(k - 1, mirrors >> 2) ? line.plane : line.plane + 1 - k);
      unroll<3>([&](auto across)
                    LBM_LAMBDA { job.upstream.start[k][across] = data + pitch_ * shape_.rows * slot + rows[across]; });
    });
    job.upstream.offsets = offsets_[mirrors].data();
    job.upstream.row_stride = pitch_;
    job.upstream.jump = populations_.jump();
    if (context_.setup.problem.features.walls) aim_in_place(job.own, job.upstream.start[1][1]);
  }

  /// Copies a run of cells into `out`.
  void load(const PlaneRing& ring, Line line, int x, int count, const Groups<Real>& out) {
    const Stencil& stencil = context_.stencil;
    Rows<Real> rows{};
    for (int i = 0; i < stencil.directions; ++i)
      rows[i] = out.start[stencil.group[i] / 3][stencil.group[i] % 3] + out.offsets[i];
    populations_.read(slot_of(ring, line, x), count, rows.data(), scratch_);
  }

  /// Runs a job whose output goes to main memory.
  LBM_INLINE void step_into(const PlaneRing& ring, Line line, RowJob<Real>& job) {
    const std::int64_t cell = slot_of(ring, line, job.position[0]);
    if (in_place_) {
      aim_in_place(job.out, reals() + populations_.distance_of(cell));
      return context_.kernels.step(job);
    }
    aim_all(job.out, scratch_.reals.row(0), scratch_offsets_.data(), 0, 0);
    context_.kernels.step(job);
    populations_.write(cell, job.count, scratch_, context_.beyond_cache);
  }

  /// What is read for runs of `width` cells, a stream per direction. It has no start yet.
  Prefetch prefetch_for(int width) {
    const Stencil& stencil = context_.stencil;
    // Rows in blocks are copied as one stretch of memory.
    const bool is_one_stretch = !in_place_ && populations_.is_in_blocks();
    for (int i = 0; i < stencil.directions; ++i) {
      const std::int64_t upstream =
          (std::int64_t{along_of(stencil.group[i])} * shape_.rows + across_of(stencil.group[i])) * pitch_;
      const std::int64_t offset =
          is_one_stretch ? i * round_up(width, kRowAlignment) : offsets_[0][i] - (in_place_ ? upstream : 0);
      prefetch_offsets_[i] = offset * static_cast<std::int64_t>(sizeof(Stored));
    }
    return {nullptr, prefetch_offsets_.data(), 0, sizeof(Stored), pitch_, in_place_ ? populations_.jump() : 0};
  }

  const char* address_of(const PlaneRing& ring, Line line, int x) const {
    return reinterpret_cast<const char*>(populations_.data() + populations_.index(slot_of(ring, line, x), 0));
  }

 private:
  using Offsets = std::array<std::int64_t, kMaxDirections>;

  Real* reals() const { return reinterpret_cast<Real*>(populations_.data()); }
  std::int64_t slot_of(const PlaneRing& ring, Line line, int x) const {
    return populations_.cell_at(ring, x, row_in_grid(line.row), line.plane);
  }

  template <class T>
  static LBM_INLINE void aim_all(Groups<T>& groups, T* start, const std::int64_t* offsets, std::int64_t row_stride,
                                 std::int64_t jump) {
    unroll<kGroups>([&](auto group) LBM_LAMBDA { groups.start[group / 3][group % 3] = start; });
    groups.offsets = offsets;
    groups.row_stride = row_stride;
    groups.jump = jump;
  }

  template <class T>
  LBM_INLINE void aim_in_place(Groups<T>& groups, T* start) const {
    aim_all(groups, start, offsets_[0].data(), pitch_, populations_.jump());
  }

  const PassContext<Stored>& context_;
  const Shape& shape_;
  Populations<Stored>& populations_;
  const bool in_place_;
  const std::int64_t pitch_;  ///< in elements
  typename Populations<Stored>::Scratch scratch_;
  std::array<Offsets, 16> offsets_{};  ///< by the slip faces of a row, as in Stencil::mirrored
  Offsets scratch_offsets_{};
  Offsets prefetch_offsets_{};
};

}  // namespace lbm::cpu
