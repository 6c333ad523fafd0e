#include "cpu/march.hpp"

#include <algorithm>

namespace lbm::cpu {
namespace {

/// Grows `inner` by `rim` at each end, but not beyond the faces of an axis that does not wrap.
Interval widened(Interval inner, int rim, int size, bool periodic) {
  const Interval outer{inner.begin - rim, inner.end + rim};
  return periodic ? outer : Interval{std::max(outer.begin, 0), std::min(outer.end, size)};
}

template <class Stored>
int widest_row(const MarchContext<Stored>& context, const Tile& tile, int steps) {
  const int nx = context.setup.shape.nx, lanes = context.kernels.lanes;
  return tile.width >= nx ? nx : tile.width + 2 * (x_rim(steps, lanes, context.setup.layout.contiguous) + lanes);
}

template <class T>
LBM_INLINE void aim_all(Groups<T>& groups, T* start, const std::int64_t* offsets, std::int64_t jump) {
  unroll<kGroups>([&](auto group) LBM_LAMBDA { groups.start[group / 3][group % 3] = start; });
  groups.offsets = offsets;
  groups.jump = jump;
}

}  // namespace

template <class Stored>
March<Stored>::March(const MarchContext<Stored>& context, const Tile& largest, int steps)
    : context_(context),
      shape_(context.setup.shape),
      in_place_(context.populations.suits_vectors()),
      prefetches_(context.beyond_cache || context.setup.threads > 1),
      first_stage_(in_place_ ? 1 : 0),
      row_rim_(context.stencil.dimensions - 2),
      scratch_(context.stencil.directions, widest_row(context, largest, steps)),
      queues_(context.stencil, context.setup.problem.features, widest_row(context, largest, steps),
              largest.rows + 2 * steps * row_rim_, steps - first_stage_, context.kernels.lanes) {
  const Stencil& stencil = context.stencil;
  for (int i = 0; i < stencil.directions; ++i) {
    for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
      memory_offsets_[mirrors][i] = context.populations.index(0, stencil.mirrored[mirrors][i]);
    }
    scratch_offsets_[i] = i * scratch_.reals.stride();
  }
}

template <class Stored>
void March<Stored>::prepare(const Pass& pass, const TileBox& tile) {
  const Stencil& stencil = context_.stencil;
  const Populations<Stored>& populations = context_.populations;
  const int lanes = context_.kernels.lanes, rim = pass.steps - first_stage_;
  pass_ = &pass;
  tile_ = tile;
  for (int k = 0; k < pass.steps; ++k) drives_[k] = rounded_to<Real>(pass.drives[k]);

  rows_ = widened(tile.rows, rim * row_rim_, shape_.rows, shape_.periodic_rows);
  rows_in_grid_.clear();
  for (int row = rows_.begin - 1; row <= rows_.end; ++row) {
    rows_in_grid_.push_back(row >= 0 && row < shape_.rows ? row : wrapped(row, shape_.rows));
  }
  queues_.start(rows_.size(), rim);

  const int x_reach = tile.x.size() == shape_.nx ? 0 : x_rim(rim, lanes, context_.setup.layout.contiguous);
  Interval x = widened(tile.x, x_reach, shape_.nx, shape_.periodic_x);
  // A rim beyond the lower face starts at a whole vector of the grid, and lies so that the rest of the row is aligned.
  if (x.begin < 0) x.begin -= wrapped(x.begin, shape_.nx) % lanes;
  const int origin = x.begin < 0 ? -static_cast<int>(round_up(-x.begin, lanes)) : x.begin;
  segments_.clear();
  for (int begin = x.begin; begin < x.end; begin += segments_.back().count) {
    const int start = wrapped(begin, shape_.nx);
    segments_.push_back({start, std::min(x.end - begin, shape_.nx - start), begin - origin});
  }
  last_segment_ = {tile.x.begin, tile.x.size(), tile.x.begin - origin};

  for (int i = 0; i < stencil.directions && prefetches_; ++i) {
    const int group = stencil.group[i];
    const std::int64_t upstream =
        std::int64_t{along_of(group)} * shape_.plane_slots() + std::int64_t{across_of(group)} * shape_.pitch;
    // Rows in blocks are copied as one stretch of memory.
    const std::int64_t offset = in_place_                    ? memory_offsets_[0][i] - populations.distance_of(upstream)
                                : populations.is_in_blocks() ? i * round_up(x.size(), kRowAlignment)
                                                             : memory_offsets_[0][i];
    prefetch_offsets_[i] = offset * static_cast<std::int64_t>(sizeof(Stored));
  }

  for (int stage = 1; stage <= pass.steps; ++stage) {
    tasks_[stage].clear();
    for (const Segment& segment : stage == pass.steps ? std::span<const Segment>(&last_segment_, 1) : segments_) {
      tasks_[stage].push_back(task_for(stage, segment));
    }
  }
}

