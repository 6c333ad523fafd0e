// A pass of several steps. A block marches its tile from plane to plane. Step s runs s planes behind step 0 and hands
// its populations on through shared memory, so main memory is read and written once for all the steps.
#include "cuda/device/fused_cell.cuh"
#include "cuda/device/lots.hpp"

namespace lbm::cuda {

LBM_INLINE constexpr BlockPlan plan() {
  return {Q, kSteps, LBM_WIDTH, LBM_ROWS, keeps_own_populations(features(), L::D)};
}
constexpr int kThreads = plan().threads();
constexpr int kRowRim = plan().row_rim();

// The part of shared memory that holds two planes of a direction, as two halves.
constexpr int kHalf = plan().cells_before(kRim) * plan().double_arrays();

LBM_INLINE constexpr bool is_doubled(int i) { return along<L>(i) == 1 || (along<L>(i) == -1 && plan().keeps_own); }

/// Where the array of direction i that `step` writes would have the rim's first cell.
LBM_INLINE constexpr int array_start(int step, int i) {
  int rank = 0;
  for (int other = 1; other < i; ++other) rank += is_doubled(other) == is_doubled(i) ? 1 : 0;
  const int before = plan().cells_before(step), size = plan().cells_before(step + 1) - before;
  const int start = is_doubled(i) ? before * plan().double_arrays() : 2 * kHalf + before * plan().single_arrays();
  return start + rank * size - (kRowRim == 0 ? 0 : step * plan().outer_width());
}

/// The directions that move against the march (late), or all others.
LBM_INLINE constexpr Links directions(bool late) {
  Links mask = 0;
  for (int i = 1; i < Q; ++i) mask |= (along<L>(i) == -1) == late ? 1U << i : 0;
  return mask;
}

/// It arrives at the thread that has just computed it.
constexpr int kStraightBack = L::direction(0, L::D == 2 ? -1 : 0, L::D == 2 ? 0 : -1);

/// The populations that step Step leaves for the next.
///
/// While Step works on plane p + 1, the next gathers plane p. What moves against the march comes from p + 1 and must
/// be written before the barrier; all else is read before the barrier and replaced after it. So one barrier does.
template <int Step>
struct Handover {
  Stored* own;  ///< this thread's cell
  int newer;    ///< 0 or kHalf: the half that plane p + 1 goes to; until then it holds p - 1

  template <int Direction, int Plane, int X = 0, int Row = 0>
  LBM_INLINE Stored& at() const {
    constexpr int kPlace = array_start(Step, Direction) + X + Row * plan().outer_width();
    if constexpr (is_doubled(Direction)) return own[kPlace + (Plane == 0 ? kHalf - newer : newer)];
    return own[kPlace];
  }

  template <Links Directions>
  LBM_INLINE void scatter(const Stored (&out)[Q]) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr ((Directions >> kI & 1) && (kI != kStraightBack || kWalls || kSlipFaces != 0)) at<kI, 1>() = out[kI];
    });
  }

  template <Links Directions>
  LBM_INLINE void gather(Stored (&in)[Q], const Stored (&out)[Q]) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr (Directions >> kI & 1) in[kI] = kI == kStraightBack ? out[kI] : read_source(*this, Source<kI, 0>{});
    });
  }
};

/// A thread's cell within the tile and its rim.
struct Seat {
  int x;
  int row;
  bool is_taken;
};

LBM_INLINE Seat seat_of(int thread) {
  constexpr int kWidth = plan().width, kRows = plan().rows;
  if (thread < kWidth * kRows) return {thread % kWidth, thread / kWidth, true};
  thread -= kWidth * kRows;
  if (kRowRim == 0) return {thread < kRim ? thread - kRim : kWidth + thread - kRim, 0, true};
  if (thread < plan().end_threads()) {
    const int end = thread % (2 * kRim), row = thread / (2 * kRim);
    return {end < kRim ? end - kRim : kWidth + end - kRim, row - kRowRim, row < plan().outer_rows()};
  }
  thread -= plan().end_threads();
  const int ring = thread / kWidth / 2;
  return {thread % kWidth, thread / kWidth % 2 == 0 ? -1 - ring : kRows + ring, ring < kRowRim};
}

/// A second copy of the loop, without tests for boundaries, gains a tenth where instructions are the limit: in 2D and
/// with FP16. Where memory is, it costs a little.
constexpr bool kHasClearPath = L::D == 2 ? kWalls || kSlipFaces != 0 : sizeof(Stored) == 2;

/// Unlike __syncthreads, this lets warps reach it in different branches.
LBM_INLINE void barrier() {
  if constexpr (kHasClearPath) {
    asm volatile("barrier.sync 0;" ::: "memory");
  } else {
    __syncthreads();
  }
}

