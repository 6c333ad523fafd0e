#include "output/picture.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "output/canvas.hpp"
#include "output/font.hpp"
#include "output/numbers.hpp"
#include "output/streamlines.hpp"

namespace lbm {
namespace {

constexpr Colour kInk{29, 39, 51};
constexpr Colour kBody{176, 180, 186};
constexpr Colour kNotFinite{255, 0, 255};
constexpr float kTextHeight = 11;
constexpr int kMaxWidth = 980;
constexpr int kMaxHeight = 640;
constexpr int kMinSide = 110;  ///< a thinner box is stretched
constexpr int kTop = 58;

/// Viridis, by Nathaniel J. Smith, Stefan van der Walt and Eric Firing (CC0), at every sixteenth of its range.
Colour viridis(double share) {
  constexpr Colour kStops[] = {{68, 1, 84},    {72, 24, 106},  {71, 45, 123},  {66, 64, 134},  {59, 82, 139},
                               {51, 99, 141},  {44, 114, 142}, {38, 130, 142}, {33, 145, 140}, {31, 160, 136},
                               {40, 174, 128}, {63, 188, 115}, {94, 201, 98},  {132, 212, 75}, {173, 220, 48},
                               {216, 226, 25}, {253, 231, 37}};
  if (!std::isfinite(share)) return kNotFinite;
  const double position = 16 * std::clamp(share, 0.0, 1.0);
  const int stop = std::min(static_cast<int>(position), 15);
  return mix(kStops[stop], kStops[stop + 1], static_cast<float>(position - stop));
}

/// The two cells around a point, along one axis.
struct Between {
  std::int64_t low = 0;
  std::int64_t high = 0;
  float share = 0;  ///< of `high`

