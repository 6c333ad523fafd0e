// Launched as one square block.

#include "probe/device/jacobi.hpp"

using namespace lbm::probe;

template <class Order>
LBM_INLINE void relax(const Plate& plate) {
  const Worker worker{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), static_cast<int>(blockDim.x)};
  relax_plate<Order>(plate, worker, [] { __syncthreads(); });
}

extern "C" __global__ void __launch_bounds__(1024) by_rows(Plate plate) { relax<ByRows>(plate); }
extern "C" __global__ void __launch_bounds__(1024) by_columns(Plate plate) { relax<ByColumns>(plate); }
