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

/// Calls visit(Index<i>) for all directions. The rest population goes last, since it is the last to be known.
template <class L, class Visit>
LBM_INLINE void in_storing_order(Visit&& visit) {
  unroll<L::Q, 1>(visit);
  visit(Index<0>{});
}

/// Hides a value's origin. The compiler would otherwise keep a moving pointer for each direction, and spill them all.
template <class T>
LBM_INLINE T opaque(T value) {
  asm("" : "+r"(value));
  return value;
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
  static LBM_INLINE bool must_save_end(const RowJob<Real>& job) {
    return job.count > 2 * V::kLanes && job.ends[1].place < job.count - V::kLanes;
  }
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

  LBM_INLINE void put(const V (&f)[L::Q], std::int64_t target, bool bypasses_cache) const {
    if (bypasses_cache) {
      in_storing_order<L>([&](auto i) LBM_LAMBDA { f[i].stream(out_[i] + target); });
    } else {
      in_storing_order<L>([&](auto i) LBM_LAMBDA { f[i].store(out_[i] + target); });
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

/// A vector of cells in a job with a `spacing`. Three indices and a pointer per group reach all its populations.
template <class L, class Real>
class QueuedVector {
  using V = Pack<Real>;

 public:
  LBM_INLINE QueuedVector(const RowJob<Real>& job, std::int64_t first)
      : job_(job), places_{opaque(first - job.spacing), first, opaque(first + job.spacing)} {}

  /// The directions with c_x = 0.
  LBM_INLINE void pull(V (&f)[L::Q]) const {
    for_directions<L, 0>([&](auto i) LBM_LAMBDA { f[i] = V::load_to_register(cells(job_.upstream, i)); });
  }
  /// Those with c_x = Cx, within a run.
  template <int Cx>
  LBM_INLINE void pull(const Shift<Real, Cx>& shift, V (&f)[L::Q]) const {
    for_directions<L, Cx>([&](auto i) LBM_LAMBDA { f[i] = shift.load(cells(job_.upstream, i)); });
  }
  /// The same at the end where they enter.
  template <int Cx>
  LBM_INLINE void pull(const Shift<Real, Cx>& shift, Neighbour<Real> next, V (&f)[L::Q]) const {
    for_directions<L, Cx>([&](auto i)
                              LBM_LAMBDA { f[i] = shift.load(cells(job_.upstream, i), next.rows[i][next.place]); });
  }

  LBM_INLINE void put(const V (&f)[L::Q]) const {
    in_storing_order<L>([&](auto i) LBM_LAMBDA { f[i].store(cells(job_.out, i)); });
  }

 private:
  template <class T, int I>
  LBM_INLINE T* cells(const Groups<T>& groups, Index<I> /*direction*/) const {
    return group_start<L, I>(groups) + places_[L::c(I, 0) + 1];
  }

  const RowJob<Real>& job_;
  std::int64_t places_[3];  ///< by c_x + 1
};

/// Fetches a job's share of main memory, a vector's worth at a time.
class Prefetcher {
 public:
  LBM_INLINE explicit Prefetcher(const Prefetch& lines) : lines_(lines) {}

  /// At the cell `x` of a run that starts at the grid's cell `first_x`.
  LBM_INLINE void start(int first_x, int row, int x) {
    done_ = first_x + x;
    at_ = (row * lines_.row_stride + offset_of(first_x, x, lines_.jump)) * lines_.cell_bytes;
  }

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
  unsigned done_ = 0;
  std::int64_t at_ = 0;  ///< in bytes
};

}  // namespace
}  // namespace lbm::cpu
