// A pass of several steps. A block marches its tile from plane to plane. Step s runs s planes behind step 0 and hands
// its populations on through shared memory, so main memory is read and written once for all the steps.
#include "cuda/device/handover.cuh"
#include "cuda/device/lots.hpp"

namespace lbm::cuda {

constexpr int kThreads = plan().threads();
constexpr int kRowRim = plan().row_rim();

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

constexpr bool kHasBoundaries = plan().own_planes != kNoBoundaries;

/// In 2D a step is so short, and the rim so thin, that every thread takes all steps, needed or not.
constexpr bool kSkipsSteps = L::D == 3;

/// Tests for solid cells pay only where there are many.
constexpr bool kIsMuchSolid = LBM_HAS_SOLID_TILES;

/// A second copy of the loop, without tests for boundaries, gains up to a tenth. It loses where few warps would take
/// it, and in the short marches that take two steps.
constexpr bool kHasClearPath = kHasBoundaries && !kIsMuchSolid && kSteps > 2;

/// These kernels would spill if they kept all that they can reuse.
constexpr bool kSavesRegisters =
    kSkipsSteps && (sizeof(Int) == 8 || kIsMuchSolid || plan().own_planes == kOnePlaneLater);

/// Whether loads start before a step's barrier. That gains up to a tenth, but loses as much between plain walls.
LBM_INLINE constexpr bool fetches_early(bool clear) {
  return !kHasBoundaries || (clear && (plan().own_planes == kOnePlaneLater || sizeof(Stored) == 2));
}

/// Unlike __syncthreads, this lets warps reach it in different branches.
LBM_INLINE void barrier() { asm volatile("barrier.sync 0;" ::: "memory"); }

/// What a thread knows of its place in the block.
struct Post {
  Stored* tile;    ///< the tile's first cell in shared memory
  int place;       ///< its own, from there
  int distance;    ///< from the tile
  int warp_steps;  ///< how many of the steps any cell of its warp needs
  bool stores;
  int padding;  ///< as in Column::store
};

/// One thread's march. A warp is Clear for one turn if all its cells are far from any boundary.
class March {
 public:
  LBM_INLINE March(const Arguments& arguments, const Column& column, const Post& post, int begin, int end)
      : arguments_(arguments), column_(column), post_(post), begin_(begin), end_(end) {}

  LBM_INLINE void run() {
    const int first = kPeriodicPlanes ? begin_ - kRim : max(begin_ - kRim, 0);
    clear_from_ = kSkipsSteps ? begin_ + kRim : first;  // a clear turn leaves out no step of the run-in
    set_next_code(code(column_.pattern(first)), first);
    pattern_ = column_.pattern(first + 1);
    wait_for_earlier_pass();
    fetch<0, Q, false>(first);

#pragma unroll 1
    for (int plane = first; plane < end_ + kRim; ++plane) {
      newer_ = kHalf - newer_;
      const CellCode arrived_code = next_code_;
      set_next_code(later_code_, plane + 1);
      if (kHasClearPath && __all_sync(~0U, is_clear(plane))) {
        turn<true>(plane);
      } else {
        unroll<kRim>([&](auto s) { codes_[kRim - s] = codes_[kRim - s - 1]; });
        codes_[0] = arrived_code;
        turn<false>(plane);
      }
    }
  }

 private:
  LBM_INLINE bool has_cell() const { return post_.distance <= kRim; }
  LBM_INLINE CellCode code(unsigned pattern) const { return kWalls && !has_cell() ? kSolid : column_.code(pattern); }

  LBM_INLINE void set_next_code(CellCode code, int plane) {
    next_code_ = code;
    if (code != 0 && has_cell()) clear_from_ = max(clear_from_, plane + kSteps);
  }

  LBM_INLINE bool is_clear(int plane) const {
    const unsigned mirrors =
        column_.mirrors(min(plane + 1, shape().planes - 1)) | column_.mirrors(max(plane - kRim, 0));
    return plane >= clear_from_ && plane + 1 < end_ + kRim && (mirrors == 0 || !has_cell());
  }

  /// Starts to load populations [Begin, End) of the next plane. Waiting for one load waits for all that are under way,
  /// so the cell codes and their place are loaded along with them, one and two planes earlier than needed.
  template <int Begin, int End, bool Clear>
  LBM_INLINE void fetch(int plane) {
    const bool in_box = kWalls ? next_code_ != kSolid : kPeriodicPlanes || plane < shape().planes;
    column_.template pull<Begin, End, Clear>(arriving_, plane, next_code_,
                                             has_cell() && (Clear || (plane < end_ + kRim && in_box)));
    if constexpr (Begin == 0) {
      later_code_ = code(pattern_);
      pattern_ = column_.pattern(plane + 2);
    }
  }

  /// Shared memory queues behind loads, so each collision hides a share of them. The stores have that of step 0.
  static LBM_INLINE constexpr int fetched_before(int step) {
    constexpr int kParts = kRim > 3 ? 3 : kRim;
    return step > kParts ? Q : Q * (step - 1) / kParts;
  }

  /// While Step is on `plane`.
  template <int Step, bool Clear, int End = fetched_before(Step + 1)>
  LBM_INLINE void fetch_share(int plane) {
    if constexpr (fetched_before(Step) < Q) fetch<fetched_before(Step), End, Clear>(plane + Step + 1);
  }

  template <bool Clear>
  LBM_INLINE void turn(int plane) {
    Real f[Q];
    unroll<Q>([&](auto i) { f[i] = Codec::decode(arriving_[i]); });
    if (!kSkipsSteps || !kWalls || Clear || codes_[0] != kSolid) column_.first_step(f, plane, Clear ? 0 : codes_[0]);
    take_step<1, Clear>(f, plane - 1);
  }

