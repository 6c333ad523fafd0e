// A pass of one step: one thread per cell, in blocks of any shape with whole warps.
#include "cuda/device/pass_cell.cuh"

namespace lbm::cuda {

extern "C" __global__ void __launch_bounds__(kSingleStepThreads) pass(const __grid_constant__ Arguments arguments) {
  // A one-dimensional grid of blocks, since the other dimensions end at 65535.
  const unsigned columns = (kWrittenWidth + blockDim.x - 1) >> (31 - __clz(blockDim.x));
  const unsigned line = (blockIdx.x / columns) * blockDim.y + threadIdx.y;
  const int x = (blockIdx.x % columns) * blockDim.x + threadIdx.x;
  const int row = line % shape().rows, plane = arguments.begin + line / shape().rows;
  const bool stores = x < kWrittenWidth && plane < arguments.end;

  const Column column(arguments, static_cast<const Record*>(arguments.arrays.records), x, row);
  const CellCode code = x < shape().nx && stores ? column.code(column.pattern(plane)) : kSolid;
  const bool is_fluid = code != kSolid;
  wait_for_earlier_pass();
  if (kWalls && !any_in_warp(is_fluid)) return;

  Stored arrived[Q];
  column.pull(arrived, plane, code, is_fluid);
  Real f[Q] = {};
  if (is_fluid) {
    unroll<Q>([&](auto i) { f[i] = Codec::decode(arrived[i]); });
    column.first_step(f, plane, code);
  }
  if (stores) column.store(f, plane, 0);
}

}  // namespace lbm::cuda
