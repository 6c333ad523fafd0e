#pragma once

#include <memory>

#include "backend/engine.hpp"
#include "cuda/runtime.hpp"

namespace lbm {

/// The GPU with this index. Throws SystemError if there is none, naming those there are.
const cuda::Gpu& gpu_numbered(int index);

std::unique_ptr<Engine> make_gpu_engine(EngineSetup setup);

}  // namespace lbm
