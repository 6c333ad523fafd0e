#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm {

constexpr std::int64_t kMaxVoxels = std::int64_t{1} << 36;  ///< 4096 cubed

/// Which voxels of a segmented image are solid.
struct VoxelImage {
  CellIndex shape{1, 1, 1};          ///< shape[2] is 1 for a single picture
  std::vector<std::uint8_t> solid;   ///< 0 or 1, x fastest
  std::vector<std::int64_t> labels;  ///< those that the file holds, ascending
};

/// Of a raw file's values, which are little-endian.
enum class VoxelType { uint8, int8, uint16, int16, uint32, int32, float32, float64 };
/// In the order of VoxelType.
constexpr std::array<std::string_view, 8> kVoxelTypeNames{"uint8",  "int8",  "uint16",  "int16",
                                                          "uint32", "int32", "float32", "float64"};

struct VoxelSource {
  std::filesystem::path file;      ///< .tif, .tiff and .png are pictures; any other file is raw
  std::optional<CellIndex> shape;  ///< a raw file needs it; a picture must match it
  VoxelType type = VoxelType::uint8;
  /// The solid labels. If empty, the image must hold 0 and one other label, which is then the solid one.
  std::vector<std::int64_t> solid;
  std::array<bool, 3> mirror{};  ///< axes to double by appending the mirror image
};

/// A PNG, or a TIFF of one page, stands upright: its top row has the highest y. A stack keeps the order of its data,
/// like a raw file: column, row and page are x, y and z.
/// Throws InputError for a damaged file, a wrong size, or solid labels of which none occurs.
VoxelImage read_voxel_image(const VoxelSource& source);

}  // namespace lbm