template <class Stored>
typename March<Stored>::Task March<Stored>::task_for(int stage, const Segment& segment) const {
  const Populations<Stored>& populations = context_.populations;
  const Features& features = context_.setup.problem.features;
  const bool is_last = stage == pass_->steps;
  RowJob<Real> job{};
  job.records = context_.setup.geometry.records.data();
  job.features = &features;
  job.parameters = &context_.parameters;
  job.drive = &drives_[stage - 1];
  job.count = segment.count;
  job.position[0] = segment.x;
  job.rows = 1;
  job.pitch = shape_.pitch;
  job.row_stride = populations.distance_of(shape_.pitch);
  job.rounds_to_half = Populations<Stored>::kConverts && !is_last;
  job.bypasses_cache = is_last && in_place_ && context_.beyond_cache;
  job.claims_output = is_last && in_place_ && !context_.beyond_cache && context_.setup.threads > 1;

  const int end = segment.x + segment.count;
  job.ends_slip[0] = segment.x == 0 && (features.slip_faces & 1) != 0;
  job.ends_slip[1] = end == shape_.nx && (features.slip_faces & 2) != 0;
  // The queues hold the rim of a narrow tile side by side with it.
  const bool from_memory = stage == first_stage_,
             wraps = shape_.periodic_x && (from_memory || tile_.x.size() == shape_.nx);
  const auto distance_to = [&](int x) -> std::int64_t {
    if (wraps) x = wrapped(x, shape_.nx);
    return from_memory ? populations.distance_of(x) - populations.distance_of(segment.x) : x - segment.x;
  };
  job.neighbours[0] = distance_to(segment.x - 1);
  job.neighbours[1] = distance_to(end);

  // Each stage fetches its share of the next row, so that memory works all the while the core does.
  const int directions = context_.stencil.directions, first = directions * (stage - 1) / pass_->steps;
  const bool is_rim = 2 * segment.count <= tile_.x.size();
  job.prefetch_offsets = &prefetch_offsets_[first];
  job.prefetch_jump = in_place_ ? populations.jump() : 0;
  job.prefetch_bytes_per_cell = sizeof(Stored);
  return {segment, job, is_rim ? 0 : directions * stage / pass_->steps - first};
}

template <class Stored>
void March<Stored>::run(const Pass& pass, const TileBox& tile) {
  prepare(pass, tile);
  if (pass.steps == first_stage_) return step_in_memory();
  const Grid& grid = context_.setup.problem.grid;

  struct Stage {
    Interval rows, planes;
    int row = 0, plane = 0;
  };
  std::array<Stage, kMaxFusedSteps + 1> stages{};
  for (int s = first_stage_; s <= pass.steps; ++s) {
    Stage& stage = stages[s];
    stage.rows = widened(tile.rows, (pass.steps - s) * row_rim_, shape_.rows, shape_.periodic_rows);
    stage.planes = widened(tile.planes, pass.steps - s, shape_.planes, grid.periodic[grid.dimensions - 1]);
    const int behind = (s - first_stage_) * queues_.lag();
    stage.row = rows_.begin + wrapped(-behind, rows_.size());
    stage.plane = stages[first_stage_].planes.begin - (behind + rows_.size() - 1) / rows_.size();
  }
  const auto next = [&](Stage& stage) {
    if (++stage.row < rows_.end) return;
    stage.row = rows_.begin;
    ++stage.plane;
  };

  while (stages[pass.steps].plane < tile.planes.end) {
    queues_.turn();
    if (prefetches_) {
      Stage coming = stages[first_stage_];
      next(coming);
      prefetch_ = nullptr;
      if (coming.planes.holds(coming.plane)) aim_prefetch(coming.row, coming.plane);
    }
    for (int s = first_stage_; s <= pass.steps; ++s) {
      Stage& stage = stages[s];
      if (stage.rows.holds(stage.row) && stage.planes.holds(stage.plane)) {
        s == 0 ? load_row(stage.row, stage.plane) : step_row(s, stage.row, stage.plane);
      }
      next(stage);
    }
  }
}

/// One step needs no queues, so the rows that touch no face go in one call. On short rows that is a fifth faster.
template <class Stored>
void March<Stored>::step_in_memory() {
  prefetch_ = nullptr;
  for (int plane = tile_.planes.begin; plane < tile_.planes.end; ++plane) {
    for (int row = rows_.begin; row < rows_.end;) {
      const int rows = row == 0 ? 1 : std::max(1, std::min(rows_.end, shape_.rows - 1) - row);
      tasks_[1].front().job.rows = rows;
      if (context_.beyond_cache) {
        const bool ends_plane = row + 1 == rows_.end;
        aim_prefetch(ends_plane ? rows_.begin : row + 1, std::min(plane + (ends_plane ? 1 : 0), tile_.planes.end - 1));
      }
      step_row(1, row, plane);
      row += rows;
    }
  }
}

