#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "geometry/cut_links.hpp"
#include "lbm/case.hpp"
#include "run/stencil.hpp"

namespace lbm {

struct SurfaceFit {
  std::vector<Stencil::CellTerm> cells;  ///< empty deep inside a body
  bool in_fluid = false;                 ///< false on or inside a body
};

/// Weights for points next to a body. Interpolating the fluid corners alone is first order there: it misses the
/// pressure difference across a cylinder by 1.5%.
class SurfaceFitter {
 public:
  SurfaceFitter(const Case& setup, const Scene& scene) : setup_(setup), scene_(scene) {}

  /// Whether a body fills one of the cells around `point`, or passes between two of them.
  bool separates(std::span<const Stencil::CellTerm> cells, const Vec3& point);

  /// A quadratic least-squares fit to the nearby fluid cells on the point's side of the body.
  /// `at` is in cells from the first cell's centre.
  SurfaceFit fit_at(const Vec3& at);

 private:
  // Indices may lie beyond a periodic face.
  std::optional<CellIndex> wrapped(CellIndex cell) const;
  bool is_fluid(const CellIndex& cell) const;
  /// Where a wall cuts the link from a fluid cell along lattice direction `direction`, as a fraction of the link.
  std::optional<double> cut_along(const CellIndex& cell, int direction);
  const PlaneLinks& plane(std::int64_t number);

  std::optional<CellIndex> nearest_fluid(const Vec3& at) const;
  bool wall_before(const CellIndex& cell, const Vec3& at);
  std::vector<CellIndex> reachable_from(const CellIndex& seed, const Vec3& at);

  const Case& setup_;
  const Scene& scene_;
  std::map<std::int64_t, std::shared_ptr<const PlaneLinks>> planes_;  ///< those last used
};

}  // namespace lbm
