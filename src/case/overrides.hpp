#pragma once

#include <string>

#include "case/document.hpp"

namespace lbm::reader {

/// Applies "KEY=VALUE". The value is YAML and replaces the key's whole value; null removes the key.
void apply_override(Node& root, const std::string& assignment);

}  // namespace lbm::reader
