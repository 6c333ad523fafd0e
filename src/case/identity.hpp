#pragma once

#include <filesystem>
#include <string>

#include "lbm/case.hpp"

namespace lbm::reader {

// The texts of Case::identity. Checkpoints store them, so they must not change between versions.

std::string canonical(double value);
std::string canonical(const Vec3& vector);
std::string canonical(const Expression& expression);
std::string canonical(const VectorExpression& vector);
std::string canonical(const std::array<bool, 3>& axes);

/// A hash of the file's bytes.
std::string fingerprint(const std::filesystem::path& file);

}  // namespace lbm::reader
