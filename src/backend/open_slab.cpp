#include "backend/open_slab.hpp"

#include <cstdio>
#include <cstdlib>

#include "backend/lattice_problem.hpp"
#include "geometry/scene.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

/// LBM_TILE=WIDTHxROWSxPLANES replaces the automatic choice, for experiments.
std::optional<Tile> requested_tile() {
  const char* const text = std::getenv("LBM_TILE");
  if (text == nullptr) return std::nullopt;
  Tile tile;
  if (std::sscanf(text, "%6dx%6dx%6d", &tile.width, &tile.rows, &tile.planes) != 3 || tile.width < 1 || tile.rows < 1 ||
      tile.planes < 1) {
    throw InputError("LBM_TILE must be three positive numbers, such as 32x8x128");
  }
  return tile;
}

}  // namespace

SlabOptions slab_options(const Case& setup, const Placement& placement, int rank) {
  return {placement.storage,
          planes_of_rank(setup.grid.planes(), rank, placement.ranks),
          layout_named(setup.compute.layout),
          placement.on_gpu,
          placement.gpu_index,
          placement.threads,
          setup.compute.fused_steps.has_value(),
          requested_tile()};
}

std::unique_ptr<Slab> open_slab(const Case& setup, const Scene& scene, const SlabOptions& options) {
  return std::make_unique<Slab>(
      lattice_problem(setup, scene), [&](PlaneRange planes) { return scene.links(planes); }, options);
}

}  // namespace lbm