/// One thread's march. A warp is Clear for one turn if all its threads take all steps, far from any boundary.
class March {
 public:
  LBM_INLINE March(const Arguments& arguments, const Column& column, Stored* own, int distance, int begin, int end)
      : arguments_(arguments), column_(column), own_(own), distance_(distance), begin_(begin), end_(end) {}

  /// `stores` and `padding` are for Column::store.
  LBM_INLINE void run(bool stores, int padding) {
    const int first = kPeriodicPlanes ? begin_ - kRim : max(begin_ - kRim, 0);
    unroll<kSteps>([&](auto s) { codes_[s] = kSolid; });
    next_code_ = code(column_.pattern(first));
    pattern_ = column_.pattern(first + 1);
    wait_for_earlier_pass();
    fetch<0, Q, false>(first);

#pragma unroll 1
    for (int plane = first; plane < end_ + kRim; ++plane) {
      newer_ = kHalf - newer_;
      unroll<kRim>([&](auto s) { codes_[kRim - s] = codes_[kRim - s - 1]; });
      codes_[0] = next_code_;
      next_code_ = later_code_;
      if (kHasClearPath && __all_sync(~0U, is_clear(plane))) {
        turn<true>(plane, !kShunsBranches || (stores && distance_ == 0), 0);
      } else {
        turn<false>(plane, stores, padding);
      }
    }
  }

 private:
  LBM_INLINE CellCode code(unsigned pattern) const {
    return kWalls && distance_ > kRim ? kSolid : column_.code(pattern);
  }

  LBM_INLINE bool is_clear(int plane) const {
    CellCode any =
        next_code_ | (kShunsBranches ? 0 : distance_) | column_.mirrors(plane + 1) | column_.mirrors(plane - kRim);
    if constexpr (kWalls) unroll<kSteps>([&](auto s) { any |= codes_[s]; });
    if (kShunsBranches && distance_ > kRim) any = 0;
    const bool in_box = kWalls || kPeriodicPlanes || plane + 1 < shape().planes;
    return any == 0 && in_box && plane - kRim >= begin_ && plane + 1 < end_ + kRim;
  }

  /// Whether Step of this cell is needed: the rim that is still valid shrinks by a cell with each step.
  template <int Step, bool Clear>
  LBM_INLINE bool is_needed(int plane, CellCode code) const {
    constexpr int kReach = kRim - Step;
    const bool in_box = kWalls ? code != kSolid : kPeriodicPlanes || (plane >= 0 && plane < shape().planes);
    if constexpr (Clear) return !kShunsBranches || distance_ <= kReach;
    return distance_ <= kReach && (Step == 0 ? plane < end_ + kReach : plane >= begin_ - kReach) && in_box;
  }

  /// Starts to load populations [Begin, End) of the next plane. Waiting for one load waits for all that are under way,
  /// so the cell codes and their place are loaded along with them, one and two planes earlier than needed.
  template <int Begin, int End, bool Clear>
  LBM_INLINE void fetch(int plane) {
    column_.template pull<Begin, End, Clear>(arriving_, plane, next_code_, is_needed<0, Clear>(plane, next_code_));
    if constexpr (Begin == 0) {
      later_code_ = code(pattern_);
      pattern_ = column_.pattern(plane + 2);
    }
  }

  template <bool Clear>
  LBM_INLINE void turn(int plane, bool stores, int padding) {
    Real f[Q];
    unroll<Q>([&](auto i) { f[i] = Codec::decode(arriving_[i]); });
    const bool worked = kShunsBranches || is_needed<0, Clear>(plane, codes_[0]);
    if (worked) column_.first_step(f, plane, Clear ? 0 : codes_[0]);
    const bool is_fluid = take_step<1, Clear>(f, plane - 1, worked);
    if (kSteps == 2) barrier();  // deeper passes get this ordering from the barrier of another step

    // Solid cells are written only to complete a sector.
    if (stores && (Clear || (plane - kRim >= begin_ && (!kWalls || any_in_warp(is_fluid))))) {
      if (!Clear && (kWalls || kWrittenWidth != shape().nx) && !is_fluid) unroll<Q>([&](auto i) { f[i] = 0; });
      column_.store(f, plane - kRim, padding);
    }
  }

