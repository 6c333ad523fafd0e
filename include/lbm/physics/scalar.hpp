#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

// The physics is written for a value type V with + - *, construction from a number, and the functions below.
// These are the scalar versions; the CPU back end has vectors with the same names.

#ifdef __CUDACC_RTC__

LBM_INLINE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
LBM_INLINE double multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }

// The exact operations call a subroutine for extreme arguments, which costs registers. These are good to an ulp or two.
LBM_INLINE float reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
LBM_INLINE double reciprocal(double x) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = __fma_rn(-x, guess, 1);
  guess = __fma_rn(guess, __fma_rn(error, error, error), guess);
  return __fma_rn(guess, __fma_rn(-x, guess, 1), guess);
}
LBM_INLINE float square_root(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
LBM_INLINE double square_root(double x) { return __dsqrt_rn(x); }

#else

LBM_INLINE float multiply_add(float a, float b, float c) { return a * b + c; }
LBM_INLINE double multiply_add(double a, double b, double c) { return a * b + c; }
LBM_INLINE float reciprocal(float x) { return 1 / x; }
LBM_INLINE double reciprocal(double x) { return 1 / x; }
LBM_INLINE float square_root(float x) { return __builtin_sqrtf(x); }
LBM_INLINE double square_root(double x) { return __builtin_sqrt(x); }

#endif

LBM_INLINE float positive_part(float x) { return x > 0 ? x : 0; }
LBM_INLINE double positive_part(double x) { return x > 0 ? x : 0; }
LBM_INLINE bool any_positive(float x) { return x > 0; }
LBM_INLINE bool any_positive(double x) { return x > 0; }

/// The start of a sum. Unlike +0, adding -0 changes no value, so the compiler drops it.
template <class V>
LBM_INLINE V empty_sum() {
  return V(-0.0);
}

/// Adds Sign * term, for a sign of -1, 0 or 1.
template <int Sign, class V>
LBM_INLINE void add_signed(V& sum, const V& term) {
  if constexpr (Sign > 0) sum = sum + term;
  if constexpr (Sign < 0) sum = sum - term;
}

}  // namespace lbm
