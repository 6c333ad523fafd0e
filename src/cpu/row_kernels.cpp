// Compiled once per instruction set; LBM_INSTRUCTION_SET names the table that this copy defines.
// It uses nothing from the standard library, whose inline functions the linker would share between the copies.
#include "cpu/row_kernels.hpp"

#include "backend/device/shape.hpp"
#include "lbm/physics/boundary.hpp"
#include "lbm/physics/collide.hpp"
#include "lbm/physics/layout.hpp"
#include "lbm/physics/state.hpp"

// After the physics, whose scalar functions it complements.
#include "cpu/conversions.hpp"
#include "cpu/pack.hpp"

namespace lbm::cpu {
namespace {

/// Of the cell `x` within a run that starts at the grid's cell `first_x`.
LBM_INLINE std::int64_t offset_of(unsigned first_x, unsigned x, std::int64_t jump) {
  return x + (first_x % kRowAlignment + x) / kRowAlignment * jump;
}

/// The vector at `x` within a job's run.
template <class L, class T>
class Place {
 public:
  LBM_INLINE Place(const Groups<T>& groups, int first_x, int x) : offsets_(groups.offsets) {
    const std::int64_t at = offset_of(first_x, x, groups.jump);
    unroll<9>([&](auto k) LBM_LAMBDA { starts_[k] = groups.start[k / 3][k % 3] + at; });
  }

  /// Direction Other stands in for I, with which it shares its group.
  template <int I, int Other = I>
  LBM_INLINE T* of() const {
    constexpr int kGroup = 3 * (along<L>(I) + 1) + across<L>(I) + 1;
    return starts_[kGroup] + offsets_[Other];
  }

 private:
  T* starts_[9];
  const std::int64_t* offsets_;
};

/// Calls visit(Index<i>) for the directions with c_x = Cx.
template <class L, int Cx, class Visit>
LBM_INLINE void for_directions(Visit&& visit) {
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    if constexpr (L::c(decltype(i)::value, 0) == Cx) visit(i);
  });
}

/// What enters the run at its patched ends, read before any of it is overwritten.
template <class L, class Real>
LBM_INLINE void read_ends(const RowJob<Real>& job, Real (&ends)[L::Q]) {
  const Place<L, const Real> start(job.upstream, 0, 0);
  unroll<2>([&](auto end) LBM_LAMBDA {
    if (!job.patches[end]) return;
    for_directions<L, 1 - 2 * decltype(end)::value>([&](auto i) LBM_LAMBDA {
      constexpr int kI = decltype(i)::value, kMirrored = upstream_of<L>(kI, 1).direction;
      ends[kI] =
          (job.patches_mirror ? start.template of<kI, kMirrored>() : start.template of<kI>())[job.patch_sources[end]];
    });
  });
}

template <class L, class Real>
LBM_INLINE void pull(const RowJob<Real>& job, const Real* ends, int x, Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  const Place<L, const Real> upstream(job.upstream, job.position[0], x);
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value, kCx = L::c(kI, 0);
    f[kI] = V::load(upstream.template of<kI>() - kCx);
  });
  const auto patch = [&](auto cx, int lane, const auto& value) LBM_LAMBDA {
    const auto in_lane = V::counting().lanes == static_cast<Real>(lane);
    for_directions<L, decltype(cx)::value>([&](auto i) LBM_LAMBDA { f[i] = in_lane ? V(value(i)).lanes : f[i].lanes; });
  };
  if (const std::int64_t jump = job.upstream.jump; jump != 0) {
    const int in_block = (job.position[0] + x) & (kRowAlignment - 1);
    const auto at = [&](std::int64_t distance) LBM_LAMBDA {
      return [&upstream, distance](auto i) LBM_LAMBDA { return upstream.template of<decltype(i)::value>()[distance]; };
    };
    if (in_block == 0) patch(Index<1>{}, 0, at(-1 - jump));
    if (in_block + V::kLanes == kRowAlignment) patch(Index<-1>{}, V::kLanes - 1, at(V::kLanes + jump));
  }
  const auto entering = [&](auto i) LBM_LAMBDA { return ends[i]; };
  if (x == 0 && job.patches[0]) patch(Index<1>{}, 0, entering);
  if (x + V::kLanes >= job.count && job.patches[1]) patch(Index<-1>{}, job.count - 1 - x, entering);
}

/// One cell's populations within an array of vectors.
template <class Real>
struct Lane {
  Real* first;
  LBM_INLINE Real& operator[](int i) const { return first[static_cast<std::ptrdiff_t>(i) * Pack<Real>::kLanes]; }
};

