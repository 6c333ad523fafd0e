#include "probe/device/fields.hpp"

using namespace lbm;
using namespace lbm::probe;

template <class Layout, Walk Along>
LBM_INLINE void update(const FieldGrid& grid) {
  const long long inner = blockIdx.x * blockDim.x + threadIdx.x;
  const long long outer = blockIdx.y * blockDim.y + threadIdx.y;
  if (inner < grid.side && outer < grid.side) update_field<Layout, Along>(grid, inner, outer);
}

extern "C" __global__ void aos_rows(FieldGrid grid) { update<AoS, Walk::rows>(grid); }
extern "C" __global__ void aos_columns(FieldGrid grid) { update<AoS, Walk::columns>(grid); }
extern "C" __global__ void soa_rows(FieldGrid grid) { update<SoA, Walk::rows>(grid); }
extern "C" __global__ void soa_columns(FieldGrid grid) { update<SoA, Walk::columns>(grid); }
