#pragma once

#include <cstddef>

#include "cpu/pack.hpp"
#include "cpu/row_kernels.hpp"

// Between main memory's form of the populations and plain rows. Each instruction set has its own version.
namespace lbm::cpu {
namespace {

inline constexpr int kFloatLanes = Pack<float>::kLanes;

inline void stream(void* target, const void* source, std::size_t bytes) {
  for (std::size_t x = 0; x < bytes / sizeof(float); x += kFloatLanes) {
    Pack<float>::load(static_cast<const float*>(source) + x).stream(static_cast<float*>(target) + x);
  }
}

inline void widen(const Half* halves, int count, float* floats) {
  for (int x = 0; x < count; x += kFloatLanes) HalfPack::load(halves + x).widened().store(floats + x);
}

inline void narrow(const float* floats, int count, Half* halves) {
  for (int x = 0; x < count; x += kFloatLanes) HalfPack::of(Pack<float>::load(floats + x)).store(halves + x);
}

/// A square of values, with as many on a side as a vector of Real has.
template <class Stored, class Bits>
struct Square {
  static constexpr int kSide = Pack<typename Storage<Stored>::Real>::kLanes;
  using Line = typename VectorOf<Bits, kSide>::Type;
  Line lines[kSide];

  LBM_INLINE void load(int k, const Stored* from) { __builtin_memcpy(&lines[k], from, sizeof(Line)); }
  LBM_INLINE void store(int k, Stored* to) const { __builtin_memcpy(static_cast<void*>(to), &lines[k], sizeof(Line)); }

  /// Interleaving the upper half of the lines with the lower, log2(side) times over, transposes them.
  LBM_INLINE void transpose() {
    unroll<__builtin_ctz(kSide)>([&](auto /*round*/) LBM_LAMBDA {
      const Square before = *this;
      unroll<kSide>([&](auto k) LBM_LAMBDA {
        lines[k] =
            interleaved<decltype(k)::value % 2 * kSide / 2>(before.lines[k / 2], before.lines[k / 2 + kSide / 2]);
      });
    });
  }

  /// a[From], b[From], a[From + 1], ...
  template <int From, int... Lane>
  static LBM_INLINE Line interleaved(Line a, Line b) {
    if constexpr (sizeof...(Lane) == kSide) {
      return __builtin_shufflevector(a, b, (From + Lane / 2 + Lane % 2 * kSide)...);
    } else {
      return interleaved<From, Lane..., sizeof...(Lane)>(a, b);
    }
  }
};

template <class Stored, class Bits>
void cells_to_rows(const Stored* cells, int directions, int count, Stored* const* rows) {
  constexpr int kSide = Square<Stored, Bits>::kSide;
  for (std::ptrdiff_t x = 0; x < count; x += kSide) {
    for (int i = 0; i < directions; i += kSide) {
      Square<Stored, Bits> square;
      unroll<kSide>([&](auto k) LBM_LAMBDA { square.load(k, cells + (x + k) * directions + i); });
      square.transpose();
      unroll<kSide>([&](auto k) LBM_LAMBDA {
        if (i + k < directions) square.store(k, rows[i + k] + x);
      });
    }
  }
}

template <class Stored, class Bits>
void rows_to_cells(const Stored* const* rows, int directions, int first, int count, Stored* cells) {
  constexpr int kSide = Square<Stored, Bits>::kSide;
  for (std::ptrdiff_t x = 0; x < count; x += kSide) {
    // The last directions go first, since their surplus lanes spill into the next cell.
    for (int i = (directions - 1) / kSide * kSide; i >= 0; i -= kSide) {
      Square<Stored, Bits> square;
      unroll<kSide>([&](auto k) LBM_LAMBDA { square.load(k, rows[i + k < directions ? i + k : i] + first + x); });
      square.transpose();
      unroll<kSide>([&](auto k) LBM_LAMBDA { square.store(k, cells + (x + k) * directions + i); });
    }
  }
}

template <class Stored, class Bits = Stored>
constexpr Transposer<Stored> kTransposer = {cells_to_rows<Stored, Bits>, rows_to_cells<Stored, Bits>};

}  // namespace
}  // namespace lbm::cpu
