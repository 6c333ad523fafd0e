// A pass of several steps over a small 2D grid, where a march would mostly be running in and out. A block holds a whole
// patch and its rim, a thread for each cell, and takes the steps one after the other.
#include "cuda/device/fused_cell.cuh"

namespace lbm::cuda {

LBM_INLINE constexpr PatchPlan plan() { return {kSteps, LBM_WIDTH, LBM_ROWS}; }
constexpr int kHalf = plan().shared_elements() / 2;

/// The populations after one step. Steps alternate between two halves of shared memory, so one barrier does.
struct Patch {
  Stored* own;

  template <int Direction, int Plane, int X = 0, int Row = 0>
  LBM_INLINE Stored& at() const {
    return own[(Direction - 1) * plan().cells() + Plane * plan().outer_width() + X];
  }
};

extern "C" __global__ void __launch_bounds__(plan().threads(), LBM_BLOCKS)
    pass(const __grid_constant__ Arguments arguments) {
  extern __shared__ Stored shared[];
  constexpr int kColumns = (shape().nx + plan().width - 1) / plan().width;
  const int x0 = blockIdx.x % kColumns * plan().width, begin = arguments.begin + blockIdx.x / kColumns * plan().planes;
  const int end = min(begin + plan().planes, arguments.end);
  const int x = x0 + threadIdx.x % plan().outer_width() - kRim,
            plane = begin + threadIdx.x / plan().outer_width() - kRim;
  const int distance = max(distance_outside(x, x0, x0 + plan().width, shape().nx, shape().periodic_x),
                           distance_outside(plane, begin, end, shape().planes, kPeriodicPlanes));
  const Column column(arguments, share_common_records(arguments), shape().periodic_x ? wrapped(x, shape().nx) : x, 0);
  const CellCode code = distance > kRim ? kSolid : column.code(column.pattern(plane));
  const int steps = code == kSolid ? 0 : kSteps - distance;  // for which this cell is needed
  const unsigned mirrors = column.mirrors(plane);

  wait_for_earlier_pass();
  Stored in[Q];
  Real f[Q];
  column.pull(in, plane, code, steps > 0);
  unroll<Q>([&](auto i) { f[i] = Codec::decode(in[i]); });
  if (steps > 0) column.first_step(f, plane, code);

#pragma unroll 1
  for (int step = 1; step < kSteps; ++step) {
    const Patch patch{shared + step % 2 * kHalf + threadIdx.x};
    if (step <= steps) unroll<Q, 1>([&](auto i) { patch.at<decltype(i)::value, 0>() = Codec::encode(f[i]); });
    __syncthreads();
    if (step >= steps) continue;
    in[0] = Codec::encode(f[0]);
    unroll<Q, 1>([&](auto i) { in[i] = read_source(patch, Source<decltype(i)::value, 0>{}); });
    reflect<~0U>(in, patch, column, kWalls ? code : 0, mirrors);
    unroll<Q>([&](auto i) { f[i] = Codec::decode(in[i]); });
    if (Column::has_record(code)) correct_links(f, patch, *column.record(code), arguments.drives[step]);
    column.collide_at(f, plane, step);
  }
  if (steps == kSteps) column.store(f, plane, 0);
}

}  // namespace lbm::cuda
