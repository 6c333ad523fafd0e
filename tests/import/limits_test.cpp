// Files past a limit are refused by their headers. They are sparse, so they take no room on the disk.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <tiffio.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "import/mesh_formats.hpp"
#include "import/voxel_image.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

constexpr std::uintmax_t kGiB = 1 << 30;

std::string little_endian(std::uint32_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }
std::string big_endian(std::uint32_t value) { return little_endian(__builtin_bswap32(value)); }

class LimitsDeathTest : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer needs terabytes of addresses";
#endif
  }

  std::filesystem::path sparse(const char* name, const std::string& start, std::uintmax_t bytes) const {
    std::filesystem::path file = folder_.write(name, start);
    std::filesystem::resize_file(file, bytes);
    return file;
  }

  /// Its pages have one row of data each.
  std::filesystem::path tiff(std::uint32_t side, int pages) const {
    std::filesystem::path file = folder_ / "a.tif";
    TIFF* out = TIFFOpen(file.c_str(), "w");
    std::vector<char> row(side);
    for (int page = 0; page < pages; ++page) {
      TIFFSetField(out, TIFFTAG_IMAGEWIDTH, side);
      TIFFSetField(out, TIFFTAG_IMAGELENGTH, side);
      TIFFSetField(out, TIFFTAG_BITSPERSAMPLE, 8);
      TIFFWriteScanline(out, row.data(), 0);
      TIFFWriteDirectory(out);
    }
    TIFFClose(out);
    return file;
  }

  template <class Read>
  [[noreturn]] static void print_error_in_little_memory(Read read) {
    const rlimit limit{kGiB / 2, kGiB / 2};
    setrlimit(RLIMIT_AS, &limit);
    try {
      read();
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
    }
    std::_Exit(0);
  }

  template <class Read>
  static void expect_error(Read read, const char* text) {
    EXPECT_EXIT(print_error_in_little_memory(read), testing::ExitedWithCode(0), testing::HasSubstr(text));
  }
  static void expect_mesh_error(const std::filesystem::path& file, const char* text) {
    expect_error([&] { read_mesh(file); }, text);
  }
  static void expect_image_error(const std::filesystem::path& file, const char* text, VoxelSource source = {}) {
    source.file = file;
    expect_error([&] { read_voxel_image(source); }, text);
  }

 private:
  test::ScratchFolder folder_;
};

TEST_F(LimitsDeathTest, Meshes) {
  for (const std::uint32_t count : {100'000'001U, 160'000'000U}) {
    expect_mesh_error(sparse("a.stl", std::string(80, ' ') + little_endian(count), 84 + std::uintmax_t{50} * count),
                      "more than 100000000 triangles");
  }
  expect_mesh_error(sparse("a.ply", "ply\nformat ascii 1.0\nelement face 100000001\nend_header\n", kGiB),
                    "more than 100000000 triangles");
  expect_mesh_error(sparse("a.obj", "", 8 * kGiB + 1), "the limit is 8589934592");
  expect_mesh_error(sparse("a.ply", "", kGiB), "a.ply: memory ran out while it was read. Decimate it; the limit is");
}

TEST(Limits, TheTrianglesOfAnObjFileAreCountedWithoutKeepingThem) {
  std::istringstream text(
      "f 1 2 3\nv 1 2 3\nf 1/1  2/2 3/3 4/4 \r\nf 1 2 3 # f 4 5 6\nfoo 1 2 3\n# f 1 2 3\nf -1 -2 -3");
  EXPECT_EQ(formats::count_obj_triangles(text), 5);
}

TEST_F(LimitsDeathTest, Images) {
  const std::string header = "IHDR" + big_endian(2'000'000) + big_endian(1000) + std::string("\x08\0\0\0\0", 5);
  const std::string checksum = big_endian(crc32(0, reinterpret_cast<const Bytef*>(header.data()), header.size()));
  expect_image_error(
      sparse("a.png", "\x89PNG\r\n\x1a\n" + big_endian(13) + header + checksum + big_endian(kGiB) + "IDAT", 2 * kGiB),
      "1 to 1073741824 pixels");
  expect_image_error(tiff(40000, 1), "1 to 1073741824 pixels");
  expect_image_error(tiff(32768, 65), "1 to 68719476736 voxels");

  const std::filesystem::path raw = sparse("a.raw", "", 9 * kGiB);
  VoxelSource source;
  source.shape = {3072, 3072, 1024};
  expect_image_error(raw, "a.raw: memory ran out", source);
  source.mirror = {true, true, true};
  expect_image_error(raw, "1 to 68719476736 voxels", source);
}

}  // namespace
}  // namespace lbm
