#pragma once

#include "backend/device/shape.hpp"

namespace lbm::cuda {

/// What one block marches.
struct Lot {
  int column;
  int band;
  int begin;  ///< planes
  int end;
};

/// Deals the tiles and planes of a pass out to blocks, which start in the order of their numbers.
///
/// The first `uncut` tiles keep all their planes, so they run in and out only once. The others are cut into chunks
/// that fill the last wave. Tiles at the faces are the slowest, so they come first and those in the middle last.
struct Lots {
  int columns;
  int bands;
  bool has_x_faces;
  int begin;
  int end;
  int chunk;
  int uncut;

  LBM_INLINE constexpr int layers() const { return ceil_div(end - begin, chunk); }
  LBM_INLINE constexpr int count() const { return uncut + (columns * bands - uncut) * layers(); }

  LBM_INLINE constexpr Lot operator[](int block) const {
    if (block < uncut) return lot(block, begin, end);
    // Layer by layer, so that neighbours are on the same planes at the same time and share their rims in the cache.
    const int first_inner = uncut > tiles_at_faces() ? uncut : tiles_at_faces();
    const int inner_block = block - uncut - (first_inner - uncut) * layers();
    const int number = inner_block < 0 ? block - uncut : inner_block;
    const int tiles = inner_block < 0 ? first_inner - uncut : columns * bands - first_inner;
    const int from = begin + number / tiles * chunk;
    return lot((inner_block < 0 ? uncut : first_inner) + number % tiles, from, from + chunk < end ? from + chunk : end);
  }

  LBM_INLINE constexpr int tiles_at_faces() const { return has_x_faces && columns > 2 ? 2 * bands : 0; }

  LBM_INLINE constexpr Lot lot(int tile, int from, int to) const {
    const int inner = tile - tiles_at_faces(), skipped = tiles_at_faces() > 0 ? 1 : 0;
    const int column = inner >= 0 ? skipped + inner % (columns - 2 * skipped) : tile < bands ? columns - 1 : 0;
    const int band = inner >= 0 ? inner / (columns - 2 * skipped) : tile;
    return {column, (band + bands / 2) % bands, from, to};
  }
};

}  // namespace lbm::cuda
