#pragma once

#include <string>

#include "backend/open_backend.hpp"
#include "geometry/scene.hpp"
#include "lbm/results.hpp"
#include "run/initial_state.hpp"

namespace lbm {

/// A case with its device and geometry: all that can be checked before the grid is allocated.
struct PreparedCase {
  explicit PreparedCase(const Case& checked, bool may_use_gpu = true)
      : setup(checked), placement(place(checked, may_use_gpu)), scene(checked, placement.threads) {
    check_initial_frame(setup);
  }

  Provenance provenance(const std::string& command) const {
    return {setup.resolved, LBM_VERSION, command, placement.device};
  }

  const Case& setup;
  Placement placement;
  Scene scene;
};

}  // namespace lbm
