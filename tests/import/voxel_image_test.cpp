#include "import/voxel_image.hpp"

#include <gmock/gmock.h>
#include <png.h>
#include <tiffio.h>

#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

VoxelSource source_of(const std::filesystem::path& file, std::vector<std::int64_t> solid = {}) {
  VoxelSource source;
  source.file = file;
  source.solid = std::move(solid);
  return source;
}

std::string refusal(const VoxelSource& source) {
  return test::refusal_of([&] { read_voxel_image(source); });
}

class Image : public testing::Test {
 protected:
  static constexpr int kWidth = 21, kHeight = 18;
  static bool pattern(int x, int y, int z) { return (x + 2 * y + 3 * z) % 5 == 0; }

  template <class Value>
  VoxelSource raw(const std::vector<Value>& values, CellIndex shape, VoxelType type = VoxelType::uint8) {
    VoxelSource source = source_of(
        folder_.write("a.raw", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)}));
    source.shape = shape;
    source.type = type;
    return source;
  }

  /// The pattern, as label 1 among zeros.
  std::filesystem::path tiff(int pages, int bits, bool tiled, const char* mode = "w") {
    std::filesystem::path file = folder_ / "a.TIF";
    TIFF* out = TIFFOpen(file.c_str(), mode);
    for (int z = 0; z < pages; ++z) {
      for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, kWidth},
                                       {TIFFTAG_IMAGELENGTH, kHeight},
                                       {TIFFTAG_BITSPERSAMPLE, bits},
                                       {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                       {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}) {
        TIFFSetField(out, tag, value);
      }
      tiled ? write_tiles(out, z, bits) : write_rows(out, z, bits);
      TIFFWriteDirectory(out);
    }
    TIFFClose(out);
    return file;
  }

  std::filesystem::path png(std::uint32_t format, const void* pixels, const void* palette = nullptr) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = image.height = image.colormap_entries = 2;
    image.format = format;
    std::filesystem::path file = folder_ / "a.png";
    EXPECT_TRUE(png_image_write_to_file(&image, file.c_str(), 0, pixels, 0, palette));
    return file;
  }

  test::ScratchFolder folder_;

 private:
  static std::vector<std::uint8_t> block(int x0, int y0, int z, int width, int height, int bits) {
    std::vector<std::uint8_t> bytes((width * height * bits + 7) / 8);
    for (int k = 0; k < width * height; ++k) {
      if (pattern(x0 + k % width, y0 + k / width, z)) bytes[k * bits / 8] |= bits == 1 ? 0x80 >> k % 8 : 1;
    }
    return bytes;
  }
  static void write_rows(TIFF* out, int z, int bits) {
    for (int y = 0; y < kHeight; ++y) TIFFWriteScanline(out, block(0, y, z, kWidth, 1, bits).data(), y);
  }
  static void write_tiles(TIFF* out, int z, int bits) {
    TIFFSetField(out, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(out, TIFFTAG_TILELENGTH, 16);
    for (const int y : {0, 16}) {
      for (const int x : {0, 16}) TIFFWriteTile(out, block(x, y, z, 16, 16, bits).data(), x, y, 0, 0);
    }
  }
};