  /// `fraction` is of the whole axis.
  Between(float fraction, std::int64_t cells) {
    const double position =
        std::clamp(fraction * static_cast<double>(cells) - 0.5, 0.0, static_cast<double>(cells - 1));
    low = static_cast<std::int64_t>(position);
    high = std::min(low + 1, cells - 1);
    share = static_cast<float>(position - static_cast<double>(low));
  }
};

struct Range {
  double min = 0;
  double max = 0;
};

Range finite_range(const std::vector<float>& values) {
  Range range{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  for (const double value : values) {
    if (std::isfinite(value)) range = {std::min(range.min, value), std::max(range.max, value)};
  }
  return range.min <= range.max ? range : Range{};
}

/// To two digits, so that a top speed of 0.996 gives a scale that ends on 1.
double rounded_up(double value) {
  if (value <= 0) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return unit * std::ceil(value / unit - 1e-4);
}

float widest(const RoundTicks& ticks) {
  float width = 0;
  for (const std::string& label : ticks.labels) width = std::max(width, letter(label, kTextHeight).width);
  return width;
}

/// A grid's rectangle on a canvas, with its axes, title and colour scale.
class Plot {
 public:
  Plot(const PictureGrid& grid, const std::string& title, Range range)
      : grid_(grid),
        title_(title.substr(0, 90)),
        range_(range.max > range.min ? range : Range{range.min, range.min + std::max(1.0, std::abs(range.min))}),
        aspect_((grid.max[0] - grid.min[0]) / (grid.max[1] - grid.min[1])),
        width_(static_cast<int>(std::clamp<double>(kMaxHeight * aspect_, kMinSide, kMaxWidth))),
        height_(static_cast<int>(std::clamp<double>(kMaxWidth / aspect_, kMinSide, kMaxHeight))),
        y_ticks_(round_ticks(grid.min[1], grid.max[1], std::max(3, height_ / 90))),
        scale_ticks_(round_ticks(range_.min, range_.max, std::max(4, height_ / 90))),
        left_(44 + static_cast<int>(widest(y_ticks_))),
        canvas_(left_ + static_cast<int>(std::max(size().x + 72 + std::max(widest(scale_ticks_), 44.0F),
                                                  letter(title_, 14).width + 16)),
                kTop + height_ + 58) {}

  Pixel size() const { return {static_cast<float>(width_), static_cast<float>(height_)}; }
  /// How much wider than tall a square of the domain is drawn.
  float stretch() const { return static_cast<float>(size().x / size().y / aspect_); }

  template <class T>
  float value_at(Pixel p, const T* values, int stride = 1) const {
    return interpolate(column_at(p.x), row_at(p.y), values, stride);
  }

  void paint(const std::vector<float>& values) {
    each_pixel([&](Colour& pixel, const Between& x, const Between& y) {
      pixel = viridis((interpolate(x, y, values.data(), 1) - range_.min) / (range_.max - range_.min));
    });
  }

  /// A body's edge is where the interpolated flag is a half, softened over one pixel.
  void paint_bodies(const std::vector<std::uint8_t>& solid) {
    const float sharpness = std::max(
        1.0F, std::min(size().x / static_cast<float>(grid_.cells[0]), size().y / static_cast<float>(grid_.cells[1])));
    each_pixel([&](Colour& pixel, const Between& x, const Between& y) {
      const float cover = 0.5F + sharpness * (interpolate(x, y, solid.data(), 1) - 0.5F);
      if (cover > 0) pixel = mix(pixel, kBody, std::min(cover, 1.0F));
    });
  }

  void stroke_flow(std::vector<Path> paths) {
    for (Path& path : paths) {
      for (Pixel& p : path) p = corner() + Pixel{std::clamp(p.x, 0.0F, size().x), std::clamp(p.y, 0.0F, size().y)};
    }
    canvas_.stroke(paths, 1.15F, {255, 255, 255}, {20, 60, 50}, 0.7F);
  }

  std::string finish(const std::string& quantity) {
    write(title_, corner() + Pixel{0, -30}, 0, 14);
    draw_axes();
    draw_scale(quantity);
    return canvas_.png();
  }

 private:
  Pixel corner() const { return {static_cast<float>(left_), kTop}; }
  Between column_at(float x) const { return {x / size().x, grid_.cells[0]}; }
  Between row_at(float y) const { return {1 - y / size().y, grid_.cells[1]}; }

  template <class T>
  float interpolate(const Between& x, const Between& y, const T* values, int stride) const {
    const auto along_row = [&](std::int64_t row) {
      const T* line = values + row * grid_.cells[0] * stride;
      return (1 - x.share) * line[x.low * stride] + x.share * line[x.high * stride];
    };
    return (1 - y.share) * along_row(y.low) + y.share * along_row(y.high);
  }

  template <class Paint>
  void each_pixel(const Paint& paint) {
    std::vector<Between> columns;
    columns.reserve(width_);
    for (int x = 0; x < width_; ++x) columns.push_back(column_at(static_cast<float>(x) + 0.5F));
    for (int y = 0; y < height_; ++y) {
      const Between row = row_at(static_cast<float>(y) + 0.5F);
      for (int x = 0; x < width_; ++x) paint(canvas_.at(left_ + x, kTop + y), columns[x], row);
    }
  }

  /// `at` is at half the text's height, and `anchor` of the way along it.
  void write(const std::string& text, Pixel at, float anchor, float height = kTextHeight) {
    Lettering lettering = letter(text, height);
    const Pixel start{std::floor(at.x - anchor * lettering.width) + 0.5F, std::floor(at.y + height / 2) + 0.5F};
    for (Path& stroke : lettering.strokes) {
      for (Pixel& p : stroke) p = p + start;
    }
    canvas_.stroke(lettering.strokes, height / 9, kInk);
  }

  void rule(Path path) {
    for (Pixel& p : path) p = {std::floor(p.x) + 0.5F, std::floor(p.y) + 0.5F};
    canvas_.stroke({path}, 1, kInk);
  }

  void outline(Pixel from, Pixel to) { rule({from, {to.x, from.y}, to, {from.x, to.y}, from}); }

  /// `side` is -1 for ticks to the left of `x`, and 1 to the right.
  void vertical_ticks(const RoundTicks& ticks, Range range, float x, float side) {
    for (std::size_t i = 0; i < ticks.values.size(); ++i) {
      const auto share = static_cast<float>((ticks.values[i] - range.min) / (range.max - range.min));
      const float y = kTop + size().y - share * (size().y + 1) + 0.5F;
      rule({{x, y}, {x + 5 * side, y}});
      write(ticks.labels[i], {x + 10 * side, y}, side < 0 ? 1 : 0);
    }
  }

  void draw_axes() {
    const Pixel far = corner() + size();
    outline(corner() - Pixel{1, 1}, far);
    vertical_ticks(y_ticks_, {grid_.min[1], grid_.max[1]}, corner().x - 1, -1);
    const float label_width = widest(round_ticks(grid_.min[0], grid_.max[0], 10));
    const RoundTicks ticks = round_ticks(grid_.min[0], grid_.max[0],
                                         static_cast<int>(size().x / std::max(55 + label_width, 2 * label_width)) + 1);
    for (std::size_t i = 0; i < ticks.values.size(); ++i) {
      const auto share = static_cast<float>((ticks.values[i] - grid_.min[0]) / (grid_.max[0] - grid_.min[0]));
      const float x = corner().x + share * (size().x + 1) - 0.5F;
      rule({{x, far.y}, {x, far.y + 5}});
      write(ticks.labels[i], {x, far.y + 17}, 0.5F);
    }
    const bool stretched = std::abs(stretch() - 1) > 0.02F;
    write(grid_.axis_names[0] + (stretched ? " (not to scale)" : ""), {far.x - size().x / 2, far.y + 40}, 0.5F, 13);
    write(grid_.axis_names[1], {12, far.y - size().y / 2}, 0, 13);
  }

  void draw_scale(const std::string& quantity) {
    constexpr int kOffset = 24;
    constexpr int kWidth = 18;
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < kWidth; ++x)
        canvas_.at(left_ + width_ + kOffset + x, kTop + y) = viridis(1 - (y + 0.5) / height_);
    }
    const Pixel top_left = corner() + Pixel{size().x + kOffset, 0};
    outline(top_left - Pixel{1, 1}, top_left + Pixel{kWidth, size().y});
    vertical_ticks(scale_ticks_, range_, top_left.x + kWidth, 1);
    const float overhang = top_left.x + letter(quantity, kTextHeight).width + 6 - static_cast<float>(canvas_.width());
    write(quantity, top_left + Pixel{-std::max(overhang, 0.0F), -16}, 0);
  }

