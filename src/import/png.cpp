#include <png.h>

#include <algorithm>

#include "import/image_formats.hpp"
#include "import/input_file.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

constexpr std::int64_t kBestCompression = 1032;  // of deflate

/// Uses libpng's full interface, since the simplified one corrects gamma, which would change the labels.
class PngReader {
 public:
  explicit PngReader(const std::filesystem::path& file)
      : file_(file),
        png_(png_create_read_struct(
            PNG_LIBPNG_VER_STRING, nullptr, [](png_structp png, png_const_charp) { png_longjmp(png, 1); },
            [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw SystemError("libpng cannot start");
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // check_page has ours
    png_set_read_fn(png_, &file_.stream, [](png_structp png, png_bytep target, std::size_t count) {
      auto& stream = *static_cast<std::ifstream*>(png_get_io_ptr(png));
      if (!stream.read(reinterpret_cast<char*>(target), static_cast<std::streamsize>(count)))
        png_error(png, "truncated");
    });
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  void read(Segmenter& segmenter) {
    guarded([this] { png_read_info(png_, info_); });
    const CellIndex shape{png_get_image_width(png_, info_), png_get_image_height(png_, info_), 1};
    check_page(shape[0], shape[1]);
    if (shape[1] * row_bytes() > kBestCompression * file_.size) refuse_damaged();
    segmenter.expect(shape);
    guarded([this] { choose_pixel_format(); });

    std::vector<char> pixels(shape[1] * row_bytes());
    std::vector<png_bytep> rows(shape[1]);
    for (std::int64_t y = 0; y < shape[1]; ++y) rows[y] = reinterpret_cast<png_bytep>(&pixels[y * row_bytes()]);
    guarded([&] { png_read_image(png_, rows.data()); });

    const int channels = png_get_channels(png_, info_);
    const ScalarType type = png_get_bit_depth(png_, info_) == 16 ? ScalarType::uint16 : ScalarType::uint8;
    if (channels > 1) {
      segmenter.add_colours(pixels.data(), shape[0] * shape[1], channels);
    } else {
      segmenter.add(type, pixels.data(), shape[0] * shape[1]);
    }
  }

 private:
  [[noreturn]] static void refuse_damaged() {
    throw InputError("this is no PNG file, or a truncated or damaged one. Save or copy it again");
  }

  /// libpng leaves `step` by longjmp when it fails, so `step` must own nothing.
  template <class Step>
  void guarded(Step step) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse_damaged();
    step();
  }

  std::int64_t row_bytes() const { return static_cast<std::int64_t>(png_get_rowbytes(png_, info_)); }

  /// One grey level, one palette index, or 8-bit colour. A palette of greys counts by its levels, as viewers show it.
  void choose_pixel_format() {
    png_colorp palette = nullptr;
    int entries = 0;
    const int colour_type = png_get_color_type(png_, info_);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) {
      png_get_PLTE(png_, info_, &palette, &entries);
      const auto grey = [](const png_color& c) { return c.red == c.green && c.green == c.blue; };
      if (std::all_of(palette, palette + entries, grey)) png_set_palette_to_rgb(png_);
    }
    if ((colour_type & PNG_COLOR_MASK_COLOR) != 0) png_set_strip_16(png_);
    png_set_packing(png_);
    png_set_strip_alpha(png_);
    png_set_swap(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
  }

  InputFile file_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

void read_png(const std::filesystem::path& file, Segmenter& segmenter) { PngReader(file).read(segmenter); }

}  // namespace lbm::formats
