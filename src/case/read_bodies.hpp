#pragma once

#include <filesystem>

#include "case/document.hpp"
#include "lbm/case.hpp"

namespace lbm::reader {

/// Adds one entry of `bodies` to the case, whose number of dimensions is known unless the body is an image.
void read_body(const Node& node, const std::filesystem::path& folder, Case& setup);

}  // namespace lbm::reader
