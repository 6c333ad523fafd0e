#include "cpu/stages.hpp"

#include <algorithm>

namespace lbm::cpu {
namespace {

template <class Stored>
int widest_row(const PassContext<Stored>& context, int width, int steps) {
  const int nx = context.setup.shape.nx, lanes = context.kernels.lanes;
  return width >= nx ? nx : width + 2 * (x_rim(steps, lanes, context.setup.layout.contiguous) + lanes);
}

}  // namespace

template <class Stored>
Stages<Stored>::Stages(const PassContext<Stored>& context, const Tile& largest, int steps, Rim rim)
    : context_(context),
      shape_(context.setup.shape),
      memory_(context, widest_row(context, largest.width, steps)),
      queues_(context.stencil, context.setup.problem.features, context.kernels.lanes),
      first_stage_(memory_.is_in_place() ? 1 : 0),
      is_flat_(context.stencil.dimensions == 2) {
  // The queues are allocated now, since a thread could not report a lack of memory.
  const int rows = is_flat_ ? 1 : swings(rim) ? rows_in_layer(largest.rows) : largest.rows + 2 * steps;
  start_queues({widest_row(context, largest.width, steps), rows, largest.planes}, steps, rim);
}

template <class Stored>
void Stages<Stored>::start_queues(const Tile& widened_tile, int steps, Rim rim) {
  const auto [width, rows, planes] = widened_tile;
  const int writers = steps - first_stage_;
  if (rim == Rim::handed_in) {
    rows_per_turn_ = (planes + 2) * rows + writers * RowQueues<Real>::lag(context_.stencil, rows);
  } else {
    rows_per_turn_ = ceil_div(kVectorsPerTurn * context_.kernels.lanes, width);
    if (!is_flat_) rows_per_turn_ = ceil_div(rows, ceil_div(rows, rows_per_turn_));
  }
  queues_.start({width, rows, writers, rows_per_turn_, rim == Rim::handed_in});
}

template <class Stored>
void Stages<Stored>::start(const Trip& trip, const TileBox& tile, Rim rim) {
  const int lanes = context_.kernels.lanes, writers = trip.steps() - first_stage_;
  const bool recomputes = rim == Rim::recomputed;
  const auto rows_within = [&](int reach) { return widened(tile.rows, reach, shape_.rows, shape_.periodic_rows); };
  trip_ = trip;
  tile_ = tile;
  if (std::ssize(stages_) <= trip.steps()) stages_.resize(trip.steps() + 1);
  rows_ = rows_within(recomputes ? writers : 1);
  if (swings(rim)) rows_.begin -= kSpareRows;
  cut_into_segments(writers);

  // Segments are stepped one after the other, so the first must not shift into the last of the row before.
  const int width = segments_.back().place + segments_.back().count + (segments_.size() > 1 ? lanes : 0);
  const int lag = RowQueues<Real>::lag(context_.stencil, rows_.size());
  start_queues({width, rows_.size(), tile.planes.size()}, trip.steps(), rim);
  coming_ = memory_.prefetch_for(width);

  for (int s = first_stage_; s <= trip.steps(); ++s) {
    Stage& stage = stages_[s];
    const int reach = recomputes ? trip.steps() - s : 0, behind = (s - first_stage_) * lag;
    stage.rows = rows_within(reach);
    stage.planes = planes_within(reach);
    if (recomputes) {
      stage.line = {rows_.begin + wrapped(-behind, rows_.size()),
                    stages_[first_stage_].planes.begin - ceil_div(behind, rows_.size())};
    } else {
      stage.line = {rows_.begin, tile.planes.begin};
      stage.rows_left = rows_per_turn_ - behind - rows_.size();
    }
    stage.prefetched = {};
    stage.tasks.clear();
    if (s == 0) continue;
    stage.drive = rounded_to<Real>(trip.drives[s - 1]);
    for (const Segment& segment : s == trip.steps() ? std::span<const Segment>(&last_segment_, 1) : segments_) {
      stage.tasks.push_back(task_for(s, segment));
    }
  }
}

template <class Stored>
Interval Stages<Stored>::planes_within(int reach) const {
  const Grid& grid = context_.setup.problem.grid;
  return widened(tile_.planes, reach, shape_.planes, grid.periodic[grid.dimensions - 1]);
}

template <class Stored>
void Stages<Stored>::end_at(int plane) {
  tile_.planes.end = plane;
  for (int s = first_stage_; s <= trip_.steps(); ++s) stages_[s].planes = planes_within(trip_.steps() - s);
}

template <class Stored>
void Stages<Stored>::cut_into_segments(int rim) {
  const int lanes = context_.kernels.lanes;
  const int reach = tile_.x.size() == shape_.nx ? 0 : x_rim(rim, lanes, context_.setup.layout.contiguous);
  Interval x = widened(tile_.x, reach, shape_.nx, shape_.periodic_x);
  // A rim beyond the lower face starts at a whole vector of the grid, and lies so that the rest of the row is aligned.
  if (x.begin < 0) x.begin -= wrapped(x.begin, shape_.nx) % lanes;
  const int origin = x.begin < 0 ? -static_cast<int>(round_up(-x.begin, lanes)) : x.begin;
  segments_.clear();
  for (int begin = x.begin; begin < x.end; begin += segments_.back().count) {
    const int start = wrapped(begin, shape_.nx);
    segments_.push_back({start, std::min(x.end - begin, shape_.nx - start), begin - origin});
  }
  last_segment_ = {tile_.x.begin, tile_.x.size(), tile_.x.begin - origin};
}

template <class Stored>
typename Stages<Stored>::Task Stages<Stored>::task_for(int stage, const Segment& segment) const {
  const Populations<Stored>& populations = context_.populations;
  const Features& features = context_.setup.problem.features;
  const bool is_last = stage == trip_.steps();
  RowJob<Real> job{};
  job.records = context_.setup.geometry.records.data();
  job.features = &features;
  job.parameters = &context_.parameters;
  job.drive = &stages_[stage].drive;
  job.count = segment.count;
  job.position[0] = segment.x;
  job.rounds_to_half = Populations<Stored>::kConverts && !is_last;
  job.bypasses_cache = is_last && memory_.is_in_place() && context_.beyond_cache;
  job.shares_lines = is_last && memory_.is_in_place() && !context_.beyond_cache && context_.setup.threads > 1;

  // The queues hold the rim of a narrow tile side by side with it.
  const bool from_memory = stage == first_stage_;
  job.spacing = from_memory || is_last ? 0 : queues_.spacing();
  const bool wraps = shape_.periodic_x && (from_memory || tile_.x.size() == shape_.nx);
  const auto distance_to = [&](int x) -> std::int64_t {
    if (wraps) x = wrapped(x, shape_.nx);
    return from_memory ? populations.distance_of(x) - populations.distance_of(segment.x) : x - segment.x;
  };
  const auto end_at = [&](int x, int side) -> RunEnd {
    const int outside = x + 2 * side - 1;
    if (shape_.periodic_x || (outside >= 0 && outside < shape_.nx)) return {RunEnd::open, distance_to(outside)};
    if ((features.slip_faces >> side & 1) == 0) return {RunEnd::wall, distance_to(x)};
    return {(features.continued_faces >> side & 1) == 0 ? RunEnd::slip : RunEnd::open, distance_to(x)};
  };
  job.ends[0] = end_at(segment.x, 0);
  job.ends[1] = end_at(segment.x + segment.count - 1, 1);
  return {segment, job};
}

template <class Stored>
int Stages<Stored>::begin_turn() {
  const Stage& first = stages_[first_stage_];
  const int rows = is_flat_ ? rows_per_turn_ : std::min(rows_per_turn_, rows_.end - first.line.row);
  queues_.turn(rows);
  for (int s = first_stage_; s <= trip_.steps(); ++s) stages_[s].rows_left = rows;

  const Line coming = after(first.line, rows);
  coming_.start = nullptr;
  if (context_.beyond_cache && coming.plane < first.planes.end) {
    const int x = std::max(0, tile_.x.begin - last_segment_.place);
    coming_.start = memory_.address_of(trip_.source, coming, x) + rows * coming_.row_stride * coming_.cell_bytes;
  }
  return rows;
}

template <class Stored>
void Stages<Stored>::prefetch_during(int stage, Interval directions) {
  stages_[stage].prefetched = coming_.start == nullptr ? Interval{} : directions;
}

template <class Stored>
void Stages<Stored>::advance(int stage, int rows) {
  Stage& state = stages_[stage];
  while (rows > 0) {
    const Stretch stretch = stretch_of(state);
    int done = std::min(rows, stretch.rows);
    if (stretch.is_needed) done = stage == 0 ? load_row() : step_rows(stage, std::min(done, kMostRowsPerJob));
    state.line = after(state.line, done);
    state.rows_left -= done;
    rows -= done;
  }
}

template <class Stored>
void Stages<Stored>::step_planes(int stage, Interval planes) {
  const Line first{rows_.begin, planes.begin};
  stages_[stage].rows_left -= rows_until(stage, first);
  stages_[stage].line = first;
  advance(stage, planes.size() * rows_.size());
}

/// In 3D, no further than to the next plane's first row.
template <class Stored>
LBM_INLINE Line Stages<Stored>::after(Line line, int rows) const {
  if (is_flat_) return {line.row, line.plane + rows};
  return line.row + rows < rows_.end ? Line{line.row + rows, line.plane} : Line{rows_.begin, line.plane + 1};
}

template <class Stored>
int Stages<Stored>::load_row() {
  int rows = 1;
  for (const Segment& segment : segments_) {
    Groups<Real> out{};
    queues_.aim_output({0, stages_[0].rows_left, segment.place}, out, rows);
    memory_.load(trip_.source, stages_[0].line, segment.x, segment.count, out);
  }
  return rows;
}

/// Steps the stage's next `rows`, or as many of them as one job can, and returns how many.
template <class Stored>
LBM_INLINE int Stages<Stored>::step_rows(int stage, int rows) {
  Stage& state = stages_[stage];
  const Line line = state.line;
  const bool is_first = stage == first_stage_, is_last = stage == trip_.steps();
  const unsigned mirrors = mirrors_at(line);
  if (rows > 1 && mirrors_at(after(line, 1)) != mirrors) rows = 1;
  if (rows > 1 && mirrors_at(after(line, rows - 1)) != mirrors) --rows;
  if (is_first) rows = memory_.rows_in_line(trip_.source, line, rows, 1);
  if (is_last) rows = memory_.rows_in_line(trip_.target, line, rows, 0);
  const RowKind kind = find_codes(line, rows);
  if (kind == RowKind::solid) return rows;

  for (auto& [segment, job] : state.tasks) {
    const typename RowQueues<Real>::Spot spot{stage - first_stage_, state.rows_left, segment.place};
    is_first ? memory_.aim_input(trip_.source, line, mirrors, job) : queues_.aim_input(spot, mirrors, job, rows);
    if (!is_last) queues_.aim_output(spot, job.out, rows);
    job.codes = kind == RowKind::walled ? codes_.data() : nullptr;
    job.rows = rows;
    job.position[1] = is_flat_ ? line.plane : line.row;
    job.position[2] = line.plane;
    job.prefetch.streams = 0;
    const bool is_rim = 2 * segment.count <= tile_.x.size();
    if (state.prefetched.size() > 0 && !is_rim) {
      job.prefetch = coming_;
      job.prefetch.start -= state.rows_left * coming_.row_stride * coming_.cell_bytes;
      job.prefetch.offsets += state.prefetched.begin;
      job.prefetch.streams = state.prefetched.size();
    }
    is_last ? memory_.step_into(trip_.target, line, job) : context_.kernels.step(job);
  }
  return rows;
}

/// The slip faces that a row touches, as in Stencil::mirrored.
template <class Stored>
LBM_INLINE unsigned Stages<Stored>::mirrors_at(Line line) const {
  const unsigned slip_faces = context_.setup.problem.features.slip_faces;
  if (slip_faces == 0) return 0;
  return is_flat_ ? shape_.faces_at<D2Q9>(0, line.row, line.plane) & slip_faces & 12U
                  : (shape_.faces_at<D3Q19>(0, line.row, line.plane) & slip_faces) >> 2;
}

/// Lowers `rows` to those of the first one's kind, which it returns.
template <class Stored>
LBM_INLINE RowKind Stages<Stored>::find_codes(Line line, int& rows) {
  if (!context_.setup.problem.features.walls) return RowKind::clear;
  const RowKind kind = context_.row_kinds.at(memory_.row_in_grid(line.row), line.plane);
  for (int k = 0; k < rows; ++k) {
    const Line next = after(line, k);
    const int row = memory_.row_in_grid(next.row);
    if (context_.row_kinds.at(row, next.plane) != kind) rows = k;
    codes_[k] = context_.setup.geometry.codes_of(shape_, row, next.plane);
  }
  return kind;
}

template class Stages<Half>;
template class Stages<float>;
template class Stages<double>;

}  // namespace lbm::cpu
