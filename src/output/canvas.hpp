#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace lbm {

/// Pixels from the top left corner; a pixel's centre is at +0.5.
struct Pixel {
  float x = 0;
  float y = 0;

  friend Pixel operator+(Pixel a, Pixel b) { return {a.x + b.x, a.y + b.y}; }
  friend Pixel operator-(Pixel a, Pixel b) { return {a.x - b.x, a.y - b.y}; }
  friend Pixel operator*(float factor, Pixel a) { return {factor * a.x, factor * a.y}; }
  friend float dot(Pixel a, Pixel b) { return a.x * b.x + a.y * b.y; }
  float length() const { return std::sqrt(x * x + y * y); }
};

using Path = std::vector<Pixel>;
using Colour = std::array<std::uint8_t, 3>;

Colour mix(Colour from, Colour to, float share);

/// An image that starts white.
class Canvas {
 public:
  Canvas(int width, int height);

  int width() const { return width_; }
  Colour& at(int x, int y) { return pixels_[static_cast<std::size_t>(y) * width_ + x]; }

  /// Smooth lines. Paths that overlap are painted once. `on_light` replaces `colour` over light pixels.
  void stroke(const std::vector<Path>& paths, float thickness, Colour colour, Colour on_light, float opacity);
  void stroke(const std::vector<Path>& paths, float thickness, Colour colour) {
    stroke(paths, thickness, colour, colour, 1);
  }

  std::string png() const;

 private:
  void cover(Pixel from, Pixel to, float radius);

  int width_;
  int height_;
  std::vector<Colour> pixels_;
  std::vector<std::uint8_t> coverage_;  ///< of the stroke in progress
  std::vector<std::size_t> covered_;
};

}  // namespace lbm
