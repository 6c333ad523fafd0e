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

/// Elements by which lines are asked for ahead of their use. The hardware follows 9 streams by itself, but not 19.
template <class Real>
constexpr int kAhead = 192 / sizeof(Real);

/// Of the cell `x` within a run that starts at the grid's cell `first_x`.
LBM_INLINE std::int64_t offset_of(unsigned first_x, unsigned x, std::int64_t jump) {
  return x + (first_x % kRowAlignment + x) / kRowAlignment * jump;
}

template <class L, int I, class T>
LBM_INLINE T* start_of(const Groups<T>& groups) {
  return groups.start[along<L>(I) + 1][across<L>(I) + 1] + groups.offsets[I];
}

template <class L, class T>
struct Starts {
  T* of[L::Q];

  LBM_INLINE explicit Starts(const Groups<T>& groups) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { of[i] = start_of<L, decltype(i)::value>(groups); });
  }
};

/// Calls visit(Index<i>) for the directions with c_x = Cx.
template <class L, int Cx, class Visit>
LBM_INLINE void for_directions(Visit&& visit) {
  unroll<L::Q>([&](auto i) LBM_LAMBDA {
    if constexpr (L::c(decltype(i)::value, 0) == Cx) visit(i);
  });
}

/// The vector at `first` in the upstream rows. The cell before it is at `before`; after(i) follows `last_lane`.
template <class L, class Real, class After>
LBM_INLINE void pull(const Starts<L, const Real>& rows, std::int64_t before, std::int64_t first, int last_lane,
                     const After& after, Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  const Shift<Real, 1> up(0);
  const Shift<Real, -1> down(last_lane);
  for_directions<L, 0>([&](auto i) LBM_LAMBDA { f[i] = V::load(rows.of[i] + first); });
  for_directions<L, 1>([&](auto i) LBM_LAMBDA { f[i] = up.load(rows.of[i] + first, rows.of[i][before]); });
  for_directions<L, -1>([&](auto i) LBM_LAMBDA { f[i] = down.load(rows.of[i] + first, after(i)); });
  if constexpr (L::D == 3) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { __builtin_prefetch(rows.of[i] + first + kAhead<Real>); });
  }
}

/// Replaces what enters the cell in `lane`, moving by Cx, through a face that is slip or continued.
template <int Cx, class L, class Real>
LBM_INLINE void mirror(const RowJob<Real>& job, const Starts<L, const Real>& rows, std::int64_t first, int lane,
                       Pack<Real> (&f)[L::Q]) {
  using V = Pack<Real>;
  const auto in_lane = V::counting().lanes == static_cast<Real>(lane);
  const bool turns = (job.features->continued_faces >> (Cx > 0 ? 0 : 1) & 1) == 0;
  for_directions<L, Cx>([&](auto i) LBM_LAMBDA {
    constexpr int kMirrored = upstream_of<L>(decltype(i)::value, 1).direction;
    f[i] = in_lane ? V::load((turns ? rows.of[kMirrored] : rows.of[i]) + first).lanes : f[i].lanes;
  });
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

template <class L, class Real>
LBM_INLINE void put(const RowJob<Real>& job, const Starts<L, Real>& rows, std::int64_t first, Pack<Real> (&f)[L::Q]) {
  if (job.bypasses_cache) {
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].stream(rows.of[i] + first); });
    return;
  }
  if (job.claims_output)
    unroll<L::Q>([&](auto i) LBM_LAMBDA { __builtin_prefetch(rows.of[i] + first + kAhead<Real>, 1); });
  unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i].store(rows.of[i] + first); });
}

template <class Real>
LBM_INLINE void prefetch(const RowJob<Real>& job, std::int64_t row_start, int x) {
  constexpr int kLine = 64;
  if (job.prefetches == 0 || x * job.prefetch_bytes_per_cell % kLine != 0) return;
  const char* const at =
      job.prefetch + (row_start + offset_of(job.position[0], x, job.prefetch_jump)) * job.prefetch_bytes_per_cell;
  for (int k = 0; k < job.prefetches; ++k) __builtin_prefetch(at + job.prefetch_offsets[k], 0, 2);
}

