#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <vector>

#include "import/scalars.hpp"
#include "import/voxel_image.hpp"

namespace lbm::formats {

/// Turns a file's labels into solid and fluid as they arrive, so that an image takes one byte per voxel.
class Segmenter {
 public:
  explicit Segmenter(const VoxelSource& source);

  /// Comes before any values. Throws InputError if the shape, or its mirrored one, is past the limits.
  void expect(const CellIndex& shape);
  void add(ScalarType type, const char* values, std::int64_t count);
  /// Pixels of 8-bit red, green, blue and perhaps alpha. A grey counts by its level, another colour as 0xRRGGBB.
  void add_colours(const char* pixels, std::int64_t count, int channels);
  void add_label(std::int64_t label) {
    const bool known = label >= 0 && label < std::ssize(kinds_) && kinds_[label] != kUnseen;
    solid_.push_back(known ? kinds_[label] : classify(label));
  }

  VoxelImage finish();

 private:
  static constexpr std::uint8_t kUnseen = 2;
  std::uint8_t classify(std::int64_t label);

  std::set<std::int64_t> solid_labels_;  // if empty, all but 0
  std::array<bool, 3> mirror_;
  CellIndex shape_{};
  std::set<std::int64_t> found_;
  std::vector<std::uint8_t> kinds_;  // of small labels
  std::vector<std::uint8_t> solid_;
};

/// Throws InputError unless the sizes are positive and within the limits.
void check_shape(const CellIndex& shape);
void check_page(std::int64_t width, std::int64_t height);

// These pass on the values in the file's order.
void read_tiff(const std::filesystem::path& file, Segmenter& segmenter);
void read_png(const std::filesystem::path& file, Segmenter& segmenter);

}  // namespace lbm::formats
