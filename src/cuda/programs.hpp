#pragma once

#include "backend/engine.hpp"
#include "cuda/compiler.hpp"
#include "cuda/launches.hpp"

namespace lbm::cuda {

/// The kernel `pass`, with the grid's sizes and the case's features as constants.
Program pass_program(const EngineSetup& setup, const Launch& launch);

/// The kernels that run between passes.
Program query_program(const EngineSetup& setup);

}  // namespace lbm::cuda
