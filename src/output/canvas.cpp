#include "output/canvas.hpp"

#include <png.h>

#include <algorithm>

#include "lbm/errors.hpp"

namespace lbm {

Colour mix(Colour from, Colour to, float share) {
  Colour mixed{};
  for (std::size_t c = 0; c < 3; ++c) {
    mixed[c] = static_cast<std::uint8_t>(from[c] + static_cast<int>(share * static_cast<float>(to[c] - from[c])));
  }
  return mixed;
}

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, Colour{255, 255, 255}),
      coverage_(pixels_.size()) {}

void Canvas::cover(Pixel from, Pixel to, float radius) {
  const Pixel along = to - from;
  const float length_squared = std::max(dot(along, along), 1e-6F);
  const float reach = radius + 0.5F;
  const auto first = [reach](float a, float b) { return std::max(0, static_cast<int>(std::min(a, b) - reach)); };
  const auto end = [reach](float a, float b, int size) {
    return std::min(size, static_cast<int>(std::max(a, b) + reach) + 1);
  };
  for (int y = first(from.y, to.y); y < end(from.y, to.y, height_); ++y) {
    for (int x = first(from.x, to.x); x < end(from.x, to.x, width_); ++x) {
      const Pixel offset = Pixel{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F} - from;
      const float distance = (offset - std::clamp(dot(offset, along) / length_squared, 0.0F, 1.0F) * along).length();
      const auto share = static_cast<std::uint8_t>(255 * std::clamp(reach - distance, 0.0F, 1.0F));
      const std::size_t index = static_cast<std::size_t>(y) * width_ + x;
      if (share <= coverage_[index]) continue;
      if (coverage_[index] == 0) covered_.push_back(index);
      coverage_[index] = share;
    }
  }
}

void Canvas::stroke(const std::vector<Path>& paths, float thickness, Colour colour, Colour on_light, float opacity) {
  for (const Path& path : paths) {
    for (std::size_t i = 1; i < path.size(); ++i) cover(path[i - 1], path[i], thickness / 2);
  }
  for (const std::size_t index : covered_) {
    Colour& pixel = pixels_[index];
    const bool light = 3 * pixel[0] + 6 * pixel[1] + pixel[2] > 1650;
    pixel = mix(pixel, light ? on_light : colour, opacity * static_cast<float>(coverage_[index]) / 255);
    coverage_[index] = 0;
  }
  covered_.clear();
}

std::string Canvas::png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw SystemError(std::string("cannot encode a picture: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace lbm
