#include "probe/device/abstraction.hpp"

using namespace lbm::probe;

template <auto Work>
LBM_INLINE void on_own_cell(const RecordGrids& grids) {
  const long long cell = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell < grids.cells) Work(grids, cell);
}

extern "C" __global__ void write_raw(RecordGrids grids) { on_own_cell<write_record<ThroughRawArrays>>(grids); }
extern "C" __global__ void write_policy(RecordGrids grids) { on_own_cell<write_record<ThroughPolicy>>(grids); }
extern "C" __global__ void write_lambda(RecordGrids grids) { on_own_cell<write_record<ThroughLambda>>(grids); }
extern "C" __global__ void read_raw(RecordGrids grids) { on_own_cell<read_record<ThroughRawArrays>>(grids); }
extern "C" __global__ void read_policy(RecordGrids grids) { on_own_cell<read_record<ThroughPolicy>>(grids); }
extern "C" __global__ void read_lambda(RecordGrids grids) { on_own_cell<read_record<ThroughLambda>>(grids); }
