#pragma once

#include "cpu/populations.hpp"
#include "cpu/row_kinds.hpp"
#include "cpu/stencil.hpp"

namespace lbm::cpu {

/// What all threads share.
template <class Stored>
struct PassContext {
  using Real = typename Storage<Stored>::Real;

  const EngineSetup& setup;
  Populations<Stored>& populations;
  Stencil stencil;
  RowKernels<Real> kernels;
  Parameters<Real> parameters;
  bool beyond_cache;  ///< the grid is too large to stay cached from pass to pass
  RowKinds row_kinds{setup};
};

}  // namespace lbm::cpu
