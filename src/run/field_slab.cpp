#include "run/field_slab.hpp"

#include <algorithm>

#include "lbm/physics/unroll.hpp"
#include "run/slabs.hpp"

namespace lbm {
namespace {

using Velocity = std::array<float, 3>;

class Differences {
 public:
  Differences(const Case& setup, const FieldSlab& slab)
      : grid_(setup.grid),
        slab_(slab),
        strides_{1, grid_.cells[0], grid_.cells[0] * grid_.cells[1]},
        per_two_cells_(static_cast<float>(0.5 / setup.units.dx)) {}

  std::int64_t slot_of(const CellIndex& cell) const {
    return grid_.number_of(cell) - slab_.planes.begin * grid_.plane_cells();
  }

  /// The velocity's derivative along `axis` at the fluid cell in `slot`, whose coordinate on that axis is `at`.
  Velocity along(int axis, std::int64_t slot, std::int64_t at) const {
    const std::int64_t before = slot - strides_[axis];
    const std::int64_t after = slot + strides_[axis];
    const bool is_inner = at > 0 && at + 1 < grid_.cells[axis] && (slab_.solid[before] | slab_.solid[after]) == 0;
    return is_inner ? central(&slab_.velocity[3 * before], &slab_.velocity[3 * after]) : at_edge(axis, slot, at);
  }

 private:
  Velocity central(const float* before, const float* after) const {
    return {(after[0] - before[0]) * per_two_cells_, (after[1] - before[1]) * per_two_cells_,
            (after[2] - before[2]) * per_two_cells_};
  }

  Velocity at_edge(int axis, std::int64_t slot, std::int64_t at) const {
    const float* before = neighbour(axis, slot, at, -1);
    const float* after = neighbour(axis, slot, at, 1);
    if (before != nullptr && after != nullptr) return central(before, after);
    Velocity slope{};
    if (before != nullptr || after != nullptr) {
      const std::int64_t side = after != nullptr ? 1 : -1;
      const float* own = &slab_.velocity[3 * slot];
      const float* near = after != nullptr ? after : before;
      const float* far = neighbour(axis, slot, at, 2 * side);
      for (int a = 0; a < 3; ++a) {
        const float rise = far != nullptr ? 4 * (near[a] - own[a]) - (far[a] - own[a]) : 2 * (near[a] - own[a]);
        slope[a] = static_cast<float>(side) * rise * per_two_cells_;
      }
    }
    return slope;
  }

  /// Its velocity, or null if it is no fluid cell.
  const float* neighbour(int axis, std::int64_t slot, std::int64_t at, std::int64_t offset) const {
    std::int64_t to = at + offset;
    if (axis != grid_.dimensions - 1 && (to < 0 || to >= grid_.cells[axis])) {
      if (!grid_.periodic[axis]) return nullptr;
      to = wrap(to, grid_.cells[axis]);
    }
    slot += (to - at) * strides_[axis];
    return slab_.solid[slot] == 0 ? &slab_.velocity[3 * slot] : nullptr;
  }

  const Grid& grid_;
  const FieldSlab& slab_;
  CellIndex strides_;
  float per_two_cells_;
};

/// Half of the squared rotation rate minus the squared strain rate (Hunt, Wray & Moin 1988), which is -tr(G G) / 2.
float q_criterion_of(const std::array<Velocity, 3>& gradient) {
  float trace = 0;
  unroll<3>([&](auto i) { unroll<3>([&](auto j) { trace += gradient[i][j] * gradient[j][i]; }); });
  return -trace / 2;
}

}  // namespace

void FieldSlab::read(const Case& setup, Backend& backend, PlaneRange wanted, Statistic statistic) {
  const Grid& grid = setup.grid;
  const std::int64_t plane_cells = grid.plane_cells();
  planes = wanted;
  velocity.resize(3 * planes.size() * plane_cells);
  pressure.resize(planes.size() * plane_cells);
  solid.resize(planes.size() * plane_cells);
  for (std::int64_t plane = planes.begin; plane < planes.end;) {
    const std::int64_t source = wrap(plane, grid.planes());
    const std::int64_t count = std::min(planes.end - plane, grid.planes() - source);
    const std::int64_t first = (plane - planes.begin) * plane_cells;
    const std::int64_t cells = count * plane_cells;
    if (source == plane || grid.periodic[grid.dimensions - 1]) {
      backend.read_fields({source, source + count}, statistic,
                          {setup.units.velocity(), setup.units.pressure_per_density(),
                           std::span(velocity).subspan(3 * first, 3 * cells), std::span(pressure).subspan(first, cells),
                           std::span(solid).subspan(first, cells)});
    } else {
      std::fill_n(solid.begin() + first, cells, 1);
    }
    plane += count;
  }
  if (setup.units.pressure_datum == 0 || statistic == Statistic::rms) return;
  for (std::size_t cell = 0; cell < pressure.size(); ++cell) {
    if (solid[cell] == 0) pressure[cell] = static_cast<float>(pressure[cell] + setup.units.pressure_datum);
  }
}

void derive_fields(const Case& setup, const FieldSlab& slab, const CellRegion& region, std::span<float> vorticity,
                   std::span<float> q_criterion, int threads) {
  const Differences differences(setup, slab);
  const std::int64_t width = region.end[0] - region.begin[0];
  const std::int64_t height = region.end[1] - region.begin[1];
#pragma omp parallel for num_threads(threads)
  for (std::int64_t line = 0; line < height * (region.end[2] - region.begin[2]); ++line) {
    CellIndex cell{region.begin[0], region.begin[1] + line % height, region.begin[2] + line / height};
    std::int64_t slot = differences.slot_of(cell);
    for (std::int64_t i = line * width; cell[0] < region.end[0]; ++cell[0], ++slot, ++i) {
      std::array<Velocity, 3> gradient{};  // [axis][component]
      unroll<3>([&](auto a) {
        if (a < setup.grid.dimensions && slab.solid[slot] == 0) gradient[a] = differences.along(a, slot, cell[a]);
      });
      if (!vorticity.empty()) {
        unroll<3>([&](auto a) {
          vorticity[3 * i + a] = gradient[(a + 1) % 3][(a + 2) % 3] - gradient[(a + 2) % 3][(a + 1) % 3];
        });
      }
      if (!q_criterion.empty()) q_criterion[i] = q_criterion_of(gradient);
    }
  }
}

}  // namespace lbm
