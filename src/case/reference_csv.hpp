#pragma once

#include <filesystem>
#include <string_view>

#include "lbm/case.hpp"

namespace lbm::reader {

/// Reads a table whose header names one coordinate and one quantity; other columns are ignored. The rows come back
/// in ascending order. `file` names it in the result and in any InputError.
Reference parse_reference(std::string_view text, const std::filesystem::path& file);

}  // namespace lbm::reader