TEST_F(Image, RawValuesOfAnyTypeAreLabels) {
  VoxelSource source = raw<std::int32_t>({0, -3, 70000, 5}, {2, 1, 2}, VoxelType::int32);
  source.solid = {-3, 70000};
  EXPECT_THAT(read_voxel_image(source).solid, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(read_voxel_image(source).labels, ElementsAre(-3, 0, 5, 70000));
  EXPECT_THAT(read_voxel_image(raw<float>({255, 0}, {2, 1, 1}, VoxelType::float32)).solid, ElementsAre(1, 0));
  EXPECT_THAT(refusal(raw<float>({0.5, 0}, {2, 1, 1}, VoxelType::float32)), HasSubstr("Segment"));
}

TEST_F(Image, MirroringDoublesAxes) {
  VoxelSource source = raw<std::uint8_t>({1, 0, 0, 0}, {2, 1, 2});
  source.mirror = {true, false, true};
  const VoxelImage image = read_voxel_image(source);
  EXPECT_THAT(image.shape, ElementsAre(4, 1, 4));
  EXPECT_THAT(image.solid, ElementsAre(1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1));
}

TEST_F(Image, WrongSizesAndLabelsAreRefused) {
  EXPECT_THAT(refusal(raw(std::vector<std::uint8_t>(3071), {24, 16, 8})), AllOf(HasSubstr("3071"), HasSubstr("3072")));
  EXPECT_THAT(refusal(raw<std::uint8_t>({0}, {1 << 30, 1 << 30, 1 << 30})), HasSubstr("needs 1 to"));
  EXPECT_THAT(refusal(raw<std::uint8_t>({0, 1, 2}, {3, 1, 1})), HasSubstr("0, 1, 2. Say which"));
  VoxelSource source = raw<std::uint8_t>({0, 255}, {2, 1, 1});
  source.solid = {1};
  EXPECT_THAT(refusal(source), HasSubstr("labels found are 0, 255"));
  source.shape.reset();
  EXPECT_THAT(refusal(source), HasSubstr("Add `shape"));
  source.file = tiff(2, 8, false);
  source.shape = {kHeight, kWidth, 2};
  EXPECT_THAT(refusal(source), HasSubstr("is 21 x 18 x 2, but"));
}

TEST_F(Image, TiffStacksKeepTheirOrderAndSinglePagesStandUpright) {
  for (const int pages : {1, 3}) {
    std::vector<std::uint8_t> expected;
    for (int k = 0; k < kWidth * kHeight * pages; ++k) {
      const int y = k / kWidth % kHeight;
      expected.push_back(pattern(k % kWidth, pages == 1 ? kHeight - 1 - y : y, k / kWidth / kHeight) ? 1 : 0);
    }
    for (const int bits : {1, 8, 16, 32}) {
      for (const bool tiled : {false, true}) {
        const VoxelImage image = read_voxel_image(source_of(tiff(pages, bits, tiled, tiled ? "w8" : "wb"), {1}));
        EXPECT_THAT(image.shape, ElementsAre(kWidth, kHeight, pages));
        EXPECT_EQ(image.solid, expected) << bits << " bits, tiled: " << tiled;
      }
    }
  }
}

TEST_F(Image, PngsStandUprightInEveryPixelFormat) {
  const auto expect_top_left = [](const std::filesystem::path& file, std::int64_t label) {
    EXPECT_THAT(read_voxel_image(source_of(file, {label})).solid, ElementsAre(0, 0, 1, 0)) << label;
  };
  using Bytes = std::vector<std::uint8_t>;
  expect_top_left(png(PNG_FORMAT_GRAY, Bytes{7, 0, 0, 0}.data()), 7);
  expect_top_left(png(PNG_FORMAT_LINEAR_Y, std::vector<std::uint16_t>{300, 0, 0, 0}.data()), 300);
  expect_top_left(png(PNG_FORMAT_RGB, Bytes{255, 0, 0, 9, 9, 9, 9, 9, 9, 9, 9, 9}.data()), 0xff0000);
  expect_top_left(png(PNG_FORMAT_GA, Bytes{7, 255, 0, 255, 0, 255, 0, 255}.data()), 7);
  expect_top_left(png(PNG_FORMAT_RGB_COLORMAP, Bytes{1, 0, 0, 0}.data(), Bytes{255, 255, 255, 0, 0, 0}.data()), 0);
  expect_top_left(png(PNG_FORMAT_RGB_COLORMAP, Bytes{1, 0, 0, 0}.data(), Bytes{0, 0, 255, 255, 0, 0}.data()), 1);
}

TEST_F(Image, EveryTruncationIsRefusedOrLosesNothing) {
  for (const auto& file : {tiff(3, 8, false), png(PNG_FORMAT_GRAY, std::array<std::uint8_t, 4>{1}.data())}) {
    const VoxelImage whole = read_voxel_image(source_of(file));
    for (auto size = std::filesystem::file_size(file); size-- > 0;) {
      std::filesystem::resize_file(file, size);
      if (!refusal(source_of(file)).empty()) continue;
      EXPECT_EQ(read_voxel_image(source_of(file)).solid.size(), whole.solid.size()) << file << " of " << size;
    }
  }
}

}  // namespace
}  // namespace lbm
