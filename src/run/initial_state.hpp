#pragma once

#include "backend/backend.hpp"
#include "lbm/case.hpp"

namespace lbm {

/// Gives the back end the case's fields at step 0. Throws InputError for values that the lattice cannot hold.
void set_initial_state(const Case& setup, Backend& backend, int threads);

/// Throws InputError if `initial.from` names a frame that cannot start this case.
void check_initial_frame(const Case& setup);

}  // namespace lbm
