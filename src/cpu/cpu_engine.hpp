#pragma once

#include <memory>

#include "backend/engine.hpp"

namespace lbm {

std::unique_ptr<Engine> make_cpu_engine(EngineSetup setup);

}  // namespace lbm
