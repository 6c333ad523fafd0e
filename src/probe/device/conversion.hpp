#pragma once

#include "bench/device/quad.hpp"
#include "lbm/physics/lattice.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm::probe {

/// The 4-byte populations of D3Q19 cells, on their way from AoS to SoA.
struct Conversion {
  static constexpr int kDirections = D3Q19::Q;
  static constexpr int kCellMultiple = 512;  ///< of `cells`; every block size divides it
  unsigned* soa;
  const unsigned* aos;
  long long cells;
};

/// One of `Threads` threads' share in writing a block of `Cells` cells, which `staged` holds as AoS.
/// Each store takes `Width` (1 or 4) cells of one direction, and consecutive threads write consecutive addresses.
template <int Cells, int Threads, int Width>
LBM_INLINE void write_as_soa(const Conversion& conversion, long long block, int thread, const unsigned* staged) {
  constexpr int kQ = Conversion::kDirections;
  constexpr int kPerDirection = Cells / Width;
  constexpr int kStores = kQ * kPerDirection;
  static_assert(Conversion::kCellMultiple % Cells == 0);
  for (int first = 0; first < kStores; first += Threads) {
    const unsigned store = first + thread;
    if (store >= kStores) break;
    const int direction = static_cast<int>(store / kPerDirection);
    const int cell = static_cast<int>(store % kPerDirection) * Width;
    const unsigned* const from = staged + AoS::index_f(cell, direction, Cells, kQ);
    unsigned* const to = conversion.soa + SoA::index_f(block * Cells + cell, direction, conversion.cells, kQ);
    if constexpr (Width == 4) {
      const auto of_cell = [=](int k) LBM_LAMBDA { return from[AoS::index_f(k, 0, Cells, kQ)]; };
      bench::stream(reinterpret_cast<bench::Quad*>(to), {{of_cell(0), of_cell(1), of_cell(2), of_cell(3)}});
    } else {
      *to = *from;
    }
  }
}

}  // namespace lbm::probe
