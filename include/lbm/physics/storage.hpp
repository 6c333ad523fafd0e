#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

/// An IEEE 754 binary16 number. It is only stored; arithmetic is in float.
struct Half {
  unsigned short bits;
};

/// How populations of type Stored are converted to and from the type that the arithmetic uses.
template <class Stored>
struct Storage {
  using Real = Stored;
  static LBM_INLINE Real decode(Stored value) { return value; }
  static LBM_INLINE Stored encode(Real value) { return value; }
};

template <>
struct Storage<Half> {
  using Real = float;

#ifdef __CUDACC_RTC__
  static LBM_INLINE float decode(Half half) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
    return value;
  }
  static LBM_INLINE Half encode(float value) {
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
    return half;
  }
#else
  // The exponent biases differ by 112, and a float has 13 more bits of mantissa.
  static LBM_INLINE float decode(Half half) {
    const unsigned magnitude = half.bits & 0x7FFFU;
    const unsigned rebias = (magnitude >= 0x7C00U ? 224U : 112U) << 23;
    const float value = magnitude < 0x400U ? static_cast<float>(magnitude) * 0x1p-24F
                                           : __builtin_bit_cast(float, (magnitude << 13) + rebias);
    return (half.bits & 0x8000U) != 0 ? -value : value;
  }

  /// Rounds to nearest, ties to even, as the hardware conversions do.
  static LBM_INLINE Half encode(float value) {
    const unsigned sign = __builtin_bit_cast(unsigned, value) >> 16 & 0x8000U;
    const float size = __builtin_fabsf(value);
    const unsigned bits = __builtin_bit_cast(unsigned, size);
    unsigned magnitude = 0x7E00U;  // not a number
    if (size < 0x1p-14F) {
      // Floats near 1/2 are spaced 2^-24 apart, like subnormal halves, so this addition does the rounding.
      magnitude = __builtin_bit_cast(unsigned, size + 0.5F) & 0x7FFU;
    } else if (size < 0x1p16F) {
      magnitude = (bits - (112U << 23) + 0xFFFU + (bits >> 13 & 1U)) >> 13;
    } else if (size >= 0x1p16F) {
      magnitude = 0x7C00U;
    }
    return {static_cast<unsigned short>(sign | magnitude)};
  }
#endif
};

}  // namespace lbm
