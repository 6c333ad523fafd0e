#pragma once

#include "cpu/row_streams.hpp"
#include "lbm/physics/collide.hpp"

// One step of some rows, a vector of cells at a time. Each instruction set has its own version.
namespace lbm::cpu {
namespace {

/// What a loop can do. Its speed goes with the count of its instructions, so each test that it leaves out counts.
enum class Scope {
  plain,   ///< no force, subgrid model or sponge, in plain rows that are not rounded
  clear,   ///< anything but walls
  walled,  ///< anything
};

/// Part of a job.
struct Cells {
  int first_row;
  int end_row;
  int begin;
  int end;
};

/// A copy, which the stores cannot alias, so that the rates are loaded once.
template <class L, class Real>
LBM_INLINE Parameters<Real> rates_of(const RowJob<Real>& job) {
  Parameters<Real> copy;
  copy.rates = job.parameters->rates;
  unroll<L::kSpeeds>(
      [&](auto speed) LBM_LAMBDA { copy.weighted[L::kNumber][speed] = job.parameters->weighted[L::kNumber][speed]; });
  return copy;
}

template <class L, Collision Kind, Scope S, class Real>
LBM_INLINE void collide_vector(const RowJob<Real>& job, const Parameters<Real>& parameters, int x, int row,
                               Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  const V position[3] = {V(job.position[0] + x) + V::counting(), V(job.position[1] + row), V(job.position[2])};
  collide<L, Kind>(f, position, S == Scope::plain ? Features{} : *job.features, parameters, *job.drive);
  if constexpr (V::kSingle && S != Scope::plain) {
    if (job.rounds_to_half) [[unlikely]]
      unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = HalfPack::of(f[i]).widened(); });
  }
}

template <class L, Collision Kind, Scope S, class Real>
[[gnu::noinline]] void step_cells(const RowJob<Real>& job, Streams<L, Real>& streams, Cells cells) {
  using V = Pack<Real>;
  constexpr bool kPlain = S == Scope::plain;
  const Parameters<Real> rates_alone = rates_of<L>(job);
  const std::int64_t last = job.count - V::kLanes, end = cells.end;
  const bool fetches = job.shares_lines || job.prefetch.streams != 0;
  const bool saves_end = Streams<L, Real>::must_save_end(job);
  const Shift<Real, -1> inner_shift(V::kLanes - 1), last_shift((job.count - 1) & (V::kLanes - 1));
  Prefetcher prefetcher(job.prefetch);

  for (int row = cells.first_row; row < cells.end_row; ++row) {
    const std::int64_t in_start = row * job.upstream.row_stride, out_start = row * job.out.row_stride;
    const auto place_of = [&](std::int64_t x, std::int64_t jump)
                              LBM_LAMBDA { return offset_of(job.position[0], x, kPlain ? 0 : jump); };
    if (saves_end && cells.begin == 0) streams.save_end(in_start);
    Neighbour<Real> before = cells.begin == 0 ? streams.outside(in_start)
                                              : streams.within(in_start + place_of(cells.begin - 1, job.upstream.jump));
    Neighbour<Real> after = streams.within(0);
    Shift<Real, -1> down = inner_shift;
    prefetcher.start(job.position[0], row, cells.begin);
    std::int64_t x = cells.begin;
    do {
      const std::int64_t first = opaque(in_start + place_of(x, job.upstream.jump));
      const std::int64_t target = opaque(out_start + place_of(x, job.out.jump));
      if (fetches) job.shares_lines ? opaque(&streams)->claim_ahead(first, target) : prefetcher.fetch(V::kLanes);
      after.place = kPlain ? first + V::kLanes : in_start + place_of(x + V::kLanes, job.upstream.jump);
      if (x >= last) {
        after = saves_end ? streams.saved_end() : streams.outside(in_start);
        after.rows = opaque(after.rows);
        down = last_shift;
      }
      const bool has_codes = S == Scope::walled && job.codes != nullptr;
      const CellCode* const codes = has_codes ? job.codes[row] + job.position[0] + x : nullptr;
      // Nothing reads a solid cell, so it may hold anything.
      if (!has_codes || V::lanes_in(V::load_codes(codes) != kSolid) != 0) {
        V f[L::Q];
        streams.pull(first, before, after, down, f);
        if (has_codes) bounce<L>(job, codes, first, f);
        collide_vector<L, Kind, S>(job, kPlain ? rates_alone : *job.parameters, static_cast<int>(x), row, f);
        streams.put(f, target, job.bypasses_cache);
      }
      before = streams.within(first + V::kLanes - 1);
      x += V::kLanes;
    } while (x < end);
  }
}

