// Launched with one block of kTile x kTileThreadRows threads per tile.

#include "probe/device/transpose.hpp"

using namespace lbm::probe;

template <class Move>
LBM_INLINE void move_tile(const Matrices& matrices) {
  constexpr int kEach = kTile / kTileThreadRows;
  const Move move(matrices, blockIdx.x, blockIdx.y);
  const int x = threadIdx.x;
  const int y = threadIdx.y;

  unsigned values[kEach];
  lbm::unroll<kEach>([&](int k) { values[k] = move.read(x, y + k * kTileThreadRows); });
  if constexpr (Move::kStaged) {
    __shared__ typename Move::Tile tile;
    lbm::unroll<kEach>([&](int k) { tile[y + k * kTileThreadRows][x] = values[k]; });
    __syncthreads();
    lbm::unroll<kEach>([&](int k) { move.write_from(tile, x, y + k * kTileThreadRows); });
  } else {
    lbm::unroll<kEach>([&](int k) { move.write_directly(x, y + k * kTileThreadRows, values[k]); });
  }
}

extern "C" __global__ void tile_copy(Matrices matrices) { move_tile<TileCopy>(matrices); }
extern "C" __global__ void shared_copy(Matrices matrices) { move_tile<SharedCopy>(matrices); }
extern "C" __global__ void naive(Matrices matrices) { move_tile<NaiveTranspose>(matrices); }
extern "C" __global__ void coalesced(Matrices matrices) { move_tile<CoalescedTranspose>(matrices); }
extern "C" __global__ void padded(Matrices matrices) { move_tile<PaddedTranspose>(matrices); }
extern "C" __global__ void coarse_grained(Matrices matrices) { move_tile<CoarseHalf>(matrices); }
extern "C" __global__ void fine_grained(Matrices matrices) { move_tile<FineHalf>(matrices); }
extern "C" __global__ void diagonal(Matrices matrices) { move_tile<DiagonalTranspose>(matrices); }
