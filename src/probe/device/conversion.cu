// Built once per shape, with CELLS per block, THREADS and the WIDTH of a store defined.

#include "probe/device/conversion.hpp"

using lbm::bench::Quad;
using namespace lbm::probe;

// A block's cells are one unbroken run of the source, so it is read 16 bytes a thread, all loads in flight at once.
// Shared memory is then read at a stride of 19 words, which is odd and so spreads over the banks.
extern "C" __global__ void __launch_bounds__(THREADS) aos_to_soa(Conversion conversion) {
  constexpr int kQuads = CELLS * Conversion::kDirections / 4;
  constexpr int kEach = (kQuads + THREADS - 1) / THREADS;
  __shared__ Quad staged[kQuads];
  const Quad* const source =
      reinterpret_cast<const Quad*>(conversion.aos) + static_cast<long long>(blockIdx.x) * kQuads;
  const int thread = threadIdx.x;

  Quad values[kEach];
  lbm::unroll<kEach>([&](int k) {
    if (thread + k * THREADS < kQuads) values[k] = source[thread + k * THREADS];
  });
  lbm::unroll<kEach>([&](int k) {
    if (thread + k * THREADS < kQuads) staged[thread + k * THREADS] = values[k];
  });
  __syncthreads();
  write_as_soa<CELLS, THREADS, WIDTH>(conversion, blockIdx.x, thread, reinterpret_cast<const unsigned*>(staged));
}
