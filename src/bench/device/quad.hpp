#pragma once

#include "lbm/physics/unroll.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace lbm::bench {

/// Four words, which move with one 16-byte instruction.
struct alignas(16) Quad {
  unsigned word[4];
};

/// One store. On x86 it bypasses the cache, which spares reading the line that it replaces: write whole lines.
LBM_INLINE void stream(Quad* to, const Quad& value) {
#if defined(__CUDACC_RTC__)
  // An assignment would be split into four stores when the words come from four places.
  __stwb(reinterpret_cast<uint4*>(to), make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]));
#elif defined(__SSE2__)
  _mm_stream_si128(reinterpret_cast<__m128i*>(to), __builtin_bit_cast(__m128i, value));
#else
  *to = value;
#endif
}

/// A CPU thread calls this before others read what it has streamed.
LBM_INLINE void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace lbm::bench