/// Streaming for a vector with walls. It is kept out of line: all collisions share it, and it is seldom needed.
template <class L, class Real>
[[gnu::noinline]] void pull_at_walls(const RowJob<Real>& job, const Real* ends, int x, Real* arrived) {
  using V = Pack<Real>;
  using Record = LinkRecord<Real, L::Q>;
  const auto record_in = [&](int lane) LBM_LAMBDA -> const Record& {
    return *record_of(job.codes[x + lane], static_cast<const Record*>(job.records));
  };
  typename V::Mask cut = V::load_codes(job.codes + x);
  const unsigned recorded = V::lanes_in(cut < 0);
  for (unsigned rest = recorded; rest != 0;) {
    const int lane = __builtin_ctz(rest);
    const auto alike = V::load_codes(job.codes + x) == static_cast<int>(job.codes[x + lane]);
    cut = alike ? static_cast<int>(record_in(lane).cut) : cut;
    rest &= ~V::lanes_in(alike);
  }

  V f[L::Q];
  pull<L>(job, ends, x, f);
  const Place<L, const Real> own_place(job.own, job.position[0], x);
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value;
    const auto bounces = cut & (1 << kI);
    if (kI != 0 && V::lanes_in(bounces) != 0) {
      f[kI] = bounces != 0 ? V::load(own_place.template of<L::opposite(kI)>()).lanes : f[kI].lanes;
    }
    f[kI].store(arrived + kI * V::kLanes);
  });

  for (unsigned rest = recorded; rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctz(rest);
    const auto own = [&](auto i) LBM_LAMBDA { return own_place.template of<decltype(i)::value>()[lane]; };
    const Lane<Real> cell{arrived + lane};
    apply_record<L>(cell, record_in(lane), own, *job.features, *job.drive);
  }
}

template <class L, class Real>
LBM_INLINE void put(const RowJob<Real>& job, int x, Pack<Real> (&f)[L::Q]) {
  const Place<L, Real> out(job.out, job.position[0], x);
  const auto target = [&](auto i) LBM_LAMBDA { return out.template of<decltype(i)::value>(); };
  if constexpr (Pack<Real>::kSingle) {
    if (job.rounds_to_half) unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = HalfPack::of(f[i]).widened(); });
  }
  if (job.bypasses_cache) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].stream(target(i)); });
  } else {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].store(target(i)); });
  }
}

template <class Real>
LBM_INLINE void prefetch(const RowJob<Real>& job, int x) {
  constexpr int kLine = 64;
  if (job.prefetches == 0 || x * job.prefetch_bytes_per_cell % kLine != 0) return;
  const char* const at = job.prefetch + offset_of(job.position[0], x, job.prefetch_jump) * job.prefetch_bytes_per_cell;
  for (int k = 0; k < job.prefetches; ++k) __builtin_prefetch(at + job.prefetch_offsets[k], 0, 2);
}

/// A Plain kernel has no force, subgrid model or sponge.
template <class L, Collision Kind, bool Plain, class Real>
void step_row(const RowJob<Real>& job) {
  using V = Pack<Real>;
  const Features features = Plain ? Features{} : *job.features;
  // A copy, which the stores cannot alias, so that what follows from the rates is computed once.
  Parameters<Real> rates_alone;
  rates_alone.rates = job.parameters->rates;
  const Parameters<Real>& parameters = Plain ? rates_alone : *job.parameters;
  Real ends[L::Q];
  read_ends<L>(job, ends);
  for (int x = 0; x < job.count; x += V::kLanes) {
    V f[L::Q];
    if (job.codes == nullptr || V::lanes_in(V::load_codes(job.codes + x)) == 0) {
      pull<L>(job, ends, x, f);
    } else {
      // Nothing reads a solid cell, so it may hold anything.
      if (V::lanes_in(V::load_codes(job.codes + x) != kSolid) == 0) continue;
      alignas(kVectorBytes) Real arrived[L::Q * V::kLanes];
      pull_at_walls<L>(job, ends, x, arrived);
      unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V::load(arrived + i * V::kLanes); });
    }
    prefetch(job, x);
    const V position[3] = {V(job.position[0] + x) + V::counting(), V(job.position[1]), V(job.position[2])};
    collide<L, Kind>(f, position, features, parameters, *job.drive);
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

constexpr const char* kName = kVectorBytes == 64 ? "AVX-512" : kVectorBytes == 32 ? "AVX2" : "baseline";

}  // namespace

const InstructionSet LBM_INSTRUCTION_SET = {kName,
                                            kernels_for<float>,
                                            kernels_for<double>,
                                            widen,
                                            narrow,
                                            stream,
                                            kTransposer<Half, unsigned short>,
                                            kTransposer<float>,
                                            kTransposer<double>};

}  // namespace lbm::cpu
