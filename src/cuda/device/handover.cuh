#pragma once

#include "cuda/device/fused_cell.cuh"

// How a march's populations pass from one step to the next, through shared memory.
namespace lbm::cuda {

LBM_INLINE constexpr BlockPlan plan() { return {Q, kSteps, LBM_WIDTH, LBM_ROWS, own_planes_for(features(), L::D)}; }

LBM_INLINE constexpr bool is_straight(int i) { return along<L>(i) != 0 && L::speed_squared(i) == 1; }
LBM_INLINE constexpr int planes_held(int i) { return plan().planes_held(along<L>(i), is_straight(i)); }

/// The size of one plane's arrays, summed over the directions below `end` of which `planes` planes are held.
LBM_INLINE constexpr int elements_before(int end, int planes) {
  int elements = 0;
  for (int i = 1; i < end; ++i) elements += planes_held(i) == planes ? plan().cells_before(kRim, is_straight(i)) : 0;
  return elements;
}

/// The directions with two planes come first, in two halves of this size.
constexpr int kHalf = elements_before(Q, 2);
static_assert(2 * kHalf + elements_before(Q, 1) == plan().shared_elements());

/// Where the array of direction i that `step` writes would have the rim's first cell.
LBM_INLINE constexpr int array_start(int step, int i) {
  const int rows_left_out = plan().row_rim() == 0 ? 0 : step + (is_straight(i) ? 1 : 0);
  return (planes_held(i) == 2 ? 0 : 2 * kHalf) + elements_before(i, planes_held(i)) +
         plan().cells_before(step, is_straight(i)) - rows_left_out * plan().outer_width();
}

template <class Test>
LBM_INLINE constexpr Links directions_where(Test test) {
  Links mask = 0;
  for (int i = 1; i < Q; ++i) mask |= test(i) ? 1U << i : 0;
  return mask;
}
LBM_INLINE constexpr bool is_late(int i) { return along<L>(i) == -1; }

constexpr Links kLate = directions_where(is_late);
constexpr Links kEarly = ~kLate;
constexpr Links kStraight = directions_where(is_straight);

/// The populations that step Step leaves for the next.
///
/// While Step works on plane p + 1, the next gathers plane p. What moves against the march is late: it comes from
/// p + 1 and must be written before the barrier. All else is read before the barrier and replaced after it. So one
/// barrier does.
template <int Step>
struct Handover {
  Stored* own;  ///< this thread's cell
  int newer;    ///< 0 or kHalf: the half that plane p + 1 goes to; until then it holds p - 1

  template <int Direction, int Plane, int X = 0, int Row = 0>
  LBM_INLINE Stored& at() const {
    constexpr int kPlace = array_start(Step, Direction) + X + Row * plan().outer_width();
    if constexpr (planes_held(Direction) == 2) return own[kPlace + (Plane == 0 ? kHalf - newer : newer)];
    return own[kPlace];
  }

  template <Links Directions>
  LBM_INLINE void scatter(const Stored (&out)[Q]) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr ((Directions >> kI & 1) && planes_held(kI) > 0) at<kI, 1>() = out[kI];
    });
  }

  /// What moves straight back arrives at the thread that has just computed it.
  template <Links Directions>
  LBM_INLINE void gather(Stored (&in)[Q], const Stored (&out)[Q]) const {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr (Directions >> kI & 1)
        in[kI] = (kLate & kStraight) >> kI & 1 ? out[kI] : read_source(*this, Source<kI, 0>{});
    });
  }
};

}  // namespace lbm::cuda
