#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "import/voxel_image.hpp"

namespace lbm::formats {

static_assert(std::endian::native == std::endian::little, "the readers take this machine's byte order for granted");

/// PLY files hold the same types as images.
using ScalarType = VoxelType;

/// Calls visit(T{}) with the type that `type` names.
template <class Visit>
auto with_scalar(ScalarType type, Visit visit) {
  if (type == ScalarType::uint8) return visit(std::uint8_t{});
  if (type == ScalarType::int8) return visit(std::int8_t{});
  if (type == ScalarType::uint16) return visit(std::uint16_t{});
  if (type == ScalarType::int16) return visit(std::int16_t{});
  if (type == ScalarType::uint32) return visit(std::uint32_t{});
  if (type == ScalarType::int32) return visit(std::int32_t{});
  if (type == ScalarType::float32) return visit(float{});
  return visit(double{});
}

inline int size_of(ScalarType type) {
  return with_scalar(type, [](auto value) { return static_cast<int>(sizeof value); });
}

/// From any alignment.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace lbm::formats