  const PictureGrid& grid_;
  std::string title_;
  Range range_;
  double aspect_;
  int width_;
  int height_;
  RoundTicks y_ticks_;
  RoundTicks scale_ticks_;
  int left_;
  Canvas canvas_;
};

void require_fit(const PictureGrid& grid, std::size_t values, std::int64_t per_cell) {
  const bool has_area =
      grid.cells[0] > 0 && grid.cells[1] > 0 && grid.max[0] > grid.min[0] && grid.max[1] > grid.min[1];
  if (!has_area || static_cast<std::int64_t>(values) != grid.cells[0] * grid.cells[1] * per_cell) {
    throw std::invalid_argument("a picture's values do not fit its grid");
  }
}

}  // namespace

std::string draw_flow(const FlowSlice& slice) {
  require_fit(slice.grid, slice.velocity.size(), 3);
  if (!slice.solid.empty()) require_fit(slice.grid, slice.solid.size(), 1);
  std::vector<float> speed(slice.velocity.size() / 3);
  for (std::size_t cell = 0; cell < speed.size(); ++cell) {
    const float* u = &slice.velocity[3 * cell];
    speed[cell] = static_cast<float>(std::sqrt(double{u[0]} * u[0] + double{u[1]} * u[1] + double{u[2]} * u[2]));
  }
  const Range range{0, rounded_up(finite_range(speed).max)};
  Plot plot(slice.grid, slice.title, range);
  plot.paint(speed);

  const Direction direction = [&](Pixel p) -> std::optional<Pixel> {
    if (!slice.solid.empty() && plot.value_at(p, slice.solid.data()) > 0.5F) return {};
    const auto relative = [&](int axis) {
      return static_cast<float>(plot.value_at(p, slice.velocity.data() + axis, 3) / range.max);
    };
    const Pixel u{relative(0), relative(1)};
    if (!std::isfinite(u.length()) || u.length() < 1e-5F) return {};  // slower flow is rounding error
    const Pixel drawn{u.x * plot.stretch(), -u.y};
    return (1 / drawn.length()) * drawn;
  };
  const float separation = std::clamp(std::min(plot.size().x, plot.size().y) / 16, 14.0F, 20.0F);
  std::vector<Path> lines = trace_streamlines(direction, plot.size(), separation);
  for (Path& head : arrowheads(lines)) lines.push_back(std::move(head));
  plot.stroke_flow(std::move(lines));

  if (!slice.solid.empty()) plot.paint_bodies(slice.solid);
  return plot.finish("speed");
}

std::string draw_scalar(const PictureGrid& grid, const std::vector<float>& values, const std::string& title,
                        const std::string& quantity) {
  require_fit(grid, values.size(), 1);
  Plot plot(grid, title, finite_range(values));
  plot.paint(values);
  return plot.finish(quantity);
}

}  // namespace lbm