  /// The rim that is still valid shrinks by a cell with each step.
  LBM_INLINE bool is_in_reach(int step) const { return !kSkipsSteps || post_.distance <= kRim - step; }

  /// As a thread sees it in `step`. One that is out of reach goes through the motions with the tile's first cell.
  template <int Step>
  LBM_INLINE Handover<Step> handover_in(int step) const {
    int place = post_.place;
    if constexpr (kSavesRegisters) asm volatile("" : "+r"(place));  // hides that each turn computes the same
    return {post_.tile + (is_in_reach(step) ? place : 0), newer_};
  }

  template <int Step, Links Directions, bool Clear>
  LBM_INLINE void hand_on(const Stored (&out)[Q]) const {
    if (kIsMuchSolid && !Clear && codes_[Step] == kSolid) return;
    if (is_in_reach(Step)) handover_in<Step>(Step).template scatter<Directions & ~kStraight>(out);
    if (is_in_reach(Step + 1)) handover_in<Step>(Step + 1).template scatter<Directions & kStraight>(out);
  }

  /// Whether no cell of the warp needs Step, which is on `plane`, or any that follows.
  template <int Step, bool Clear>
  LBM_INLINE bool is_done(int plane) const {
    if (Step >= post_.warp_steps || (!Clear && plane < begin_ - (kRim - Step))) return true;
    bool has_fluid = false;
    unroll<kSteps, Step>([&](auto later) { has_fluid |= codes_[later] != kSolid; });
    return kIsMuchSolid && !Clear && !any_in_warp(has_fluid);
  }

  /// `f` comes from the step before, on the plane after. A warp that is done leaves as a whole and for good, since a
  /// value that is set on one branch only would hold its register throughout the march.
  template <int Step, bool Clear>
  LBM_INLINE void take_step(Real (&f)[Q], int plane) {
    Stored out[Q], in[Q];
    unroll<Q>([&](auto i) { out[i] = Codec::encode(f[i]); });
    in[0] = resting_[Step - 1];
    resting_[Step - 1] = out[0];
    if (kSkipsSteps && is_done<Step, Clear>(plane)) {
      hand_on<Step - 1, kLate, Clear>(out);
      // So many loads would hold up the others' barrier, unless it is the last.
      if (kSteps == 2) fetch_share<Step, Clear, Q>(plane);
      barrier();
      hand_on<Step - 1, kEarly, Clear>(out);
      if (kSteps > 2) fetch_share<Step, Clear, Q>(plane);
      unroll<kSteps == 2 ? 1 : kRim - Step>([&](auto /*later_step*/) { barrier(); });
      return;
    }

    const Handover<Step - 1> source = handover_in<Step - 1>(Step);
    const CellCode code = kWalls && !Clear ? codes_[Step] : 0;
    const unsigned mirrors = Clear ? 0 : column_.mirrors(plane);
    if (fetches_early(Clear)) fetch_share<Step, Clear>(plane);
    source.template gather<kEarly>(in, out);
    reflect<kEarly>(in, source, column_, code, mirrors);
    hand_on<Step - 1, kLate, Clear>(out);
    barrier();
    source.template gather<kLate>(in, out);
    reflect<kLate>(in, source, column_, code, mirrors);
    unroll<Q>([&](auto i) { f[i] = Codec::decode(in[i]); });
    if (Column::has_record(code) && is_in_reach(Step))
      correct_links(f, source, *column_.record(code), arguments_.drives[Step]);
    hand_on<Step - 1, kEarly, Clear>(out);
    if (!fetches_early(Clear)) fetch_share<Step, Clear>(plane);
    if (!kSkipsSteps || code != kSolid) column_.collide_at(f, plane, Step);

    if constexpr (Step < kRim) {
      take_step<Step + 1, Clear>(f, plane - 1);
    } else {
      if (kSteps == 2) barrier();  // deeper passes get this ordering from the barrier of another step
      store<Clear>(f, plane, post_.distance == 0 && code != kSolid);
    }
  }

  /// A warp with any fluid writes zeros to its solid cells and padding, so that it fills whole sectors.
  template <bool Clear>
  LBM_INLINE void store(Real (&f)[Q], int plane, bool is_fluid) const {
    if (!post_.stores || (!kSkipsSteps && plane < begin_)) return;
    if (!Clear && kWalls && !any_in_warp(is_fluid)) return;
    if (((!Clear && kWalls) || kWrittenWidth != shape().nx) && !is_fluid) unroll<Q>([&](auto i) { f[i] = 0; });
    column_.store(f, plane, post_.padding);
  }

  const Arguments& arguments_;
  const Column& column_;
  const Post post_;
  int begin_;
  int end_;
  int clear_from_;  ///< the first turn that no code seen so far is part of
  int newer_ = 0;
  CellCode codes_[kSteps] = {};  ///< of each step's cell; a clear turn leaves them, since they would all be 0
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
  if constexpr (kIsMuchSolid) {
    begin += solid_planes(column, distance == 0, begin, 1, end - begin);
    end -= solid_planes(column, distance == 0, end - 1, -1, end - begin);
    if (begin == end) return wait_for_earlier_pass();
  }

  int warp_steps = 1;
  unroll<kSteps, 1>([&](auto step) { warp_steps += __any_sync(~0U, distance <= kRim - step) ? 1 : 0; });
  const Post post{shared + plan().first_cell(),
                  seat.row * plan().outer_width() + seat.x,
                  distance,
                  uniform(warp_steps),
                  stores,
                  kWrittenWidth == shape().nx ? 0 : x - grid_x};
  March(arguments, column, post, begin, end).run();
}

}  // namespace lbm::cuda
