#pragma once

// The headers in this folder include no standard header, so that NVRTC compiles them as well as the host compiler.

// Forced inlining also keeps code built for one instruction set out of the callers built for another.
#ifdef __CUDACC_RTC__
#define LBM_INLINE __forceinline__
#define LBM_LAMBDA
#else
#define LBM_INLINE inline __attribute__((always_inline))
#define LBM_LAMBDA __attribute__((always_inline))
#endif

namespace lbm {

/// A loop counter that is a compile-time constant.
template <int I>
struct Index {
  static constexpr int value = I;
  LBM_INLINE constexpr operator int() const { return I; }
};

/// Lists the numbers before it visits them. Inlining a recursion instead takes NVRTC a third longer.
template <int Begin, int End, int... I>
struct Range : Range<Begin, End - 1, End - 1, I...> {};
template <int Begin, int... I>
struct Range<Begin, Begin, I...> {
  template <class Body>
  static LBM_INLINE constexpr void visit(Body& body) {
    (body(Index<I>{}), ...);
  }
};

/// Calls body(Index<i>) for i in [Begin, End).
template <int End, int Begin = 0, class Body>
LBM_INLINE constexpr void unroll(Body&& body) {
  if constexpr (Begin < End) Range<Begin, End>::visit(body);
}

}  // namespace lbm
