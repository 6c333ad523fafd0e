// Compiled once per instruction set; LBM_INSTRUCTION_SET names the table that this copy defines.
// It uses nothing from the standard library, whose inline functions the linker would share between the copies.
#include "cpu/row_kernels.hpp"

#include "lbm/physics/state.hpp"

// After the physics, whose scalar functions it complements.
#include "cpu/conversions.hpp"
#include "cpu/pack.hpp"
#include "cpu/row_step.hpp"

namespace lbm::cpu {
namespace {

template <class L, class Real>
void states_of_row(const Real* const* populations, int count, const Real (&force)[3], Real* const* states) {
  using V = Pack<Real>;
  constexpr int kAhead = 512 / sizeof(Real);  // the hardware does not follow so many streams by itself
  for (int x = 0; x < count; x += V::kLanes) {
    V f[L::Q];
    unroll<L::Q>([&](auto i) LBM_LAMBDA { f[i] = V::load(populations[i] + x); });
    unroll<L::Q>([&](auto i) LBM_LAMBDA { __builtin_prefetch(populations[i] + x + kAhead); });
    const State<V> state = state_of<L>(f, force);
    state.density_excess.store(states[0] + x);
    unroll<3>([&](auto a) LBM_LAMBDA { state.velocity[a].store(states[a + 1] + x); });
  }
}

template <class L, class Real>
void equilibria_of_row(const double* const* states, int count, const double (&force)[3], Real* const* populations) {
  using V = Pack<double>;
  using Rounded = VectorOf<Real, V::kLanes>;
  for (int x = 0; x < count; x += V::kLanes) {
    V f[L::Q];
    set_equilibrium<L>(
        f, State<V>{V::load(states[0] + x), {V::load(states[1] + x), V::load(states[2] + x), V::load(states[3] + x)}},
        force);
    unroll<L::Q>([&](auto i) LBM_LAMBDA {
      *reinterpret_cast<typename Rounded::Unaligned*>(populations[i] + x) =
          __builtin_convertvector(f[i].lanes, typename Rounded::Type);
    });
  }
}

template <class Real>
void add_row_to_tally(const Real* const* states, const CellCode* codes, int count, std::int64_t first, Tally& tally) {
  using V = Pack<double>;
  constexpr int kSums = 8;  // with any instruction set, so that all round alike
  for (int part = 0; part < kSums; part += V::kLanes) {
    TallyOf<V::Native, V::Mask> sums;
    V::Mask cells = __builtin_convertvector(V::counting().lanes, V::Mask) + (first + part);
    for (int x = part; x < count; x += kSums, cells += kSums) {
      const V::Mask is_fluid = V::load_codes(codes + x) != kSolid && cells < first + count;
      const auto value = [&](int row) LBM_LAMBDA {
        const auto* const given =
            reinterpret_cast<const typename VectorOf<Real, V::kLanes>::Unaligned*>(states[row] + x);
        return is_fluid ? __builtin_convertvector(*given, V::Native) : V::Native{};
      };
      sums.add(value(0), {value(1), value(2), value(3)}, cells);
      sums.fluid_cells += ~is_fluid;  // takes the others off again, since true is -1
    }
    unroll<V::kLanes>([&](auto lane) LBM_LAMBDA {
      constexpr int kLane = decltype(lane)::value;
      tally.merge({sums.density_excess[kLane],
                   sums.speed_squared[kLane],
                   {sums.velocity[0][kLane], sums.velocity[1][kLane], sums.velocity[2][kLane]},
                   sums.max_speed_squared[kLane],
                   sums.fluid_cells[kLane],
                   sums.diverged_cell[kLane]});
    });
  }
}

template <class L, Collision Kind, class Real>
constexpr RowKernels<Real> kKernels = {Pack<Real>::kLanes, step_rows<L, Kind, Real>, states_of_row<L, Real>,
                                       equilibria_of_row<L, Real>, add_row_to_tally<Real>};

template <class Real>
RowKernels<Real> kernels_for(LatticeKind lattice, Collision collision) {
  if (collision == Collision::cumulant) return kKernels<D3Q27, Collision::cumulant, Real>;
  return with_lattice(lattice, [&]<class L>(L /*lattice*/) {
    return collision == Collision::regularized ? kKernels<L, Collision::regularized, Real>
                                               : kKernels<L, Collision::trt, Real>;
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
