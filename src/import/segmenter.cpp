#include <fmt/core.h>

#include <cmath>
#include <type_traits>

#include "import/image_formats.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

constexpr std::size_t kMaxLabels = 1 << 20;
constexpr std::int64_t kMaxPixelsPerPage = std::int64_t{1} << 30;

template <class Value>
std::int64_t label_of(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    if (!(std::abs(value) < 1e15) || value != std::floor(value)) {
      throw InputError(fmt::format("the value {} is no whole number, and so no label. Segment the image first", value));
    }
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace

Segmenter::Segmenter(const VoxelSource& source)
    : solid_labels_(source.solid.begin(), source.solid.end()), mirror_(source.mirror), kinds_(1 << 16, kUnseen) {}

void Segmenter::expect(const CellIndex& shape) {
  shape_ = shape;
  CellIndex mirrored = shape;
  for (int a = 0; a < 3; ++a) mirrored[a] *= mirror_[a] ? 2 : 1;
  check_shape(mirrored);
  solid_.reserve(shape[0] * shape[1] * shape[2]);
}

void Segmenter::add(ScalarType type, const char* values, std::int64_t count) {
  with_scalar(type, [&](auto zero) {
    for (std::int64_t k = 0; k < count; ++k) add_label(label_of(load<decltype(zero)>(values + k * sizeof zero)));
  });
}

void Segmenter::add_colours(const char* pixels, std::int64_t count, int channels) {
  for (std::int64_t k = 0; k < count; ++k) {
    const auto rgb = load<std::array<std::uint8_t, 3>>(pixels + k * channels);
    add_label(rgb[0] == rgb[1] && rgb[1] == rgb[2] ? rgb[0] : rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
  }
}

std::uint8_t Segmenter::classify(std::int64_t label) {
  found_.insert(label);
  if (found_.size() > kMaxLabels) {
    throw InputError(fmt::format("the image has more than {} labels. Segment it first, or check `type`", kMaxLabels));
  }
  const std::uint8_t kind = (solid_labels_.empty() ? label != 0 : solid_labels_.contains(label)) ? 1 : 0;
  if (label >= 0 && label < std::ssize(kinds_)) kinds_[label] = kind;
  return kind;
}

VoxelImage Segmenter::finish() { return {shape_, std::move(solid_), {found_.begin(), found_.end()}}; }

void check_shape(const CellIndex& shape) {
  double voxels = 1;
  for (const std::int64_t size : shape) voxels *= size > 0 ? static_cast<double>(size) : 0;
  if (voxels < 1 || voxels > kMaxVoxels) {
    throw InputError(fmt::format("an image needs 1 to {} voxels, but this one is {} x {} x {}", kMaxVoxels, shape[0],
                                 shape[1], shape[2]));
  }
}

void check_page(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > kMaxPixelsPerPage / height) {
    throw InputError(
        fmt::format("a picture needs 1 to {} pixels, but this one is {} x {}", kMaxPixelsPerPage, width, height));
  }
}

}  // namespace lbm::formats
