#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "lbm/grid.hpp"
#include "lbm/physics/lattice.hpp"
#include "lbm/physics/links.hpp"

namespace lbm {

using HostLinkRecord = LinkRecord<double, kMaxDirections>;

/// The links of one fluid cell that end on one body.
struct BodyLinks {
  std::uint32_t cell = 0;  ///< x + nx * row, within the plane
  std::uint32_t body = 0;
  Links links = 0;
};

/// The geometry of one plane, as the back ends take it.
struct PlaneLinks {
  std::vector<CellCode> codes;          ///< x + nx * row; a record's number counts within this plane
  std::vector<HostLinkRecord> records;  ///< cells with equal records share one
  std::vector<BodyLinks> bodies;        ///< ordered by body, then by cell
};

/// Consecutive planes. Equal planes share one object, so a cavity of any depth takes three.
using SlabLinks = std::vector<std::shared_ptr<const PlaneLinks>>;

}  // namespace lbm