/// The same from queue to queue, as most steps of a pass go, and without walls.
template <class L, Collision Kind, Scope S, class Real>
[[gnu::noinline]] void step_queued_cells(const RowJob<Real>& job, Streams<L, Real>& streams, Cells cells) {
  using V = Pack<Real>;
  const Parameters<Real> rates_alone = rates_of<L>(job);
  const std::int64_t last = job.count - V::kLanes, end = cells.end;
  const bool fetches = job.prefetch.streams != 0, saves_end = Streams<L, Real>::must_save_end(job);
  const Shift<Real, 1> up(0);
  const Shift<Real, -1> down(V::kLanes - 1), last_down((job.count - 1) & (V::kLanes - 1));
  Prefetcher prefetcher(job.prefetch);

  for (int row = cells.first_row; row < cells.end_row; ++row) {
    const std::int64_t start = row * job.out.row_stride;
    if (saves_end && cells.begin == 0) streams.save_end(start);
    if (fetches) prefetcher.start(job.position[0], row, cells.begin);
    std::int64_t x = cells.begin;
    do {
      if (fetches) prefetcher.fetch(V::kLanes);
      const QueuedVector<L, Real> vector(job, opaque(start + x));
      V f[L::Q];
      x > 0 ? vector.pull(up, f) : vector.pull(up, streams.outside(start), f);
      x < last ? vector.pull(down, f)
               : vector.pull(last_down, saves_end ? streams.saved_end() : streams.outside(start), f);
      vector.pull(f);
      collide_vector<L, Kind, S>(job, S == Scope::plain ? rates_alone : *job.parameters, static_cast<int>(x), row, f);
      vector.put(f);
      x += V::kLanes;
    } while (x < end);
  }
}

/// Gives each stretch of cells to the loop of the narrowest scope.
template <class L, Collision Kind, class Real>
void step_rows(const RowJob<Real>& job) {
  using V = Pack<Real>;
  Streams<L, Real> streams(job);
  constexpr auto kStepWalled = step_cells<L, Kind, Scope::walled, Real>;
  auto step_clear = kStepWalled;
  // The baseline is seldom used, so it is not worth the time to compile it five times.
  if constexpr (kVectorBytes > 16) {
    const Features& features = *job.features;
    const bool is_plain = !features.forced && !features.smagorinsky && features.sponge_faces == 0 &&
                          !job.rounds_to_half && job.upstream.jump == 0 && job.out.jump == 0;
    if (job.spacing != 0) {
      step_clear =
          is_plain ? step_queued_cells<L, Kind, Scope::plain, Real> : step_queued_cells<L, Kind, Scope::clear, Real>;
    } else {
      step_clear = is_plain ? step_cells<L, Kind, Scope::plain, Real> : step_cells<L, Kind, Scope::clear, Real>;
    }
  }
  if (job.codes == nullptr) return step_clear(job, streams, {0, job.rows, 0, job.count});

  for (int row = 0; row < job.rows; ++row) {
    const CellCode* const codes = job.codes[row] + job.position[0];
    const auto has_walls = [&](int x) LBM_LAMBDA { return V::lanes_in(V::load_codes(codes + x)) != 0; };
    for (int begin = 0, end = 0; begin < job.count; begin = end) {
      const bool is_walled = has_walls(begin);
      for (end += V::kLanes; end < job.count && has_walls(end) == is_walled;) end += V::kLanes;
      (is_walled ? kStepWalled : step_clear)(job, streams, {row, row + 1, begin, end});
    }
  }
}

}  // namespace
}  // namespace lbm::cpu
