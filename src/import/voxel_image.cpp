#include "import/voxel_image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "import/image_formats.hpp"
#include "import/input_file.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

std::string text_of(const CellIndex& shape) {
  return fmt::format("{} x {}{}", shape[0], shape[1], shape[2] > 1 ? fmt::format(" x {}", shape[2]) : "");
}

std::string text_of(const std::vector<std::int64_t>& labels) {
  constexpr std::size_t kListed = 12;
  std::string text;
  for (std::size_t k = 0; k < std::min(labels.size(), kListed); ++k)
    text += fmt::format("{}{}", k > 0 ? ", " : "", labels[k]);
  return labels.size() > kListed ? fmt::format("{} and {} more up to {}", text, labels.size() - kListed, labels.back())
                                 : text;
}

void read_raw(const VoxelSource& source, formats::InputFile& file, formats::Segmenter& segmenter) {
  if (!source.shape) throw InputError("a raw file does not say its size. Add `shape: [nx, ny, nz]`");
  const CellIndex& shape = *source.shape;
  formats::check_shape(shape);
  const std::int64_t voxels = shape[0] * shape[1] * shape[2];
  const int size = formats::size_of(source.type);
  if (file.size != voxels * size) {
    throw InputError(fmt::format("the file has {} bytes, but {} voxels of {} take {}. Check `shape` and `type`",
                                 file.size, text_of(shape), kVoxelTypeNames[static_cast<int>(source.type)],
                                 voxels * size));
  }
  segmenter.expect(shape);
  constexpr std::int64_t kChunk = 1 << 16;
  std::vector<char> chunk(kChunk * size);
  for (std::int64_t done = 0; done < voxels; done += kChunk) {
    const std::int64_t count = std::min(kChunk, voxels - done);
    file.read(chunk.data(), count * size);
    segmenter.add(source.type, chunk.data(), count);
  }
}

void check_labels(const std::vector<std::int64_t>& found, const std::vector<std::int64_t>& solid) {
  const auto occurs = [&found](std::int64_t label) { return std::binary_search(found.begin(), found.end(), label); };
  if (solid.empty() && (found.size() != 2 || !occurs(0))) {
    throw InputError(fmt::format("the labels found are {}. Say which are solid with `solid: [...]`", text_of(found)));
  }
  if (!solid.empty() && std::none_of(solid.begin(), solid.end(), occurs)) {
    throw InputError(fmt::format("`solid` lists {}, but the labels found are {}. Choose among these", text_of(solid),
                                 text_of(found)));
  }
}

void turn_upright(VoxelImage& picture) {
  const auto row = [&picture](std::int64_t y) { return picture.solid.begin() + y * picture.shape[0]; };
  for (std::int64_t low = 0, high = picture.shape[1] - 1; low < high; ++low, --high) {
    std::swap_ranges(row(low), row(low + 1), row(high));
  }
}

void mirror(VoxelImage& image, const std::array<bool, 3>& axes) {
  const CellIndex old = image.shape;
  for (int a = 0; a < 3; ++a) image.shape[a] *= axes[a] ? 2 : 1;
  if (image.shape == old) return;
  const auto folded = [&old](std::int64_t index, int a) { return index < old[a] ? index : 2 * old[a] - 1 - index; };
  std::vector<std::uint8_t> solid(image.shape[0] * image.shape[1] * image.shape[2]);
  auto next = solid.begin();
  for (std::int64_t z = 0; z < image.shape[2]; ++z) {
    for (std::int64_t y = 0; y < image.shape[1]; ++y) {
      const auto row = image.solid.begin() + old[0] * (folded(y, 1) + old[1] * folded(z, 2));
      next = std::copy(row, row + old[0], next);
      if (axes[0]) next = std::reverse_copy(row, row + old[0], next);
    }
  }
  image.solid = std::move(solid);
}

VoxelImage read_file(const VoxelSource& source) {
  formats::InputFile file(source.file);
  const std::string extension = formats::extension_of(source.file);
  const auto read_picture = extension == ".png"                           ? formats::read_png
                            : extension == ".tif" || extension == ".tiff" ? formats::read_tiff
                                                                          : nullptr;
  formats::Segmenter segmenter(source);
  const bool is_picture = read_picture != nullptr;
  is_picture ? read_picture(source.file, segmenter) : read_raw(source, file, segmenter);
  VoxelImage image = segmenter.finish();
  if (source.shape && *source.shape != image.shape) {
    throw InputError(fmt::format("the image is {}, but `shape` says {}. Remove `shape`", text_of(image.shape),
                                 text_of(*source.shape)));
  }
  check_labels(image.labels, source.solid);
  if (is_picture && image.shape[2] == 1) turn_upright(image);
  mirror(image, source.mirror);
  return image;
}

}  // namespace

VoxelImage read_voxel_image(const VoxelSource& source) {
  return formats::with_file_named(source.file, "It takes a byte per voxel: crop it, or coarsen it",
                                  [&] { return read_file(source); });
}

}  // namespace lbm
