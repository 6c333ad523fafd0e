#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <string_view>

#include "import/image_formats.hpp"
#include "import/input_file.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

template <class Value>
Value field(TIFF* tiff, ttag_t tag) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

[[noreturn]] void refuse_damaged(std::int64_t page) {
  throw InputError(
      fmt::format("page {} is truncated or damaged, or uses an unknown compression. Save the stack again", page + 1));
}

/// The current page of a file.
class Page {
 public:
  Page(TIFF* tiff, std::int64_t number)
      : tiff_(tiff),
        number_(number),
        width_(field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
        height_(field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
        bits_(field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
        channels_(field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL)),
        type_(scalar_type(field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT))) {
    check_page(width_, height_);
    const bool colour = (channels_ == 3 || channels_ == 4) && bits_ == 8 &&
                        field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB &&
                        field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
    if (!colour && (channels_ != 1 || (bits_ != 1 && !type_))) {
      throw InputError(fmt::format("page {} has {} channels of {} bits. Save the stack as 8-bit or 16-bit grey",
                                   number + 1, channels_, bits_));
    }
  }

  std::int64_t width() const { return width_; }
  std::int64_t height() const { return height_; }

  void read(Segmenter& segmenter) const { TIFFIsTiled(tiff_) != 0 ? read_tiles(segmenter) : read_rows(segmenter); }

 private:
  std::optional<ScalarType> scalar_type(int format) const {
    const char* kind = format == SAMPLEFORMAT_IEEEFP ? "float" : format == SAMPLEFORMAT_INT ? "int" : "uint";
    const auto* name = std::find(kVoxelTypeNames.begin(), kVoxelTypeNames.end(), fmt::format("{}{}", kind, bits_));
    if (name == kVoxelTypeNames.end()) return std::nullopt;
    return static_cast<ScalarType>(name - kVoxelTypeNames.begin());
  }

  void add(const char* pixels, std::int64_t count, Segmenter& segmenter) const {
    if (channels_ > 1) return segmenter.add_colours(pixels, count, channels_);
    if (type_) return segmenter.add(*type_, pixels, count);
    for (std::int64_t x = 0; x < count; ++x) segmenter.add_label(pixels[x / 8] >> (7 - x % 8) & 1);
  }

  void read_rows(Segmenter& segmenter) const {
    std::vector<char> row(TIFFScanlineSize(tiff_));
    for (std::uint32_t y = 0; y < height_; ++y) {
      if (row.empty() || TIFFReadScanline(tiff_, row.data(), y) < 0) refuse_damaged(number_);
      add(row.data(), width_, segmenter);
    }
  }

  void read_tiles(Segmenter& segmenter) const {
    const std::int64_t tile_width = field<std::uint32_t>(tiff_, TIFFTAG_TILEWIDTH);
    const std::int64_t tile_height = field<std::uint32_t>(tiff_, TIFFTAG_TILELENGTH);
    check_page(width_ + tile_width, tile_height);
    if (tile_width == 0 || field<std::uint32_t>(tiff_, TIFFTAG_IMAGEDEPTH) > 1) refuse_damaged(number_);
    const std::int64_t across = (width_ + tile_width - 1) / tile_width;
    const std::int64_t tile_bytes = TIFFTileSize(tiff_);
    std::vector<char> band(across * tile_bytes);
    for (std::int64_t y = 0; y < height_; ++y) {
      for (std::int64_t k = 0; k < across; ++k) {
        char* tile = band.data() + k * tile_bytes;
        if (y % tile_height == 0 && TIFFReadTile(tiff_, tile, k * tile_width, y, 0, 0) <= 0) refuse_damaged(number_);
        add(tile + y % tile_height * TIFFTileRowSize(tiff_), std::min(tile_width, width_ - k * tile_width), segmenter);
      }
    }
  }

  TIFF* tiff_;
  std::int64_t number_;
  std::int64_t width_;
  std::int64_t height_;
  int bits_;
  int channels_;
  std::optional<ScalarType> type_;
};

/// ImageJ lists only the first page of a stack of over 4 GB, and the true number in its description.
std::int64_t pages_announced(TIFF* tiff) {
  const char* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  const std::string_view description = text != nullptr ? text : "";
  constexpr std::string_view kKey = "\nimages=";
  const std::size_t key = description.find(kKey);
  std::int64_t pages = 0;
  if (key != description.npos) std::from_chars(text + key + kKey.size(), text + description.size(), pages);
  return pages;
}

/// libtiff takes a page for the last one if the file ends within the link to the next.
bool has_whole_directory(TIFF* tiff, InputFile& file) {
  const auto start = static_cast<std::int64_t>(TIFFCurrentDirOffset(tiff));
  const bool big = TIFFIsBigTIFF(tiff) != 0;
  std::array<char, 8> count{};
  const int count_bytes = big ? 8 : 2;
  file.stream.seekg(start);
  file.read(count.data(), count_bytes);
  if (TIFFIsBigEndian(tiff) != 0) std::reverse(count.begin(), count.begin() + count_bytes);
  const auto entries = load<std::int64_t>(count.data());
  return start + count_bytes + (big ? 20 * entries + 8 : 12 * entries + 4) <= file.size;
}

/// Visits the pages that are no thumbnails.
template <class Visit>
void for_each_page(TIFF* tiff, Visit visit) {
  std::int64_t pages = 0;
  if (TIFFSetDirectory(tiff, 0) == 0) refuse_damaged(0);
  for (bool more = true; more;) {
    const bool thumbnail = (field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!thumbnail) visit(Page(tiff, pages++));
    more = TIFFLastDirectory(tiff) == 0;
    if (more && TIFFReadDirectory(tiff) == 0) refuse_damaged(pages);
  }
}

/// From the directories alone.
CellIndex shape_of(TIFF* tiff, const std::filesystem::path& file) {
  const std::int64_t announced = pages_announced(tiff);
  CellIndex shape{};
  for_each_page(tiff, [&](const Page& page) {
    if (shape[2] > 0 && (page.width() != shape[0] || page.height() != shape[1])) {
      throw InputError(fmt::format("page {} is {} x {}, but the pages before it are {} x {}", shape[2] + 1,
                                   page.width(), page.height(), shape[0], shape[1]));
    }
    shape = {page.width(), page.height(), shape[2] + 1};
  });
  if (InputFile bytes(file); !has_whole_directory(tiff, bytes)) refuse_damaged(shape[2]);
  if (shape[2] < announced) {
    throw InputError(
        fmt::format("the stack announces {} pages, but lists {}. Save it as raw data", announced, shape[2]));
  }
  return shape;
}

}  // namespace

void read_tiff(const std::filesystem::path& file, Segmenter& segmenter) {
  TIFFSetWarningHandler(nullptr);  // scanners write many private tags
  TIFFSetErrorHandler(nullptr);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(file.c_str(), "rm"), TIFFClose);
  if (!tiff) throw InputError("this is no TIFF file, or a truncated one. Save or copy it again");
  segmenter.expect(shape_of(tiff.get(), file));
  for_each_page(tiff.get(), [&](const Page& page) { page.read(segmenter); });
}

}  // namespace lbm::formats
