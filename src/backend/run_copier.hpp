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

/// Copies from memory to the rows, or the other way if the rows are const.
template <class Layout, class InMemory, class InRows>
void copy_run(InMemory* memory, const CellRun& run, InRows* const* rows) {
  for_each_piece<Layout>(run, [=](std::int64_t index, int i, std::int64_t place, std::int64_t count) LBM_LAMBDA {
    const std::size_t bytes = (Layout::kContiguous == 1 ? 1 : count) * sizeof(InRows);
    if constexpr (std::is_const_v<InRows>) {
      std::memcpy(memory + index, rows[i] + place, bytes);
    } else {
      std::memcpy(rows[i] + place, memory + index, bytes);
    }
  });
}

template <class Layout, class Stored>
RunCopier<Stored> run_copier() {
  return {copy_run<Layout, const Stored, Stored>, copy_run<Layout, Stored, const Stored>};
}

}  // namespace lbm
