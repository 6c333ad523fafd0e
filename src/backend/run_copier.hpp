#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "lbm/physics/layout.hpp"

namespace lbm {

/// Consecutive storage slots, in an array of `cells` slots with `directions` populations each.
struct CellRun {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t cells = 0;
  int directions = 0;
};

/// Copies a run of cells between main memory and one plain array per direction.
template <class Stored>
struct RunCopier {
  void (*read)(const Stored* memory, const CellRun& run, Stored* const* rows) = nullptr;
  void (*write)(Stored* memory, const CellRun& run, const Stored* const* rows) = nullptr;
};

/// Calls copy(index in memory, direction, place in the run, count) for contiguous pieces that cover the run.
template <class Layout, class Copy>
LBM_INLINE void for_each_piece(const CellRun run, Copy&& copy) {
  // A block at a time, so that the lines of an interleaved layout stay in the first-level cache.
  constexpr std::int64_t kBlock = std::max(Layout::kContiguous, kRowAlignment);
  constexpr std::int64_t kPiece = Layout::kContiguous;
  const std::int64_t end = run.first + run.count;
  for (std::int64_t begin = run.first; begin < end;) {
    const std::int64_t stop = std::min(end, (begin / kBlock + 1) * kBlock);
    for (int i = 0; i < run.directions; ++i) {
      const auto piece = [&](std::int64_t cell, std::int64_t count) LBM_LAMBDA {
        copy(Layout::index_f(cell, i, run.cells, run.directions), i, cell - run.first, count);
      };
      if (stop - begin == kBlock) {
#pragma GCC unroll 32
        for (std::int64_t at = 0; at < kBlock; at += kPiece) piece(begin + at, kPiece);
      } else {
        for (std::int64_t cell = begin; cell < stop; cell = (cell / kPiece + 1) * kPiece) {
          piece(cell, std::min(stop, (cell / kPiece + 1) * kPiece) - cell);
        }
      }
    }
    begin = stop;
  }
}

/// Whether a cell's directions lie side by side, so that copying a run is a transposition.
template <class Layout>
constexpr bool keeps_cells_together() {
  for (int cell = 0; cell < 2 * kRowAlignment; ++cell) {
    for (int i = 0; i < 9; ++i) {
      if (Layout::index_f(cell, i, 1024, 9) != Layout::index_f(cell, 0, 1024, 9) + i) return false;
    }
  }
  return true;
}

/// Transposes 4 x 4 values of `Bytes` each between from(k) and to(k), in vector registers.
template <std::size_t Bytes, class From, class To>
LBM_INLINE void transpose_quads(const From& from, const To& to) {
  if constexpr (Bytes == 8) {  // the baseline instruction set has no vectors this wide
    unroll<16>([&](auto k) LBM_LAMBDA { to(k / 4)[k % 4] = from(k % 4)[k / 4]; });
  } else {
    using Bits = std::conditional_t<Bytes == 2, std::uint16_t, float>;
    using Quad [[gnu::vector_size(4 * Bytes)]] = Bits;
    Quad q[4];
    unroll<4>([&](auto k) LBM_LAMBDA { std::memcpy(&q[k], from(k), sizeof(Quad)); });
    const Quad low[2] = {__builtin_shufflevector(q[0], q[1], 0, 4, 1, 5),
                         __builtin_shufflevector(q[2], q[3], 0, 4, 1, 5)};
    const Quad high[2] = {__builtin_shufflevector(q[0], q[1], 2, 6, 3, 7),
                          __builtin_shufflevector(q[2], q[3], 2, 6, 3, 7)};
    q[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    q[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    q[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    q[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
    unroll<4>([&](auto k) LBM_LAMBDA { std::memcpy(static_cast<void*>(to(k)), &q[k], sizeof(Quad)); });
  }
}

/// Copies from memory to the rows, or the other way if the rows are const.
template <class Layout, class InMemory, class InRows>
void copy_run(InMemory* memory, const CellRun& whole, InRows* const* rows) {
  const auto in_order = [](const auto& copy, const auto& in_memory, const auto& in_rows) LBM_LAMBDA {
    if constexpr (std::is_const_v<InRows>) {
      copy(in_rows, in_memory);
    } else {
      copy(in_memory, in_rows);
    }
  };
  const CellRun run = whole;
  std::int64_t done = 0;
  if constexpr (keeps_cells_together<Layout>()) {
    constexpr std::int64_t kBlock = 16;
    for (; done + kBlock <= run.count; done += kBlock) {
      for (int group = 0; group < run.directions; group += 4) {
        const int i = std::min(group, run.directions - 4);  // the last group overlaps the one before
        InRows* const four[4] = {rows[i] + done, rows[i + 1] + done, rows[i + 2] + done, rows[i + 3] + done};
        unroll<kBlock / 4>([&](auto quad) LBM_LAMBDA {
          in_order([](const auto& from, const auto& to) LBM_LAMBDA { transpose_quads<sizeof(InRows)>(from, to); },
                   [&](int k) LBM_LAMBDA {
                     return memory + Layout::index_f(run.first + done + 4 * quad + k, i, run.cells, run.directions);
                   },
                   [&](int k) LBM_LAMBDA { return four[k] + 4 * quad; });
        });
      }
    }
  }
  for_each_piece<Layout>(
      {run.first + done, run.count - done, run.cells, run.directions},
      [=](std::int64_t index, int i, std::int64_t place, std::int64_t count) LBM_LAMBDA {
        in_order([&](const void* from, void* to)
                     LBM_LAMBDA { std::memcpy(to, from, (Layout::kContiguous == 1 ? 1 : count) * sizeof(InRows)); },
                 memory + index, rows[i] + done + place);
      });
}

template <class Layout, class Stored>
RunCopier<Stored> run_copier() {
  return {copy_run<Layout, const Stored, Stored>, copy_run<Layout, Stored, const Stored>};
}

}  // namespace lbm
