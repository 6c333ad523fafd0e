#pragma once

#include "cuda/device/pass_cell.cuh"

// What the kernels that take several steps have in common: between steps, populations pass through shared memory.
// `Shared` says where: at<Direction, Plane, X, Row>() is a population of the cell at that offset from the thread's own.
namespace lbm::cuda {

constexpr int kSteps = LBM_STEPS;
constexpr int kRim = kSteps - 1;

/// How far `value` lies outside [begin, end), or far away if also outside an axis of `size` that does not wrap.
LBM_INLINE int distance_outside(int value, int begin, int end, int size, bool periodic) {
  if (!periodic && (value < 0 || value >= size)) return kSteps;
  // Not written with max: the assembler of CUDA 13.0 drops a negation when it merges two of them for Hopper.
  const int stop = min(end, size);
  return value < begin ? begin - value : value >= stop ? value + 1 - stop : 0;
}

/// Copies them to shared memory, where a lid or an inlet does not queue behind the loads of the next plane.
LBM_INLINE const Record* share_common_records(const Arguments& arguments) {
  if constexpr (features().has_records()) {
    __shared__ Record records[kCommonRecords];
    for (int word = threadIdx.x; word < sizeof records / sizeof(unsigned); word += blockDim.x) {
      reinterpret_cast<unsigned*>(records)[word] = static_cast<const unsigned*>(arguments.arrays.records)[word];
    }
    __syncthreads();
    return records;
  }
  return nullptr;
}

template <class S, class Shared>
LBM_INLINE Stored read_source(const Shared& shared, S /*source*/) {
  return shared.template at<S::kDirection, S::kPlane, S::kX, S::kRow>();
}

/// Replaces those of the `Directions` (a mask) that arrive from a slip face or a wall.
template <Links Directions, class Shared>
LBM_INLINE void reflect(Stored (&in)[Q], const Shared& shared, const Column& column, CellCode code, unsigned mirrors) {
  if (kSlipFaces != 0 && mirrors != 0) {
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value;
      if constexpr (Directions >> kI & 1)
        if_mirrored<kI>(mirrors, [&](auto from) { in[kI] = read_source(shared, from); });
    });
  }
  if (kWalls && (kShunsBranches || code != 0)) {
    const Links cut = column.cut(code);
    unroll<Q, 1>([&](auto i) {
      constexpr int kI = decltype(i)::value, kOpposite = L::opposite(kI);
      if constexpr (Directions >> kI & 1) {
        if (is_cut(cut, kI)) in[kI] = shared.template at<kOpposite, 0>();
      }
    });
  }
}

/// For a cell that has a record. Its rest population never enters shared memory.
template <class Shared>
LBM_INLINE void correct_links(Real (&f)[Q], const Shared& shared, const Record& record, const Drive<Real>& drive) {
  const Real resting = f[0];
  const auto own = [&](auto i) {
    if constexpr (decltype(i)::value == 0) {
      return resting;
    } else {
      return Codec::decode(shared.template at<decltype(i)::value, 0>());
    }
  };
  apply_record<L>(f, record, own, features(), drive);
}

}  // namespace lbm::cuda
