// Compiled once per instruction set; LBM_INSTRUCTION_SET names the table that this copy defines.
// It uses nothing from the standard library, whose inline functions the linker would share between the copies.
#include "cpu/row_kernels.hpp"

#include "backend/device/shape.hpp"
#include "lbm/physics/boundary.hpp"
#include "lbm/physics/collide.hpp"
#include "lbm/physics/state.hpp"

// After the physics, whose scalar functions it complements.
#include "cpu/pack.hpp"

namespace lbm::cpu {
namespace {

template <class L, int I, class Real>
LBM_INLINE const Real* upstream_row(const RowJob<Real>& job) {
  constexpr int kAlong = along<L>(I), kAcross = across<L>(I);
  return job.upstream[kAlong + 1][kAcross + 1];
}

template <class L, int I, class Real>
LBM_INLINE const Real* own_row(const RowJob<Real>& job) {
  constexpr int kAlong = along<L>(I);
  return job.own[kAlong + 1] + job.own_offsets[I];
}

/// Replaces what enters the cell in `lane` through the x face that directions with c_x = Cx cross.
template <class L, int Cx, class Real>
LBM_INLINE void patch_end(const RowJob<Real>& job, int x, int lane, Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  const auto in_lane = V::counting().lanes == static_cast<Real>(lane);
  const int source = x + lane + Cx * (job.period == 0 ? 0 : job.period - 1);
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    if constexpr (L::c(kI, 0) == Cx) {
      constexpr int kMirrored = upstream_of<L>(kI, 1).direction;
      const Real value = upstream_row<L, kI>(job)[job.upstream_offsets[job.period == 0 ? kMirrored : kI] + source];
      f[kI] = in_lane ? V(value).lanes : f[kI].lanes;
    }
  });
}

template <class L, class Real>
LBM_INLINE void pull(const RowJob<Real>& job, int x, Pack<Real> (&f)[L::Q]) {
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value, kCx = L::c(kI, 0);
    f[kI] = Pack<Real>::load(upstream_row<L, kI>(job) + x + job.upstream_offsets[kI] - kCx);
  });
  if (x == 0 && job.patches_first) patch_end<L, 1>(job, x, 0, f);
  if (x + Pack<Real>::kLanes >= job.count && job.patches_last) patch_end<L, -1>(job, x, job.count - 1 - x, f);
}

/// One cell's populations within an array of vectors.
template <class Real>
struct Lane {
  Real* first;
  LBM_INLINE Real& operator[](int i) const { return first[static_cast<std::ptrdiff_t>(i) * Pack<Real>::kLanes]; }
};

/// Streaming for a vector with walls. It is kept out of line: all collisions share it, and it is seldom needed.
template <class L, class Real>
[[gnu::noinline]] void pull_at_walls(const RowJob<Real>& job, int x, Real* arrived) {
  using V = Pack<Real>;
  using Record = LinkRecord<Real, L::Q>;
  const auto record_of = [&](int lane) LBM_LAMBDA -> const Record& {
    return static_cast<const Record*>(job.records)[job.codes[x + lane] & ~kHasRecord];
  };
  typename V::Mask cut = V::load_codes(job.codes + x);
  const unsigned recorded = V::lanes_in(cut < 0);
  for (unsigned rest = recorded; rest != 0;) {
    const int lane = __builtin_ctz(rest);
    const auto alike = V::load_codes(job.codes + x) == static_cast<int>(job.codes[x + lane]);
    cut = alike ? static_cast<int>(record_of(lane).cut) : cut;
    rest &= ~V::lanes_in(alike);
  }

  V f[L::Q];
  pull<L>(job, x, f);
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    const auto bounces = cut & (1 << kI);
    if (kI != 0 && V::lanes_in(bounces) != 0) {
      f[kI] = bounces != 0 ? V::load(own_row<L, L::opposite(kI)>(job) + x).lanes : f[kI].lanes;
    }
    f[kI].store(arrived + kI * V::kLanes);
  });

  for (unsigned rest = recorded; rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctz(rest);
    const auto own = [&](auto i) LBM_LAMBDA { return own_row<L, decltype(i)::value>(job)[x + lane]; };
    const Lane<Real> cell{arrived + lane};
    apply_record<L>(cell, record_of(lane), own, *job.features, *job.drive);
  }
}

