#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "lbm/physics/links.hpp"
#include "lbm/physics/storage.hpp"

// The value type of the physics on a CPU, at the width of the instruction set that this file is compiled for.
// The namespace is unnamed because each instruction set has its own version.
namespace lbm::cpu {
namespace {

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#define LBM_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#define LBM_INTRINSIC(name) _mm256_##name
#else
inline constexpr int kVectorBytes = 16;
#define LBM_INTRINSIC(name) _mm_##name
#endif

template <class Element, int Lanes>
struct VectorOf {
  using Type [[gnu::vector_size(Lanes * sizeof(Element))]] = Element;
  using Unaligned [[gnu::vector_size(Lanes * sizeof(Element)), gnu::aligned(sizeof(Element))]] = Element;
};

template <class Real>
struct Pack {
  static constexpr int kLanes = kVectorBytes / sizeof(Real);
  static constexpr bool kSingle = sizeof(Real) == 4;
  using Native = typename VectorOf<Real, kLanes>::Type;
  using Unaligned = typename VectorOf<Real, kLanes>::Unaligned;
  using Mask = decltype(Native{} < Native{});  ///< integers as wide as Real

  Native lanes;

  Pack() = default;
  LBM_INLINE Pack(Native native) : lanes(native) {}
  LBM_INLINE explicit Pack(double value) : lanes(static_cast<Real>(value) - Native{}) {}
  LBM_INLINE explicit Pack(float value) : lanes(static_cast<Real>(value) - Native{}) {}
  LBM_INLINE explicit Pack(int value) : lanes(static_cast<Real>(value) - Native{}) {}

  static LBM_INLINE Pack load(const Real* from) { return Native(*reinterpret_cast<const Unaligned*>(from)); }
  /// The compiler would otherwise load it for each use, or spill it at once.
  static LBM_INLINE Pack load_to_register(const Real* from) {
    Native loaded = load(from).lanes;
#ifdef __SSE2__
    asm("" : "+v"(loaded));
#endif
    return loaded;
  }
  LBM_INLINE void store(Real* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }

  /// `to` is aligned.
  LBM_INLINE void stream(Real* to) const {
#ifdef __SSE2__
    if constexpr (kSingle) {
      LBM_INTRINSIC(stream_ps)(to, lanes);
    } else {
      LBM_INTRINSIC(stream_pd)(to, lanes);
    }
#else
    store(to);
#endif
  }

  /// 0, 1, 2, ...
  static LBM_INLINE Pack counting() {
    constexpr Real kNumbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(kNumbers);
  }

  static LBM_INLINE Mask load_codes(const CellCode* codes) {
    return __builtin_convertvector(*reinterpret_cast<const typename VectorOf<int, kLanes>::Unaligned*>(codes), Mask);
  }

  /// One bit for each lane in which `mask` is not zero.
  static LBM_INLINE unsigned lanes_in(Mask mask) {
#if defined(__AVX512F__)
    const auto bits = reinterpret_cast<__m512i>(mask);
    return kSingle ? _mm512_test_epi32_mask(bits, bits) : _mm512_test_epi64_mask(bits, bits);
#elif defined(__SSE2__)
    const auto signs = reinterpret_cast<Native>(mask != 0);
    if constexpr (kSingle) {
      return LBM_INTRINSIC(movemask_ps)(signs);
    } else {
      return LBM_INTRINSIC(movemask_pd)(signs);
    }
#else
    unsigned bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) bits |= mask[lane] != 0 ? 1U << lane : 0;
    return bits;
#endif
  }

  friend LBM_INLINE Pack operator+(Pack a, Pack b) { return a.lanes + b.lanes; }
  friend LBM_INLINE Pack operator-(Pack a, Pack b) { return a.lanes - b.lanes; }
  friend LBM_INLINE Pack operator-(Pack a) { return -a.lanes; }
  friend LBM_INLINE Pack operator*(Pack a, Pack b) { return a.lanes * b.lanes; }
  friend LBM_INLINE Pack reciprocal(Pack a) { return Real(1) / a.lanes; }
  friend LBM_INLINE Pack positive_part(Pack a) { return a.lanes > 0 ? a.lanes : Native{}; }
  friend LBM_INLINE bool any_positive(Pack a) { return lanes_in(a.lanes > 0) != 0; }

