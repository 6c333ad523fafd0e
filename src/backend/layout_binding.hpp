#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <typeinfo>

#include "lbm/physics/layout.hpp"
#include "lbm/physics/storage.hpp"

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

/// A layout type turned into a value. The CPU's kernels then need not be compiled once per layout.
struct LayoutBinding {
  const std::type_info* type = nullptr;  ///< names it to the GPU's compiler
  std::string device_source;             ///< its definition, if lbm/physics/layout.hpp does not hold it
  std::int64_t (*index_f)(std::int64_t cell, int direction, std::int64_t cells, int directions) = nullptr;
  int contiguous = 1;
  RunCopier<Half> halves;
  RunCopier<float> floats;
  RunCopier<double> doubles;

  const RunCopier<Half>& copier(Half /*type*/) const { return halves; }
  const RunCopier<float>& copier(float /*type*/) const { return floats; }
  const RunCopier<double>& copier(double /*type*/) const { return doubles; }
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

template <class Layout, class Stored>
RunCopier<Stored> run_copier() {
  const auto read = [](const Stored* memory, const CellRun& run, Stored* const* rows) {
    for_each_piece<Layout>(run, [=](std::int64_t index, int i, std::int64_t place, std::int64_t count) LBM_LAMBDA {
      if constexpr (Layout::kContiguous == 1) {
        rows[i][place] = memory[index];
      } else {
        std::memcpy(rows[i] + place, memory + index, count * sizeof(Stored));
      }
    });
  };
  const auto write = [](Stored* memory, const CellRun& run, const Stored* const* rows) {
    for_each_piece<Layout>(run, [=](std::int64_t index, int i, std::int64_t place, std::int64_t count) LBM_LAMBDA {
      if constexpr (Layout::kContiguous == 1) {
        memory[index] = rows[i][place];
      } else {
        std::memcpy(memory + index, rows[i] + place, count * sizeof(Stored));
      }
    });
  };
  return {read, write};
}

template <class Layout>
LayoutBinding bind_layout() {
  return {&typeid(Layout),
          {},
          [](std::int64_t cell, int i, std::int64_t cells, int q) { return Layout::index_f(cell, i, cells, q); },
          Layout::kContiguous,
          run_copier<Layout, Half>(),
          run_copier<Layout, float>(),
          run_copier<Layout, double>()};
}

/// The member of Layouts with this name. Throws InputError.
LayoutBinding layout_named(const std::string& name);

}  // namespace lbm
