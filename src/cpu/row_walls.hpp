#pragma once

#include "backend/device/shape.hpp"
#include "cpu/pack.hpp"
#include "cpu/row_kernels.hpp"
#include "lbm/physics/boundary.hpp"

// What walls do to a vector of cells. Each instruction set has its own version.
namespace lbm::cpu {
namespace {

template <class L, int I, class T>
LBM_INLINE T* group_start(const Groups<T>& groups) {
  return groups.start[along<L>(I) + 1][across<L>(I) + 1];
}

template <class L, int I, class T>
LBM_INLINE T* start_of(const Groups<T>& groups) {
  return group_start<L, I>(groups) + groups.offsets[I];
}

/// One cell's populations within an array of vectors.
template <class Real>
struct Lane {
  Real* first;
  LBM_INLINE Real& operator[](int i) const { return first[static_cast<std::ptrdiff_t>(i) * Pack<Real>::kLanes]; }
};

/// For the cells in `lanes`. It is kept out of line: all collisions share it, and it is seldom needed.
template <class L, class Real>
[[gnu::noinline]] void apply_records(const RowJob<Real>& job, const CellCode* codes, unsigned lanes, std::int64_t first,
                                     Real* arrived) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctz(lanes);
    const auto own = [&](auto i) LBM_LAMBDA { return start_of<L, decltype(i)::value>(job.own)[first + lane]; };
    const Lane<Real> cell{arrived + lane};
    const auto* records = static_cast<const LinkRecord<Real, L::Q>*>(job.records);
    apply_record<L>(cell, *record_of(codes[lane], records), own, *job.features, *job.drive);
  }
}

/// Replaces what arrives along cut links.
template <class L, class Real>
LBM_INLINE void bounce(const RowJob<Real>& job, const CellCode* codes, std::int64_t first, Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  typename V::Mask cut = V::load_codes(codes);
  const unsigned recorded = V::lanes_in(cut < 0);
  for (unsigned rest = recorded; rest != 0;) {
    const CellCode code = codes[__builtin_ctz(rest)];
    const auto alike = V::load_codes(codes) == static_cast<int>(code);
    cut = alike ? static_cast<int>(record_of(code, static_cast<const LinkRecord<Real, L::Q>*>(job.records))->cut) : cut;
    rest &= ~V::lanes_in(alike);
  }
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    const auto bounces = cut & (1 << kI);
    if (V::lanes_in(bounces) == 0) return;
    f[kI] = bounces != 0 ? V::load(start_of<L, L::opposite(kI)>(job.own) + first).lanes : f[kI].lanes;
  });
  if (recorded == 0) return;
  alignas(kVectorBytes) Real arrived[L::Q * V::kLanes];
  unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].store(arrived + i * V::kLanes); });
  apply_records<L>(job, codes, recorded, first, arrived);
  unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V::load(arrived + i * V::kLanes); });
}

}  // namespace
}  // namespace lbm::cpu
