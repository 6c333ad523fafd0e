#pragma once

#include "cpu/row_walls.hpp"
#include "lbm/physics/layout.hpp"

// How a row job's populations are loaded and stored. Each instruction set has its own version.
namespace lbm::cpu {
namespace {

/// Calls visit(Index<i>) for the directions with c_x = Cx.
template <class L, int Cx, class Visit>
LBM_INLINE void for_directions(Visit&& visit) {
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    if constexpr (L::c(decltype(i)::value, 0) == Cx) visit(i);
  });
}

/// Of the cell `x` within a run that starts at the grid's cell `first_x`.
LBM_INLINE std::int64_t offset_of(unsigned first_x, std::int64_t x, std::int64_t jump) {
  return x + (first_x % kRowAlignment + static_cast<unsigned>(x)) / kRowAlignment * jump;
}

/// Where each direction has the cell next to a vector.
template <class Real>
struct Neighbour {
  const Real* const* rows;
  std::int64_t place;
};

/// Each direction's cells in a job's first row. The tables stay in memory, since registers are too few.
template <class L, class Real>
class Streams {
  using V = Pack<Real>;

 public:
  LBM_INLINE explicit Streams(const RowJob<Real>& job) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA {
      upstream_[i] = start_of<L, decltype(i)::value>(job.upstream);
      out_[i] = start_of<L, decltype(i)::value>(job.out);
    });
    aim_end<1>(job, job.ends[0]);
    aim_end<-1>(job, job.ends[1]);
    for_directions<L, -1>([&](auto i) LBM_LAMBDA { to_saved_[i] = saved_ + i; });
  }

  /// In the row that starts at `start`.
  LBM_INLINE Neighbour<Real> outside(std::int64_t start) const { return {entering_, start}; }
  LBM_INLINE Neighbour<Real> within(std::int64_t place) const { return {upstream_, place}; }

  /// The third vector of a periodic row, and any later, would find the first overwritten.
  LBM_INLINE void save_end(std::int64_t start) {
    for_directions<L, -1>([&](auto i) LBM_LAMBDA { saved_[i] = entering_[i][start]; });
  }
  LBM_INLINE Neighbour<Real> saved_end() const { return {to_saved_, 0}; }

  LBM_INLINE void pull(std::int64_t first, Neighbour<Real> before, Neighbour<Real> after, const Shift<Real, -1>& down,
                       V (&f)[L::Q]) const {
    const Shift<Real, 1> up(0);
    unroll<L::Q>([&](auto i) LBM_LAMBDA {
      constexpr int kCx = L::c(decltype(i)::value, 0);
      f[i] = kCx == 0  ? V::load(upstream_[i] + first)
             : kCx > 0 ? up.load(upstream_[i] + first, before.rows[i][before.place])
                       : down.load(upstream_[i] + first, after.rows[i][after.place]);
    });
  }

  /// The rest population goes last, since it is the last to be known.
  LBM_INLINE void put(const V (&f)[L::Q], std::int64_t target, bool bypasses_cache) const {
    if (bypasses_cache) {
      unroll<L::Q + 1, 1>([&](auto k) LBM_LAMBDA { f[k % L::Q].stream(out_[k % L::Q] + target); });
    } else {
      unroll<L::Q + 1, 1>([&](auto k) LBM_LAMBDA { f[k % L::Q].store(out_[k % L::Q] + target); });
    }
  }

  LBM_INLINE void claim_ahead(std::int64_t first, std::int64_t target) const {
    constexpr int kAhead = 192 / sizeof(Real);
    unroll<L::Q>([&](auto i) LBM_LAMBDA {
      __builtin_prefetch(out_[i] + target + kAhead, 1);
      // The hardware follows 9 streams by itself, but not 19.
      if constexpr (L::D == 3) __builtin_prefetch(upstream_[i] + first + kAhead);
    });
  }

 private:
  template <int Cx>
  LBM_INLINE void aim_end(const RowJob<Real>& job, RunEnd end) {
    for_directions<L, Cx>([&](auto i) LBM_LAMBDA {
      constexpr int kI = decltype(i)::value, kMirrored = upstream_of<L>(kI, 1).direction;
      entering_[i] = end.place + (end.kind == RunEnd::wall   ? start_of<L, L::opposite(kI)>(job.own)
                                  : end.kind == RunEnd::slip ? upstream_[kMirrored]
                                                             : upstream_[kI]);
    });
  }

  const Real* upstream_[L::Q];
  Real* out_[L::Q];
  const Real* entering_[L::Q];  ///< what moves into the run at either end
  Real saved_[L::Q];
  const Real* to_saved_[L::Q];
};

/// Fetches a job's share of main memory, a vector's worth at a time.
class Prefetcher {
 public:
  /// From the cell `x` of a run that starts at the grid's cell `first_x`.
  LBM_INLINE Prefetcher(const Prefetch& lines, int first_x, int row, int x)
      : lines_(lines),
        done_(first_x + x),
        at_((row * lines.row_stride + offset_of(first_x, x, lines.jump)) * lines.cell_bytes) {}

  LBM_INLINE void fetch(int cells) {
    constexpr int kLine = 64;
    const int bytes = cells * lines_.cell_bytes;
    if ((at_ & (kLine - 1)) < bytes) {
      const char* const start = lines_.start + at_;
      int k = lines_.streams;
      do __builtin_prefetch(start + lines_.offsets[k - 1], 0, 2);
      while (--k > 0);
    }
    at_ += bytes;
    if (lines_.jump != 0 && (done_ += cells) % kRowAlignment == 0) at_ += lines_.jump * lines_.cell_bytes;
  }

 private:
  const Prefetch& lines_;
  unsigned done_;
  std::int64_t at_;  ///< in bytes
};

}  // namespace
}  // namespace lbm::cpu
