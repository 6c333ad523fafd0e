#pragma once

#include "lbm/physics/unroll.hpp"

// The sequence of kernels follows Ruetsch & Micikevicius, "Optimizing Matrix Transpose in CUDA" (NVIDIA, 2009).
namespace lbm::probe {

constexpr int kTile = 32;
constexpr int kTileThreadRows = 8;  ///< a block of 32 x 8 threads moves a tile, four elements each

/// Two square matrices of 4-byte words, by rows. The side is a multiple of kTile.
struct Matrices {
  unsigned* target;
  const unsigned* source;
  long long side;
};

enum class Staging { none, shared, padded };

/// Moves one tile. A transpose has two halves: tiles swap places, and so do the elements within each tile.
template <Staging Stage, bool SwapsTiles, bool SwapsElements, bool Diagonal = false>
class TileMove {
 public:
  static constexpr bool kStaged = Stage != Staging::none;
  static constexpr bool kSwapsTiles = SwapsTiles;
  static constexpr bool kSwapsElements = SwapsElements;
  /// A 33rd column spreads each column of the tile over all 32 banks of shared memory.
  using Tile = unsigned[kTile][kTile + (Stage == Staging::padded ? 1 : 0)];

  LBM_INLINE TileMove(const Matrices& matrices, unsigned block_x, unsigned block_y) : side_(matrices.side) {
    const long long column = Diagonal ? (block_x + block_y) % static_cast<unsigned>(side_ / kTile) : block_x;
    const long long row = Diagonal ? block_x : block_y;
    source_ = matrices.source + kTile * (column + side_ * row);
    target_ = matrices.target + kTile * (SwapsTiles ? row + side_ * column : column + side_ * row);
  }

  // Consecutive threads differ in x. A staged move keeps what it has read in the tile until all have read.

  LBM_INLINE unsigned read(int x, int y) const { return source_[x + side_ * y]; }

  LBM_INLINE void write_directly(int x, int y, unsigned value) const {
    target_[SwapsElements ? y + side_ * x : x + side_ * y] = value;
  }

  LBM_INLINE void write_from(const Tile& tile, int x, int y) const {
    target_[x + side_ * y] = SwapsElements ? tile[x][y] : tile[y][x];
  }

 private:
  long long side_;
  const unsigned* source_;
  unsigned* target_;
};

using TileCopy = TileMove<Staging::none, false, false>;
using SharedCopy = TileMove<Staging::shared, false, false>;
using NaiveTranspose = TileMove<Staging::none, true, true>;
using CoalescedTranspose = TileMove<Staging::shared, true, true>;
using PaddedTranspose = TileMove<Staging::padded, true, true>;
using CoarseHalf = TileMove<Staging::padded, true, false>;
using FineHalf = TileMove<Staging::padded, false, true>;
using DiagonalTranspose = TileMove<Staging::padded, true, true, true>;

}  // namespace lbm::probe
