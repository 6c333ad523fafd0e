#pragma once

#include "cuda/device/arguments.hpp"
#include "lbm/physics/layout.hpp"
#include "lbm/physics/storage.hpp"

// The types that a program is built for. The host defines the macros.
namespace lbm::cuda {

using L = LBM_LATTICE;
using Layout = LBM_LAYOUT;
using Stored = LBM_STORED;
using Codec = Storage<Stored>;
using Real = Codec::Real;
using Record = LinkRecord<Real, L::Q>;
constexpr int Q = L::Q;

}  // namespace lbm::cuda
