// A pass of several steps. A block marches its tile from plane to plane. Step s runs s planes behind step 0 and hands
// its populations on through shared memory, so main memory is read and written once for all the steps.
#include "cuda/device/pass_cell.cuh"

namespace lbm::cuda {

LBM_INLINE constexpr BlockPlan plan() {
  return {Q, LBM_STEPS, LBM_WIDTH, LBM_ROWS, keeps_own_populations(features(), L::D)};
}
constexpr int kSteps = plan().steps;
constexpr int kThreads = plan().threads();
constexpr int kRim = plan().rim();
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
  template <class S>
  LBM_INLINE Stored& at(S /*source*/) const {
    return at<S::kDirection, S::kPlane, S::kX, S::kRow>();
  }

  static LBM_INLINE constexpr bool is_late(int i) { return along<L>(i) == -1; }
  /// It arrives at the thread that has just computed it.
  static LBM_INLINE constexpr bool stays_in_thread(int i) { return is_late(i) && L::speed_squared(i) == 1; }

  template <bool Late>
  LBM_INLINE void scatter(const Stored (&out)[Q]) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr (is_late(kI) == Late && (!stays_in_thread(kI) || kWalls || kSlipFaces != 0)) at<kI, 1>() = out[kI];
    });
  }

  template <bool Late>
  LBM_INLINE void gather(Stored (&in)[Q], const Stored (&out)[Q], const Column& column, CellCode code,
                         unsigned mirrors) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr (is_late(kI) == Late) in[kI] = stays_in_thread(kI) ? out[kI] : at(Source<kI, 0>{});
    });
    if (kSlipFaces != 0 && mirrors != 0) {
      unroll<Q, 1>([&](auto i) {
        constexpr int kI = decltype(i)::value;
        if constexpr (is_late(kI) == Late) if_mirrored<kI>(mirrors, [&](auto source) { in[kI] = at(source); });
      });
    }
    if (kWalls && code != 0) {
      const Links cut = column.cut(code);
      unroll<Q, 1>([&](auto i) {
        constexpr int kI = decltype(i)::value, kOpposite = L::opposite(kI);
        if constexpr (is_late(kI) == Late) {
          if (is_cut(cut, kI)) in[kI] = at<kOpposite, 0>();
        }
      });
    }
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
  if (thread < plan().end_threads()) {
    const int end = thread % (2 * kRim), row = thread / (2 * kRim);
    return {end < kRim ? end - kRim : kWidth + end - kRim, row - kRowRim, row < plan().outer_rows()};
  }
  thread -= plan().end_threads();
  const int ring = thread / kWidth / 2;
  return {thread % kWidth, thread / kWidth % 2 == 0 ? -1 - ring : kRows + ring, ring < kRowRim};
}

/// How far `value` lies outside [begin, end), or far away if also outside an axis of `size` that does not wrap.
LBM_INLINE int distance_outside(int value, int begin, int end, int size, bool periodic) {
  if (!periodic && (value < 0 || value >= size)) return kSteps;
  // Not written with max: the assembler of CUDA 13.0 drops a negation when it merges two of them for Hopper.
  const int stop = min(end, size);
  return value < begin ? begin - value : value >= stop ? value + 1 - stop : 0;
}

class March {
 public:
  LBM_INLINE March(const Arguments& arguments, const Column& column, Stored* own, int distance, int begin, int end)
      : arguments_(arguments), column_(column), own_(own), distance_(distance), begin_(begin), end_(end) {}

  LBM_INLINE void run(bool stores, int padding) {
    const int first = kPeriodicPlanes ? begin_ - kRim : max(begin_ - kRim, 0);
    unroll<kSteps>([&](auto s) { codes_[s] = kSolid; });
    // A load is waited for together with all that were issued near it, so every load is used one plane later.
    CellCode next_code = code(column_.pattern(first)), later_code = code(column_.pattern(first + 1));
    unsigned pattern = column_.pattern(first + 2);
    Stored arriving[Q] = {};  // the next plane, in flight while this one is computed
    column_.pull(arriving, first, next_code, works<0>(first, next_code));

#pragma unroll 1
    for (int plane = first; plane < end_ + kRim; ++plane) {
      newer_ = kHalf - newer_;
      unroll<kRim>([&](auto s) { codes_[kRim - s] = codes_[kRim - s - 1]; });
      codes_[0] = next_code;
      next_code = later_code;

      Real f[Q];
      unroll<Q>([&](auto i) { f[i] = Codec::decode(arriving[i]); });
#ifndef X_LATE
      column_.pull(arriving, plane + 1, next_code, works<0>(plane + 1, next_code));
      later_code = code(pattern);
      pattern = column_.pattern(plane + 3);
#endif
      const bool worked = works<0>(plane, codes_[0]);
      if (worked) column_.first_step(f, plane, codes_[0]);
#ifdef X_LATE
      column_.pull(arriving, plane + 1, next_code, works<0>(plane + 1, next_code));
      later_code = code(pattern);
      pattern = column_.pattern(plane + 3);
#endif
      const bool is_fluid = take_step<1>(f, plane - 1, worked);
      if (kSteps == 2) __syncthreads();  // deeper passes get this ordering from the barrier of another step

      // Solid cells are written only to complete a sector.
      if (plane - kRim >= begin_ && (!kWalls || __any_sync(~0U, is_fluid)) && stores) {
        if ((kWalls || kWrittenWidth != shape().nx) && !is_fluid) unroll<Q>([&](auto i) { f[i] = 0; });
        column_.store(f, plane - kRim, padding);
      }
    }
  }