  friend LBM_INLINE Pack multiply_add(Pack a, Pack b, Pack c) {
#ifdef __FMA__
    if constexpr (kSingle) {
      return Native(LBM_INTRINSIC(fmadd_ps)(a.lanes, b.lanes, c.lanes));
    } else {
      return Native(LBM_INTRINSIC(fmadd_pd)(a.lanes, b.lanes, c.lanes));
    }
#else
    return a * b + c;
#endif
  }

  friend LBM_INLINE Pack square_root(Pack a) {
#ifdef __SSE2__
    if constexpr (kSingle) {
      return Native(LBM_INTRINSIC(sqrt_ps)(a.lanes));
    } else {
      return Native(LBM_INTRINSIC(sqrt_pd)(a.lanes));
    }
#else
    for (int lane = 0; lane < kLanes; ++lane) a.lanes[lane] = lbm::square_root(a.lanes[lane]);
    return a;
#endif
  }
};

/// Loads cells that move by Cx along their row. One lane takes a value that enters from elsewhere.
template <class Real, int Cx>
class Shift {
 public:
  using V = Pack<Real>;

#ifdef __AVX512F__
  // Each vector is a whole cache line, so an unaligned load would take two; that costs a quarter of the speed.
  LBM_INLINE explicit Shift(int entry_lane) : moves_(static_cast<__mmask16>(~(1U << entry_lane))) {}
  /// The neighbouring cell enters.
  LBM_INLINE V load(const Real* cells) const { return load(cells, cells[Cx > 0 ? -1 : V::kLanes]); }
  LBM_INLINE V load(const Real* cells, Real entering) const {
    const auto sources = reinterpret_cast<__m512i>(__builtin_convertvector(V::counting().lanes, typename V::Mask) - Cx);
    if constexpr (V::kSingle) {
      return typename V::Native(_mm512_mask_permutexvar_ps(V(entering).lanes, moves_, sources, V::load(cells).lanes));
    } else {
      return typename V::Native(_mm512_mask_permutexvar_pd(V(entering).lanes, moves_, sources, V::load(cells).lanes));
    }
  }

 private:
  __mmask16 moves_;
#else
  LBM_INLINE explicit Shift(int entry_lane) : enters_(V::counting().lanes == static_cast<Real>(entry_lane)) {}
  LBM_INLINE V load(const Real* cells) const { return V::load(cells - Cx); }
  LBM_INLINE V load(const Real* cells, Real entering) const {
    return enters_ ? V(entering).lanes : V::load(cells - Cx).lanes;
  }

 private:
  typename V::Mask enters_;
#endif
};

/// A vector's worth of FP16 values.
struct HalfPack {
  using Bits = VectorOf<unsigned short, Pack<float>::kLanes>;
  Bits::Type bits;

  static LBM_INLINE HalfPack load(const Half* from) {
    HalfPack pack;
    __builtin_memcpy(&pack.bits, from, sizeof pack.bits);
    return pack;
  }
  LBM_INLINE void store(Half* to) const { __builtin_memcpy(static_cast<void*>(to), &bits, sizeof bits); }

#ifdef __F16C__
  using Packed = VectorOf<long long, kVectorBytes / 16>::Type;
  static LBM_INLINE HalfPack of(Pack<float> floats) {
    return {reinterpret_cast<Bits::Type>(LBM_INTRINSIC(cvtps_ph)(floats.lanes, _MM_FROUND_TO_NEAREST_INT))};
  }
  LBM_INLINE Pack<float> widened() const {
    return Pack<float>::Native(LBM_INTRINSIC(cvtph_ps)(reinterpret_cast<Packed>(bits)));
  }
#else
  [[gnu::noinline]] static HalfPack of(Pack<float> floats) {
    HalfPack pack{};
    for (int lane = 0; lane < Pack<float>::kLanes; ++lane)
      pack.bits[lane] = Storage<Half>::encode(floats.lanes[lane]).bits;
    return pack;
  }
  [[gnu::noinline]] Pack<float> widened() const {
    Pack<float> floats(0);
    for (int lane = 0; lane < Pack<float>::kLanes; ++lane) floats.lanes[lane] = Storage<Half>::decode({bits[lane]});
    return floats;
  }
#endif
};

}  // namespace
}  // namespace lbm::cpu
