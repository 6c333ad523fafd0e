#pragma once

#include <array>
#include <vector>

#include "case/expression.hpp"
#include "geometry/cut_links.hpp"
#include "geometry/lattice_space.hpp"

namespace lbm::geometry {

/// Where a link leads, if it wraps at periodic faces and is mirrored by all others.
struct Route {
  CellIndex cell{};    ///< at the other end
  int link = 0;        ///< the same link, as that cell numbers it
  int plane_step = 0;  ///< -1, 0 or 1, before wrapping
  unsigned faces = 0;  ///< one bit for each wall, velocity or pressure face that cuts it
  bool slips = false;
};

/// What the faces of the box do to links. It holds evaluators, so each thread needs its own.
class Faces {
 public:
  explicit Faces(const Case& setup);

  /// Whether the velocity of any face depends on this coordinate.
  bool vary_along(int axis) const { return vary_along_[axis]; }

  Route route(const CellIndex& cell, int link) const;

  /// Enters a link that the given faces cut. It is `blocked` if a body ends its mirror image.
  void cut(const CellIndex& cell, int link, unsigned faces, bool blocked, HostLinkRecord& record);

 private:
  void cut_by_moving(const CellIndex& cell, int link, unsigned faces, bool blocked, HostLinkRecord& record);
  /// One component, in lattice units.
  double velocity(int face, int axis, const Vec3& position);

  const Case& setup_;
  std::vector<Evaluator> velocities_;  // three per face
  std::array<bool, 3> vary_along_{};
  unsigned walls_ = 0;
  unsigned moving_ = 0;
};

}  // namespace lbm::geometry