 private:
  LBM_INLINE CellCode code(unsigned pattern) const { return kWalls && distance_ > kRim ? kSolid : column_.code(pattern); }

  /// Whether Step of this cell is needed: the rim that is still valid shrinks by a cell with each step.
  template <int Step>
  LBM_INLINE bool works(int plane, CellCode code) const {
    constexpr int kReach = kRim - Step;
    const bool in_box = kWalls ? code != kSolid : kPeriodicPlanes || (plane >= 0 && plane < shape().planes);
    return distance_ <= kReach && (Step == 0 ? plane < end_ + kReach : plane >= begin_ - kReach) && in_box;
  }

  /// `f` comes from the step before, on the plane after. Returns whether the last step had a cell to work on.
  template <int Step>
  LBM_INLINE bool take_step(Real (&f)[Q], int plane, bool has_output) {
    const Handover<Step - 1> handover{own_, newer_};
    const CellCode code = kWalls ? codes_[Step] : 0;
    const bool active = works<Step>(plane, code);
    const unsigned mirrors = column_.mirrors(plane);

    // A value that is set on one branch only would hold its register throughout the march.
    Stored out[Q], in[Q] = {};
    unroll<Q>([&](auto i) { out[i] = Codec::encode(f[i]); });
    in[0] = resting_[Step - 1];
    resting_[Step - 1] = out[0];
    if (active) handover.template gather<false>(in, out, column_, code, mirrors);
    if (has_output) handover.template scatter<true>(out);
    __syncthreads();
    if (active) handover.template gather<true>(in, out, column_, code, mirrors);
    unroll<Q>([&](auto i) { f[i] = Codec::decode(in[i]); });
    if (active && Column::has_record(code)) {
      const auto own = [&](auto i) {
        if constexpr (decltype(i)::value == 0) {
          return Codec::decode(in[0]);
        } else {
          return Codec::decode(handover.template at<decltype(i)::value, 0>());
        }
      };
      apply_record<L>(f, *column_.record(code), own, features(), arguments_.drives[Step]);
    }
    if (has_output) handover.template scatter<false>(out);
    if (active) column_.collide_at(f, plane, Step);

    if constexpr (Step == kRim) {
      return active;
    } else {
      return take_step<Step + 1>(f, plane - 1, active);
    }
  }

  const Arguments& arguments_;
  const Column& column_;
  Stored* own_;
  int distance_;  ///< from the tile
  int begin_;
  int end_;
  int newer_ = 0;
  CellCode codes_[kSteps];
  Stored resting_[kRim] = {};
};

/// Copies them to shared memory, where a lid or an inlet does not queue behind the loads of the next plane.
LBM_INLINE const Record* share_common_records(const Arguments& arguments) {
#ifdef X_GLOBALREC
  return static_cast<const Record*>(arguments.arrays.records);
#endif
  if constexpr (features().has_records()) {
    __shared__ Record records[kCommonRecords];
    for (int word = threadIdx.x; word < sizeof records / sizeof(unsigned); word += kThreads) {
      reinterpret_cast<unsigned*>(records)[word] = static_cast<const unsigned*>(arguments.arrays.records)[word];
    }
    __syncthreads();
    return records;
  }
  return nullptr;
}

extern "C" __global__ void __launch_bounds__(kThreads, LBM_BLOCKS) pass(const __grid_constant__ Arguments arguments) {
  extern __shared__ Stored shared[];
  constexpr int kColumns = (shape().nx + plan().width - 1) / plan().width;
  constexpr int kBands = (shape().rows + plan().rows - 1) / plan().rows;
  // Tiles at the faces are the slowest, so the last to start are those in the middle.
  const int band = (blockIdx.x / kColumns + kBands / 2) % kBands;
  const int x0 = blockIdx.x % kColumns * plan().width, row0 = band * plan().rows;
  const int begin = arguments.begin + blockIdx.x / (kColumns * kBands) * arguments.chunk;

  const Seat seat = seat_of(threadIdx.x);
  const int x = x0 + seat.x, row = row0 + seat.row;
  const int distance = !seat.is_taken
                           ? kSteps
                           : max(distance_outside(x, x0, x0 + plan().width, shape().nx, shape().periodic_x),
                                 distance_outside(row, row0, row0 + plan().rows, shape().rows, shape().periodic_rows));
  const int grid_x = shape().periodic_x ? wrapped(x, shape().nx) : x;
  const Column column(arguments, share_common_records(arguments), grid_x, shape().periodic_rows ? wrapped(row, shape().rows) : row);
  const bool stores = threadIdx.x < plan().width * plan().rows && x < kWrittenWidth && row < shape().rows;

  March(arguments, column, shared + (seat.row + kRowRim) * plan().outer_width() + seat.x + kRim, distance, begin,
        min(begin + arguments.chunk, arguments.end))
      .run(stores, kWrittenWidth == shape().nx ? 0 : x - grid_x);
}

}  // namespace lbm::cuda
