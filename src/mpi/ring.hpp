#pragma once

#include <memory>

#include "backend/ghost_exchange.hpp"
#include "backend/placement.hpp"

namespace lbm::mpi {

/// The ranks before and after this one, in a ring.
std::unique_ptr<Neighbours> neighbours_of(const Share& share);

}  // namespace lbm::mpi