  /// `f` comes from the step before, on the plane after. Returns whether the last step had a cell that is needed.
  template <int Step, bool Clear>
  LBM_INLINE bool take_step(Real (&f)[Q], int plane, bool has_output) {
    constexpr Links kEarly = directions(false), kLate = directions(true);
    const Handover<Step - 1> handover{own_, newer_};
    const CellCode code = kWalls && !Clear ? codes_[Step] : 0;
    const unsigned mirrors = Clear ? 0 : column_.mirrors(plane);
    const bool needed = is_needed<Step, Clear>(plane, code), active = kShunsBranches || needed;

    // A value that is set on one branch only would hold its register throughout the march.
    Stored out[Q], in[Q] = {};
    unroll<Q>([&](auto i) { out[i] = Codec::encode(f[i]); });
    in[0] = resting_[Step - 1];
    resting_[Step - 1] = out[0];
    if (active) {
      handover.template gather<kEarly>(in, out);
      reflect<kEarly>(in, handover, column_, code, mirrors);
    }
    if (has_output) handover.template scatter<kLate>(out);
    barrier();
    if (active) {
      handover.template gather<kLate>(in, out);
      reflect<kLate>(in, handover, column_, code, mirrors);
    }
    unroll<Q>([&](auto i) { f[i] = Codec::decode(in[i]); });
    if (active && Column::has_record(code)) correct_links(f, handover, *column_.record(code), arguments_.drives[Step]);
    if (has_output) handover.template scatter<kEarly>(out);

    // Shared memory queues behind loads, so each collision hides a share of them. The stores have that of step 0.
    constexpr int kParts = kRim > 3 ? 3 : kRim;
    if constexpr (Step <= kParts) fetch<Q*(Step - 1) / kParts, Q * Step / kParts, Clear>(plane + Step + 1);
    if (active) column_.collide_at(f, plane, Step);

    if constexpr (Step == kRim) {
      return needed;
    } else {
      return take_step<Step + 1, Clear>(f, plane - 1, active);
    }
  }

  const Arguments& arguments_;
  const Column& column_;
  Stored* own_;
  int distance_;  ///< from the tile
  int begin_;
  int end_;
  int newer_ = 0;
  CellCode codes_[kSteps];  ///< of each step's cell
  CellCode next_code_;
  CellCode later_code_;
  unsigned pattern_;  ///< of the plane after that
  Stored arriving_[Q] = {};
  Stored resting_[kRim] = {};
};

/// How many of the `count` planes from `first` on, going by `step`, have no fluid in this block's tile; rounded down.
LBM_INLINE int solid_planes(const Column& column, bool in_tile, int first, int step, int count) {
  constexpr int kBatch = 8;  // loads that are under way together
  int solid = 0;
  for (; solid < count; solid += kBatch) {
    bool has_fluid = false;
    if (in_tile) {
      unroll<kBatch>([&](auto k) {
        has_fluid |= column.code(column.pattern(first + step * min(solid + k, count - 1))) != kSolid;
      });
    }
    if (__syncthreads_or(has_fluid)) break;
  }
  return min(solid, count);
}

/// A value that all threads agree on. The compiler then keeps it in one register per warp, not one per thread.
LBM_INLINE int uniform(int value) {
#if __CUDA_ARCH__ >= 800
  value = __reduce_max_sync(~0U, value);
#endif
  return value;
}

extern "C" __global__ void __launch_bounds__(kThreads, LBM_BLOCKS) pass(const __grid_constant__ Arguments arguments) {
  extern __shared__ Stored shared[];
  const Lots lots{ceil_div(shape().nx, plan().width),
                  ceil_div(shape().rows, plan().rows),
                  !shape().periodic_x,
                  arguments.begin,
                  arguments.end,
                  arguments.chunk,
                  arguments.uncut};
  const Lot lot = lots[blockIdx.x];
  const int x0 = uniform(lot.column) * plan().width, row0 = uniform(lot.band) * plan().rows;
  int begin = uniform(lot.begin), end = uniform(lot.end);

  const Seat seat = seat_of(threadIdx.x);
  const int x = x0 + seat.x, row = row0 + seat.row;
  const int distance = !seat.is_taken
                           ? kSteps
                           : max(distance_outside(x, x0, x0 + plan().width, shape().nx, shape().periodic_x),
                                 distance_outside(row, row0, row0 + plan().rows, shape().rows, shape().periodic_rows));
  const int grid_x = shape().periodic_x ? wrapped(x, shape().nx) : x;
  const Column column(arguments, share_common_records(arguments), grid_x,
                      shape().periodic_rows ? wrapped(row, shape().rows) : row);
  const bool stores = threadIdx.x < plan().width * plan().rows && x < kWrittenWidth && row < shape().rows;
  if constexpr (LBM_HAS_SOLID_TILES) {
    begin += solid_planes(column, distance == 0, begin, 1, end - begin);
    end -= solid_planes(column, distance == 0, end - 1, -1, end - begin);
    if (begin == end) return wait_for_earlier_pass();
  }

  March(arguments, column, shared + plan().first_cell() + seat.row * plan().outer_width() + seat.x, distance, begin,
        end)
      .run(stores, kWrittenWidth == shape().nx ? 0 : x - grid_x);
}

}  // namespace lbm::cuda
