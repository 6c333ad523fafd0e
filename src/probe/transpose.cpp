#include "probe/device/transpose.hpp"

#include <fmt/core.h>

#include <utility>

#include "bench/array.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {
namespace {

/// One core does a block's work, in the order of its threads.
template <class Move>
void move_tile(const Move& move) {
  typename Move::Tile tile;
  for (int y = 0; y < kTile; ++y) {
    for (int x = 0; x < kTile; ++x) {
      if constexpr (Move::kStaged) {
        tile[y][x] = move.read(x, y);
      } else {
        move.write_directly(x, y, move.read(x, y));
      }
    }
  }
  for (int y = 0; Move::kStaged && y < kTile; ++y) {
    for (int x = 0; x < kTile; ++x) move.write_from(tile, x, y);
  }
}

template <class Move>
Work move_on(const Testbed& bed, const Matrices& matrices, const std::string& name) {
  const unsigned tiles = bench::blocks_for(matrices.side, kTile);
  if (bed.on_gpu()) {
    const cuda::LaunchShape shape{{tiles, tiles}, {kTile, kTileThreadRows}};
    return [=, kernel = bed.load("probe/device/transpose.cu").kernel(name)] { kernel.launch(shape, matrices); };
  }
  return [=, threads = bed.threads()] {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (unsigned y = 0; y < tiles; ++y) {
      for (unsigned x = 0; x < tiles; ++x) move_tile(Move(matrices, x, y));
    }
  };
}

class MatrixPair {
 public:
  MatrixPair(const Testbed& bed, std::int64_t side)
      : bed_(bed), side_(side), source_(bed, side * side), target_(bed, side * side) {
    source_.fill(bench::own_index);
  }

  template <class Move>
  Variant variant(const std::string& name) const {
    const Work work = move_on<Move>(bed_, {target_.data(), source_.data(), side_}, name);
    return {name, 2 * source_.size() * std::int64_t{sizeof(unsigned)}, work,
            [this, work] { return moves(work, Move::kSwapsTiles, Move::kSwapsElements); }};
  }

 private:
  bool moves(const Work& work, bool swaps_tiles, bool swaps_elements) const {
    const auto origin = [=, side = static_cast<unsigned>(side_)](std::int64_t i) {
      const unsigned x = bench::own_index(i) % side;
      const unsigned y = bench::own_index(i) / side;
      std::pair tile{x / kTile, y / kTile};
      std::pair element{x % kTile, y % kTile};
      if (swaps_tiles) std::swap(tile.first, tile.second);
      if (swaps_elements) std::swap(element.first, element.second);
      return tile.first * kTile + element.first + side * (tile.second * kTile + element.second);
    };
    target_.fill([](std::int64_t) { return ~0U; });
    work();
    return target_.holds(origin);
  }

  const Testbed& bed_;
  std::int64_t side_;
  bench::Array<unsigned> source_;
  bench::Array<unsigned> target_;
};

Comparison compare_transposes(const Lab& lab, std::int64_t side) {
  const MatrixPair pair(lab.bed, side);
  Comparison comparison =
      lab.compare({side, side}, {pair.variant<TileCopy>("tile_copy"), pair.variant<SharedCopy>("shared_copy"),
                                 pair.variant<NaiveTranspose>("naive"), pair.variant<CoalescedTranspose>("coalesced"),
                                 pair.variant<PaddedTranspose>("padded"), pair.variant<CoarseHalf>("coarse_grained"),
                                 pair.variant<FineHalf>("fine_grained"), pair.variant<DiagonalTranspose>("diagonal"),
                                 conversion_variant(lab.bed, side * side)});
  const auto share = [&](const char* name) { return bench::percent_text(comparison.share_of_copy(comparison[name])); };
  comparison.finding = fmt::format(
      "The naive transpose reaches {} of copy speed, the coalesced one {}, the padded one {} and diagonal order {}. "
      "Converting from AoS to SoA reaches {}.",
      share("naive"), share("coalesced"), share("padded"), share("diagonal"), share("aos_to_soa"));
  return comparison;
}

}  // namespace

Probe transpose_probe() {
  return {"transpose", "How close to a copy can data be reordered?",
          "A matrix of 4-byte words moves in tiles of 32x32. The naive transpose writes along columns. The coalesced "
          "one turns each tile in shared memory, and the padded one avoids its bank conflicts. The coarse-grained half "
          "only swaps tiles and the fine-grained half only turns them; diagonal order spreads the tiles in flight over "
          "the memory. On a CPU, a buffer in the first-level cache stands in for shared memory, and has no banks to "
          "avoid. The last row reorders as many D3Q19 populations from AoS to SoA.",
          [](const Sizes& sizes) {
            const std::int64_t side = std::max(sizes.transpose_size, sizes.transpose_small);
            return MemoryNeed{4 * side * side * std::int64_t{sizeof(unsigned)},
                              side == sizes.transpose_size ? "transpose.size" : "transpose.small"};
          },
          [](const Lab& lab, const Sizes& sizes) {
            return std::vector{compare_transposes(lab, sizes.transpose_small),
                               compare_transposes(lab, sizes.transpose_size)};
          }};
}

}  // namespace lbm::probe
