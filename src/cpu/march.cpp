#include "cpu/march.hpp"

#include <algorithm>

namespace lbm::cpu {
namespace {

/// Grows `inner` by `rim` at each end, but not beyond the faces of an axis that does not wrap.
Interval widened(Interval inner, int rim, int size, bool periodic) {
  const Interval outer{inner.begin - rim, inner.end + rim};
  return periodic ? outer : Interval{std::max(outer.begin, 0), std::min(outer.end, size)};
}

/// Rows that each queue must hold. Populations that move against the march are used at once, unless a boundary needs
/// the cell's own a plane later.
std::array<int, 3> queue_capacities(int rows, int row_rim, const Features& features) {
  const int soon = 2 * row_rim + 1;
  return {features.walls || features.slip_faces != 0 ? rows + soon : soon, rows + soon, 2 * rows + soon};
}

/// Of a population that moves by `move`, whether it enters through one of the two slip faces in `ends`.
bool is_mirrored(int move, unsigned ends) { return move != 0 && (ends >> (move > 0 ? 0 : 1) & 1) != 0; }

template <class Stored>
int widest_row(const MarchContext<Stored>& context, const Tile& tile, int steps) {
  const int nx = context.setup.shape.nx;
  return tile.width >= nx ? nx : tile.width + 2 * x_rim(steps, context.kernels.lanes) + context.kernels.lanes;
}

}  // namespace

template <class Stored>
March<Stored>::March(const MarchContext<Stored>& context, const Tile& largest, int steps)
    : context_(context),
      shape_(context.setup.shape),
      in_place_(context.populations.has_plain_rows() && !Populations<Stored>::kConverts),
      row_rim_(context.stencil.dimensions - 2),
      scratch_(context.stencil.directions, widest_row(context, largest, steps)) {
  const Stencil& stencil = context.stencil;
  const auto capacities = queue_capacities(largest.rows + 2 * steps * row_rim_, row_rim_, context.setup.problem.features);
  std::int64_t rows = 0;
  for (int group = 0; group < 3; ++group) rows += std::int64_t{capacities[group]} * stencil.group_sizes[group];
  queues_ = RowBuffer<Real>(rows * (in_place_ ? steps - 1 : steps), widest_row(context, largest, steps));

  for (int i = 0; i < stencil.directions; ++i) {
    for (unsigned mirrors = 0; mirrors < 16; ++mirrors) {
      memory_offsets_[mirrors][i] = context.populations.index(0, stencil.mirrored[mirrors][i]);
      queue_offsets_[mirrors][i] = stencil.place_in_group[stencil.mirrored[mirrors][i]] * queues_.stride();
    }
    scratch_offsets_[i] = i * scratch_.reals.stride();
  }
  job_.records = context.setup.geometry.records.data();
  job_.period = shape_.periodic_x ? shape_.nx : 0;
  job_.prefetch_stride = sizeof(Stored);
  job_.features = &context.setup.problem.features;
  job_.parameters = &context.parameters;
}

template <class Stored>
void March<Stored>::prepare(const Pass& pass, const TileBox& tile) {
  const Stencil& stencil = context_.stencil;
  pass_ = &pass;
  tile_ = tile;
  for (int k = 0; k < pass.steps; ++k) drives_[k] = rounded_to<Real>(pass.drives[k]);

  const int rim = in_place_ ? pass.steps - 1 : pass.steps;
  rows_ = widened(tile.rows, rim * row_rim_, shape_.rows, shape_.periodic_rows);
  rows_in_grid_.clear();
  for (int row = rows_.begin - 1; row <= rows_.end; ++row) {
    rows_in_grid_.push_back(row >= 0 && row < shape_.rows ? row : wrapped(row, shape_.rows));
  }

  const bool whole_rows = tile.x.size() == shape_.nx;
  const Interval x = widened(tile.x, whole_rows ? 0 : x_rim(rim, context_.kernels.lanes), shape_.nx, shape_.periodic_x);
  // A rim beyond the lower face is put where the rest of the row stays aligned.
  const int origin = x.begin < 0 ? -static_cast<int>(round_up(-x.begin, context_.kernels.lanes)) : x.begin;
  segments_.clear();
  for (int begin = x.begin; begin < x.end; begin += segments_.back().count) {
    const int start = wrapped(begin, shape_.nx);
    segments_.push_back({start, std::min(x.end - begin, shape_.nx - start), begin - origin});
  }
  last_segment_ = {tile.x.begin, tile.x.size(), tile.x.begin - origin};

  lag_ = rows_.size() + row_rim_;
  capacities_ = queue_capacities(rows_.size(), row_rim_, context_.setup.problem.features);
  heads_ = {};
  for (int group = 0; group < 3; ++group) {
    group_starts_[group + 1] = group_starts_[group] + queues_.stride() * capacities_[group] * stencil.group_sizes[group];
  }

  for (int i = 0; i < stencil.directions; ++i) {
    const std::int64_t upstream =
        std::int64_t{stencil.along[i]} * shape_.plane_slots() + std::int64_t{stencil.across[i]} * shape_.pitch;
    const std::int64_t offset = context_.populations.is_in_blocks() ? i * round_up(x.size(), kRowAlignment)
                                                                    : memory_offsets_[0][i] - (in_place_ ? upstream : 0);
    prefetch_offsets_[i] = offset * static_cast<std::int64_t>(sizeof(Stored));
  }
}

template <class Stored>
void March<Stored>::run(const Pass& pass, const TileBox& tile) {
  prepare(pass, tile);
  const Problem& problem = context_.setup.problem;
  const bool periodic_planes = problem.grid.periodic[problem.grid.dimensions - 1];
  const int first_stage = in_place_ ? 1 : 0;

  struct Stage {
    Interval rows, planes;
    int row, plane;
  };
  std::array<Stage, kMaxFusedSteps + 1> stages{};
  for (int s = first_stage; s <= pass.steps; ++s) {
    Stage& stage = stages[s];
    stage.rows = widened(tile.rows, (pass.steps - s) * row_rim_, shape_.rows, shape_.periodic_rows);
    stage.planes = widened(tile.planes, pass.steps - s, shape_.planes, periodic_planes);
    const int behind = (s - first_stage) * lag_;
    stage.row = rows_.begin + wrapped(-behind, rows_.size());
    stage.plane = stages[first_stage].planes.begin - (behind + rows_.size() - 1) / rows_.size();
  }
  const auto next = [&](Stage& stage) {
    if (++stage.row < rows_.end) return;
    stage.row = rows_.begin;
    ++stage.plane;
  };

  while (stages[pass.steps].plane < tile.planes.end) {
    turn_queues();
    Stage coming = stages[first_stage];
    next(coming);
    prefetch_ = nullptr;
    if (context_.beyond_cache && coming.planes.holds(coming.plane)) aim_prefetch(coming.row, coming.plane);
    for (int s = first_stage; s <= pass.steps; ++s) {
      Stage& stage = stages[s];
      if (stage.rows.holds(stage.row) && stage.planes.holds(stage.plane)) {
        s == 0 ? load_row(stage.row, stage.plane) : step_row(s, stage.row, stage.plane);
      }
      next(stage);
    }
  }
}

template <class Stored>
void March<Stored>::turn_queues() {
  for (int group = 0; group < 3; ++group) heads_[group] = heads_[group] + 1 == capacities_[group] ? 0 : heads_[group] + 1;
}

/// The row that `stage` put into a queue `age` turns ago.
template <class Stored>
LBM_INLINE auto March<Stored>::queued(int stage, int group, int age) const -> Real* {
  const int place = heads_[group] - age + (heads_[group] < age ? capacities_[group] : 0);
  return queues_.row(std::int64_t{place} * context_.stencil.group_sizes[group]) + group_starts_[group] +
         (stage - (in_place_ ? 1 : 0)) * group_starts_[3];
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
  Real* const heads[3] = {queued(0, 0, 0), queued(0, 1, 0), queued(0, 2, 0)};
  for (const Segment& segment : segments_) {
    Rows<Real> rows;
    for (int i = 0; i < stencil.directions; ++i) {
      rows[i] = heads[stencil.along[i] + 1] + queue_offsets_[0][i] + segment.place;
    }
    const std::int64_t first = context_.populations.cell_at(pass_->source, segment.x, row_in_grid(row), plane);
    context_.populations.read(first, segment.count, rows.data(), scratch_);
  }
}

template <class Stored>
void March<Stored>::step_row(int stage, int row, int plane) {
  const Features& features = context_.setup.problem.features;
  const int directions = context_.stencil.directions, steps = pass_->steps;
  unsigned mirrors = 0;
  if (features.slip_faces != 0) {
    mirrors = row_rim_ == 1 ? (shape_.faces_at<D3Q19>(0, row, plane) & features.slip_faces) >> 2
                            : shape_.faces_at<D2Q9>(0, row, plane) & features.slip_faces & 12U;
  }
  job_.drive = &drives_[stage - 1];
  job_.position[1] = row_rim_ == 1 ? row : plane;
  job_.position[2] = plane;
  job_.rounds_to_half = Populations<Stored>::kConverts && stage < steps;
  job_.prefetch_count = 0;
  if (prefetch_ != nullptr) {
    // Each stage fetches its share of the next row, so that memory works all the while the core does.
    const int first = directions * (stage - 1) / steps;
    job_.prefetch = prefetch_;
    job_.prefetch_offsets = &prefetch_offsets_[first];
    job_.prefetch_count = directions * stage / steps - first;
  }
  if (stage == steps) return step_segment(stage, last_segment_, row, plane, mirrors);
  for (const Segment& segment : segments_) step_segment(stage, segment, row, plane, mirrors);
}

template <class Stored>
LBM_INLINE void March<Stored>::step_segment(int stage, const Segment& segment, int row, int plane, unsigned mirrors) {
  const Features& features = context_.setup.problem.features;
  const FlatGeometry& geometry = context_.setup.geometry;
  Populations<Stored>& populations = context_.populations;
  const bool from_memory = in_place_ && stage == 1, is_last = stage == pass_->steps;
  const bool wraps = shape_.periodic_x && (from_memory || tile_.x.size() == shape_.nx);
  job_.count = segment.count;
  job_.position[0] = segment.x;
  job_.patches_first = segment.x == 0 && (wraps || (features.slip_faces & 1) != 0);
  job_.patches_last = segment.x + segment.count == shape_.nx && (wraps || (features.slip_faces & 2) != 0);
  if (features.walls) {
    const std::size_t codes = geometry.plane_table[plane - geometry.first_plane];
    job_.codes = &geometry.codes[(codes * shape_.rows + row_in_grid(row)) * shape_.pitch + segment.x];
  }
  from_memory ? read_memory(segment.x, row, plane, mirrors) : read_queues(stage - 1, segment.place, mirrors);

  job_.bypasses_cache = is_last && in_place_ && context_.beyond_cache;
  if (!is_last) {
    for (int group = 0; group < 3; ++group) job_.out[group] = queued(stage, group, 0) + segment.place;
    job_.out_offsets = queue_offsets_[0].data();
    return context_.kernels.step(job_);
  }
  const std::int64_t target = populations.cell_at(pass_->target, segment.x, row, plane);
  std::fill_n(job_.out, 3, in_place_ ? reinterpret_cast<Real*>(populations.data()) + target : scratch_.reals.row(0));
  job_.out_offsets = in_place_ ? memory_offsets_[0].data() : scratch_offsets_.data();
  context_.kernels.step(job_);
  if (!in_place_) populations.write(target, segment.count, scratch_, context_.beyond_cache);
}

template <class Stored>
LBM_INLINE void March<Stored>::read_memory(int x, int row, int plane, unsigned mirrors) {
  const Populations<Stored>& populations = context_.populations;
  const Real* const data = reinterpret_cast<const Real*>(populations.data());
  for (int along = -1; along <= 1; ++along) {
    const Real* const start =
        data + populations.cell_at(pass_->source, x, 0, is_mirrored(along, mirrors >> 2) ? plane : plane - along);
    for (int across = -row_rim_; across <= row_rim_; ++across) {
      const std::int64_t from = row_in_grid(is_mirrored(across, mirrors) ? row : row - across);
      job_.upstream[along + 1][across + 1] = start + from * shape_.pitch;
    }
  }
  std::fill_n(job_.own, 3, job_.upstream[1][1]);
  job_.upstream_offsets = memory_offsets_[mirrors].data();
  job_.own_offsets = memory_offsets_[0].data();
}

template <class Stored>
LBM_INLINE void March<Stored>::read_queues(int stage, int place, unsigned mirrors) {
  for (int along = -1; along <= 1; ++along) {
    const bool turned = is_mirrored(along, mirrors >> 2);
    const int group = (turned ? -along : along) + 1, age = lag_ + (turned ? 0 : along * rows_.size());
    for (int across = -row_rim_; across <= row_rim_; ++across) {
      job_.upstream[along + 1][across + 1] = queued(stage, group, age + (is_mirrored(across, mirrors) ? 0 : across)) + place;
    }
    if (job_.codes != nullptr) job_.own[along + 1] = queued(stage, along + 1, lag_) + place;
  }
  job_.upstream_offsets = queue_offsets_[mirrors].data();
  job_.own_offsets = queue_offsets_[0].data();
}

template class March<Half>;
template class March<float>;
template class March<double>;

}  // namespace lbm::cpu
