#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backend/engine.hpp"

namespace lbm::cpu {

enum class RowKind : std::uint8_t {
  clear,  ///< no link is cut, except by plain walls on the x faces
  walled,
  solid,
};

/// Tells the rows whose cell codes need not be read.
class RowKinds {
 public:
  explicit RowKinds(const EngineSetup& setup) : setup_(setup) {
    if (!setup.problem.features.walls) return;
    const Shape& shape = setup.shape;
    std::vector<CellCode> clear(shape.nx, 0);
    with_lattice(setup.problem.lattice, [&]<class L>(L /*lattice*/) {
      for (int i = 1; i < L::Q && !shape.periodic_x; ++i) {
        const int face = L::c(i, 0) > 0 ? 0 : 1;
        const bool is_cut = L::c(i, 0) != 0 && (setup.problem.features.slip_faces >> face & 1) == 0;
        (face == 0 ? clear.front() : clear.back()) |= is_cut ? 1U << i : 0;
      }
    });
    kinds_.resize(setup.geometry.codes.size() / shape.pitch);
#pragma omp parallel for schedule(static) num_threads(setup.threads)
    for (std::size_t row = 0; row < kinds_.size(); ++row) {
      const CellCode* const codes = &setup.geometry.codes[row * shape.pitch];
      const bool is_solid = std::all_of(codes, codes + shape.nx, [](CellCode code) { return code == kSolid; });
      kinds_[row] = is_solid                                        ? RowKind::solid
                    : std::equal(clear.begin(), clear.end(), codes) ? RowKind::clear
                                                                    : RowKind::walled;
    }
  }

  /// Only with walls.
  RowKind at(int row, int plane) const { return kinds_[setup_.geometry.row_number(setup_.shape, row, plane)]; }

 private:
  const EngineSetup& setup_;
  std::vector<RowKind> kinds_;  ///< as FlatGeometry numbers its rows
};

}  // namespace lbm::cpu
