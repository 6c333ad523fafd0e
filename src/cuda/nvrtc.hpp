#pragma once

#include <map>
#include <string>

#include "cuda/compiler.hpp"

namespace lbm::cuda {

/// Texts by the name that includes them.
using Sources = std::map<std::string, std::string>;

/// The device code that the build has put into the binary.
const Sources& embedded_sources();

/// 1300 for 13.0; 0 if it is not installed.
int nvrtc_version();

/// The newest architecture that NVRTC knows and whose code runs on this one; 0 if there is none.
int nvrtc_target(int architecture);

Binary run_nvrtc(const std::string& text, const Sources& headers, int architecture);

}  // namespace lbm::cuda