/// A Plain kernel has no force, subgrid model or sponge.
template <class L, Collision Kind, bool Plain, class Real>
void step_rows(const RowJob<Real>& job) {
  using V = Pack<Real>;
  const Features features = Plain ? Features{} : *job.features;
  // A copy, which the stores cannot alias, so that the rates are loaded once.
  Parameters<Real> rates_alone;
  rates_alone.rates = job.parameters->rates;
  unroll<L::kSpeeds>([&](auto speed) LBM_LAMBDA {
    rates_alone.weighted[L::kNumber][speed] = job.parameters->weighted[L::kNumber][speed];
  });
  const Parameters<Real>& parameters = Plain ? rates_alone : *job.parameters;
  const Starts<L, const Real> upstream(job.upstream);
  const Starts<L, Real> out(job.out);

  // Most vectors need none of the tests below; a loop without them is a seventh faster in 2D.
  const bool has_fast_loop = Plain && job.upstream.jump == 0 && job.out.jump == 0 && !job.rounds_to_half;

  for (int row = 0; row < job.rows; ++row) {
    const std::int64_t row_start = row * job.row_stride;
    const auto place_of = [&](int x, std::int64_t jump)
                              LBM_LAMBDA { return row_start + offset_of(job.position[0], x, jump); };
    const CellCode* const codes = job.codes == nullptr ? nullptr : job.codes + row * job.pitch;
    const auto has_walls = [&](int x)
                               LBM_LAMBDA { return codes != nullptr && V::lanes_in(V::load_codes(codes + x)) != 0; };
    const auto collide_at = [&](int x, V(&f)[L::Q]) LBM_LAMBDA {
      prefetch(job, row_start, x);
      const V position[3] = {V(job.position[0] + x) + V::counting(), V(job.position[1] + row), V(job.position[2])};
      collide<L, Kind>(f, position, features, parameters, *job.drive);
    };
    Real beyond[L::Q];  // in a periodic row, this is overwritten before it is needed
    for_directions<L, -1>([&](auto i) LBM_LAMBDA { beyond[i] = upstream.of[i][row_start + job.neighbours[1]]; });

    const int last = job.count - V::kLanes;
    for (int x = 0; x < job.count; x += V::kLanes) {
      V f[L::Q];
      for (; has_fast_loop && x > 0 && x < last && !has_walls(x); x += V::kLanes) {
        const std::int64_t first = row_start + x;
        pull(
            upstream, first - 1, first, V::kLanes - 1,
            [&](auto i) LBM_LAMBDA { return upstream.of[i][first + V::kLanes]; }, f);
        collide_at(x, f);
        put(job, out, first, f);
      }
      const bool walls = has_walls(x);
      // Nothing reads a solid cell, so it may hold anything.
      if (walls && V::lanes_in(V::load_codes(codes + x) != kSolid) == 0) continue;

      const std::int64_t first = place_of(x, job.upstream.jump);
      const std::int64_t before = x == 0 ? row_start + job.neighbours[0] : place_of(x - 1, job.upstream.jump);
      if (x < last) {
        const std::int64_t after = place_of(x + V::kLanes, job.upstream.jump);
        pull(
            upstream, before, first, V::kLanes - 1, [&](auto i) LBM_LAMBDA { return upstream.of[i][after]; }, f);
      } else {
        pull(
            upstream, before, first, job.count - 1 - x, [&](auto i) LBM_LAMBDA { return beyond[i]; }, f);
        if (job.ends_slip[1]) [[unlikely]]
          mirror<-1>(job, upstream, first, job.count - 1 - x, f);
      }
      if (job.ends_slip[0] && x == 0) [[unlikely]]
        mirror<1>(job, upstream, first, 0, f);
      if (walls) bounce<L>(job, codes + x, first, f);
      collide_at(x, f);
      if constexpr (V::kSingle) {
        if (job.rounds_to_half) [[unlikely]]
          unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = HalfPack::of(f[i]).widened(); });
      }
      put(job, out, place_of(x, job.out.jump), f);
    }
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
  return {Pack<Real>::kLanes, plain ? step_rows<L, Kind, kHasPlain, Real> : step_rows<L, Kind, false, Real>,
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

const InstructionSet LBM_INSTRUCTION_SET = {
    kName,
    kernels_for<float>,
    kernels_for<double>,
    widen,
    narrow,
    stream,
    {kTransposer<Half, unsigned short>, kTransposer<float>, kTransposer<double>}};

}  // namespace lbm::cpu
