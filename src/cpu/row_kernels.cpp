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

template <class L, Collision Kind, class Real>
constexpr RowKernels<Real> kKernels = {Pack<Real>::kLanes, step_rows<L, Kind, Real>, states_of_row<L, Real>,
                                       equilibria_of_row<L, Real>};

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