template <class L, class Real>
LBM_INLINE void put(const RowJob<Real>& job, int x, Pack<Real> (&f)[L::Q]) {
  const auto target = [&](auto i) LBM_LAMBDA {
    constexpr int kAlong = along<L>(decltype(i)::value);
    return job.out[kAlong + 1] + x + job.out_offsets[i];
  };
  if constexpr (Pack<Real>::kSingle) {
    if (job.rounds_to_half) unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = HalfPack::of(f[i]).widened(); });
  }
  if (job.bypasses_cache) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].stream(target(i)); });
  } else {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].store(target(i)); });
  }
}

/// A Plain kernel has no force, subgrid model or sponge.
template <class L, Collision Kind, bool Plain, class Real>
void step_row(const RowJob<Real>& job) {
  using V = Pack<Real>;
  constexpr unsigned kAllLanes = (1U << V::kLanes) - 1;
  const Features features = Plain ? Features{} : *job.features;
  for (int x = 0; x < job.count; x += V::kLanes) {
    for (int k = 0; k < job.prefetch_count; ++k) {
      __builtin_prefetch(job.prefetch + job.prefetch_offsets[k] + x * job.prefetch_stride, 0, 2);
    }
    V f[L::Q];
    unsigned solid = 0;
    if (job.codes == nullptr || V::lanes_in(V::load_codes(job.codes + x)) == 0) {
      pull<L>(job, x, f);
    } else {
      alignas(kVectorBytes) Real arrived[L::Q * V::kLanes];
      solid = V::lanes_in(V::load_codes(job.codes + x) == kSolid);
      if (solid == kAllLanes) {
        unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V(0); });
        put<L>(job, x, f);
        continue;
      }
      pull_at_walls<L>(job, x, arrived);
      unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V::load(arrived + i * V::kLanes); });
    }
    const V position[3] = {V(job.position[0] + x) + V::counting(), V(job.position[1]), V(job.position[2])};
    collide<L, Kind>(f, position, features, *job.parameters, *job.drive);
    if (solid != 0) {
      const auto is_solid = V::load_codes(job.codes + x) == kSolid;
      unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = is_solid ? V(0).lanes : f[i].lanes; });
    }
    put<L>(job, x, f);
  }
}

template <class L, class Real>
void states_of_row(const Real* const* populations, int count, const Real (&force)[3], Real* const* states) {
  using V = Pack<Real>;
  for (int x = 0; x < count; x += V::kLanes) {
    V f[L::Q];
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V::load(populations[i] + x); });
    const State<V> state = state_of<L>(f, force);
    state.density_excess.store(states[0] + x);
    unroll<3>([&](auto a) LBM_LAMBDA { state.velocity[a].store(states[a + 1] + x); });
  }
}

template <class L, Collision Kind, class Real>
RowKernels<Real> kernels_with(const Features& features) {
  const bool plain = !features.forced && !features.smagorinsky && features.sponge_faces == 0;
  // The baseline is seldom used, so it is not worth the time to compile it twice.
  constexpr bool kHasPlain = kVectorBytes > 16;
  return {Pack<Real>::kLanes, plain ? step_row<L, Kind, kHasPlain, Real> : step_row<L, Kind, false, Real>,
          states_of_row<L, Real>};
}

template <class Real>
RowKernels<Real> kernels_for(LatticeKind lattice, Collision collision, const Features& features) {
  if (collision == Collision::cumulant) return kernels_with<D3Q27, Collision::cumulant, Real>(features);
  return with_lattice(lattice, [&]<class L>(L /*lattice*/) {
    return collision == Collision::regularized ? kernels_with<L, Collision::regularized, Real>(features)
                                               : kernels_with<L, Collision::trt, Real>(features);
  });
}

constexpr int kFloatLanes = Pack<float>::kLanes;

void widen(const Half* halves, int count, float* floats) {
  for (int x = 0; x < count; x += kFloatLanes) HalfPack::load(halves + x).widened().store(floats + x);
}

void narrow(const float* floats, int count, Half* halves) {
  for (int x = 0; x < count; x += kFloatLanes) HalfPack::of(Pack<float>::load(floats + x)).store(halves + x);
}

void stream(void* target, const void* source, std::size_t bytes) {
  for (std::size_t x = 0; x < bytes / sizeof(float); x += kFloatLanes) {
    Pack<float>::load(static_cast<const float*>(source) + x).stream(static_cast<float*>(target) + x);
  }
}

constexpr const char* kName = kVectorBytes == 64 ? "AVX-512" : kVectorBytes == 32 ? "AVX2" : "baseline";

}  // namespace

const InstructionSet LBM_INSTRUCTION_SET = {kName, kernels_for<float>, kernels_for<double>, widen, narrow, stream};

}  // namespace lbm::cpu