template <class Stored>
void March<Stored>::aim_prefetch(int row, int plane) {
  const Populations<Stored>& populations = context_.populations;
  const int x = std::max(0, tile_.x.begin - last_segment_.place);
  const std::int64_t cell = populations.cell_at(pass_->source, x, row_in_grid(row), plane);
  prefetch_ = reinterpret_cast<const char*>(populations.data() + populations.index(cell, 0));
}

template <class Stored>
void March<Stored>::load_row(int row, int plane) {
  const Stencil& stencil = context_.stencil;
  for (const Segment& segment : segments_) {
    Groups<Real> out{};
    queues_.aim_output(0, segment.place, out);
    Rows<Real> rows{};
    for (int i = 0; i < stencil.directions; ++i)
      rows[i] = out.start[stencil.group[i] / 3][stencil.group[i] % 3] + out.offsets[i];
    const std::int64_t first = context_.populations.cell_at(pass_->source, segment.x, row_in_grid(row), plane);
    context_.populations.read(first, segment.count, rows.data(), scratch_);
  }
}

template <class Stored>
LBM_INLINE void March<Stored>::step_row(int stage, int row, int plane) {
  const Features& features = context_.setup.problem.features;
  unsigned mirrors = 0;
  if (features.slip_faces != 0) {
    mirrors = row_rim_ == 1 ? (shape_.faces_at<D3Q19>(0, row, plane) & features.slip_faces) >> 2
                            : shape_.faces_at<D2Q9>(0, row, plane) & features.slip_faces & 12U;
  }
  for (Task& task : tasks_[stage]) step_segment(stage, task, row, plane, mirrors);
}

template <class Stored>
LBM_INLINE void March<Stored>::step_segment(int stage, Task& task, int row, int plane, unsigned mirrors) {
  RowJob<Real>& job = task.job;
  if (context_.setup.problem.features.walls) {
    job.codes = context_.setup.geometry.codes_of(shape_, row_in_grid(row), plane) + task.segment.x;
    const auto is_solid = [](CellCode code) { return code == kSolid; };
    if (job.rows == 1 && std::all_of(job.codes, job.codes + job.count, is_solid)) return;
  }
  job.position[1] = row_rim_ == 1 ? row : plane;
  job.position[2] = plane;
  job.prefetch = prefetch_;
  job.prefetches = prefetch_ == nullptr ? 0 : task.prefetches;
  stage == first_stage_ ? read_memory(job, row, plane, mirrors)
                        : queues_.aim_input(stage - first_stage_ - 1, task.segment.place, mirrors, job);
  if (stage == pass_->steps) return write_memory(job, row, plane);
  queues_.aim_output(stage - first_stage_, task.segment.place, job.out);
  context_.kernels.step(job);
}

template <class Stored>
LBM_INLINE void March<Stored>::read_memory(RowJob<Real>& job, int row, int plane, unsigned mirrors) {
  const Populations<Stored>& populations = context_.populations;
  const Real* const data = reinterpret_cast<const Real*>(populations.data()) + populations.distance_of(job.position[0]);
  const std::int64_t pitch = job.row_stride;
  std::int64_t rows[3];
  unroll<3>([&](auto k) LBM_LAMBDA { rows[k] = pitch * row_in_grid(is_mirrored(k - 1, mirrors) ? row : row + 1 - k); });
  unroll<3>([&](auto k) LBM_LAMBDA {
    const Real* const start =
        data + pitch * shape_.rows * pass_->source.slot(is_mirrored(k - 1, mirrors >> 2) ? plane : plane + 1 - k);
    unroll<3>([&](auto across) LBM_LAMBDA { job.upstream.start[k][across] = start + rows[across]; });
  });
  job.upstream.offsets = memory_offsets_[mirrors].data();
  job.upstream.jump = populations.jump();
  if (job.codes != nullptr) aim_all(job.own, job.upstream.start[1][1], memory_offsets_[0].data(), populations.jump());
}

template <class Stored>
LBM_INLINE void March<Stored>::write_memory(RowJob<Real>& job, int row, int plane) {
  Populations<Stored>& populations = context_.populations;
  const std::int64_t cell = populations.cell_at(pass_->target, job.position[0], row, plane);
  if (in_place_) {
    aim_all(job.out, reinterpret_cast<Real*>(populations.data()) + populations.distance_of(cell),
            memory_offsets_[0].data(), populations.jump());
    return context_.kernels.step(job);
  }
  aim_all(job.out, scratch_.reals.row(0), scratch_offsets_.data(), 0);
  context_.kernels.step(job);
  populations.write(cell, job.count, scratch_, context_.beyond_cache);
}

template class March<Half>;
template class March<float>;
template class March<double>;

}  // namespace lbm::cpu
