// The two limits that every other kernel is measured against.

#include "bench/device/quad.hpp"

using lbm::bench::Quad;

extern "C" __global__ void copy_quads(Quad* __restrict__ target, const Quad* __restrict__ source, long long quads) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < quads) target[i] = source[i];
}

extern "C" __global__ void do_nothing(int /*unused*/) {}
