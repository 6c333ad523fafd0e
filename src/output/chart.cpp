#include "output/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "output/chart_axis.hpp"
#include "output/escape.hpp"
#include "output/numbers.hpp"

namespace lbm {
namespace {

constexpr const char* kInk = "#1d2733";
constexpr const char* kMuted = "#5b6775";
constexpr const char* kGrid = "#e8ecf1";
constexpr const char* kDashes = R"( stroke-dasharray="5 4")";
constexpr double kRow = 18;
constexpr std::size_t kMaxMarkers = 400;

struct Point {
  double x = 0;
  double y = 0;
};

/// An estimate, since the viewer picks the font.
double text_width(const std::string& text) {
  return 6.9 * static_cast<double>(std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string text(Point at, const std::string& words, const char* anchor, const char* colour = kMuted,
                 const char* extra = "") {
  return fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}" fill="{}">{}</text>)svg", at.x,
                     at.y, extra, anchor, colour, escape_markup(words));
}

/// With a white rim, so that it can be read on top of data.
std::string annotation(Point at, const std::string& words, const char* anchor) {
  return fmt::format(R"(<g stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke">{}</g>)",
                     text(at, words, anchor));
}

std::string segment(Point from, Point to, const std::string& colour, const char* extra = "") {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"{}/>)", from.x, from.y, to.x, to.y, colour,
                     extra);
}

std::string document(int width, double height, const std::string& title, const std::string& body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}" role="img" )"
      R"(font-family="system-ui,sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="4" y="16" font-size="14" font-weight="600" fill="{2}">{3}</text>)"
      "\n{4}</svg>\n",
      width, height, kInk, escape_markup(title), body);
}

/// Keeps the first, lowest, highest and last of each run of points in one pixel column, which draws the same line.
std::vector<Point> thinned(const std::vector<Point>& points) {
  std::vector<Point> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end =
        std::find_if(first + 1, points.end(), [&](Point p) { return std::floor(p.x) != std::floor(first->x); });
    const auto [low, high] = std::minmax_element(first, end, [](Point a, Point b) { return a.y < b.y; });
    auto previous = points.end();
    for (const auto point : {first, std::min(low, high), std::max(low, high), end - 1}) {
      if (point != previous) kept.push_back(*point);
      previous = point;
    }
    first = end;
  }
  return kept;
}

std::string marks(const std::vector<Point>& points, Stroke stroke, const std::string& colour) {
  std::string svg;
  if (stroke != Stroke::markers) {
    for (const Point& p : points) svg += fmt::format("{:.1f},{:.1f} ", p.x, p.y);
    svg = fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.8" stroke-linejoin="round"{}/>)",
                      svg, colour, stroke == Stroke::dashed ? kDashes : "");
  }
  if (stroke == Stroke::markers || stroke == Stroke::line_and_markers || points.size() == 1) {
    for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / kMaxMarkers) {
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.2" fill="{}" stroke="{}" stroke-width="1.5"/>)",
                         points[i].x, points[i].y, stroke == Stroke::markers ? "none" : colour, colour);
    }
  }
  return svg;
}

std::string colour_of(const LineChart& chart, std::size_t series) {
  return palette_colour(chart.series[series].colour.value_or(static_cast<int>(series)));
}

std::string draw_series(const Series& series, const std::string& colour, const PlacedAxis& x, const PlacedAxis& y) {
  std::string ranges;
  std::vector<Point> points;
  for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
    if (!x.accepts(series.x[i]) || !y.accepts(series.y[i])) continue;
    const Point at = points.emplace_back(Point{x.pixel(series.x[i]), y.pixel(series.y[i])});
    if (i < series.low.size() && i < series.high.size() && y.accepts(series.low[i]) && y.accepts(series.high[i])) {
      ranges += segment({at.x, y.pixel(series.low[i])}, {at.x, y.pixel(series.high[i])}, colour,
                        R"( stroke-width="5" opacity="0.35")");
    }
  }
  return ranges + marks(thinned(points), series.stroke, colour) + "\n";
}

/// Lays the legend out in rows from `top`, which it moves down.
std::string draw_legend(const LineChart& chart, double& top) {
  std::string svg;
  double left = 4;
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const Series& series = chart.series[i];
    if (series.label.empty()) continue;
    const double width = 40 + text_width(series.label);
    if (left > 4 && left + width > chart.width) {
      left = 4;
      top += kRow;
    }
    const double middle = top + 8;
    if (series.stroke != Stroke::markers) {
      svg += marks({{left, middle}, {left + 20, middle}},
                   series.stroke == Stroke::dashed ? Stroke::dashed : Stroke::line, colour_of(chart, i));
    }
    if (series.stroke == Stroke::markers || series.stroke == Stroke::line_and_markers) {
      svg += marks({{left + 10, middle}}, series.stroke, colour_of(chart, i));
    }
    svg += text({left + 26, middle + 4}, series.label, "start", kInk);
    left += width;
  }
  if (!svg.empty()) top += kRow;
  return svg;
}

std::string draw_x_axis(const PlacedAxis& x, const std::string& label, double top, double bottom) {
  std::string svg;
  for (const Tick& tick : x.ticks()) {
    const double at = x.pixel(tick.value);
    svg += segment({at, top}, {at, bottom}, kGrid) + text({at, bottom + 16}, tick.label, "middle");
  }
  return svg + segment({x.from(), bottom}, {x.to(), bottom}, kMuted) +
         text({(x.from() + x.to()) / 2, bottom + 35}, label, "middle", kInk) + "\n";
}

std::string draw_y_axis(const PlacedAxis& y, const std::string& label, double left, double right) {
  std::string svg;
  for (const Tick& tick : y.ticks()) {
    const double at = y.pixel(tick.value);
    svg += segment({left, at}, {right, at}, kGrid) + text({left - 6, at + 4}, tick.label, "end");
  }
  return svg + text({14, (y.from() + y.to()) / 2}, label, "middle", kInk, " rotate(-90)") + "\n";
}

/// Each label gets a row of its own, from `label_y` down.
std::string draw_verticals(const std::vector<ReferenceLine>& lines, const PlacedAxis& x, double top, double bottom,
                           double label_y) {
  std::string svg;
  for (const ReferenceLine& line : lines) {
    if (!x.shows(line.value)) continue;
    const double at = x.pixel(line.value);
    const bool fits_right = at + 8 + text_width(line.label) < x.to();
    svg += segment({at, top}, {at, bottom}, kMuted, kDashes) +
           annotation({at + (fits_right ? 5 : -5), label_y}, line.label, fits_right ? "start" : "end");
    label_y += 14;
  }
  return svg;
}

}  // namespace

std::string palette_colour(int index) {
  // After Okabe and Ito's colours, which colour-blind readers can tell apart.
  constexpr const char* kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#8c8c8c"};
  return kColours[static_cast<std::size_t>(index) % std::size(kColours)];
}

std::string to_svg(const LineChart& chart) {
  PlacedAxis x(chart.x);
  PlacedAxis y(chart.y);
  for (const Series& series : chart.series) {
    for (const double value : series.x) x.include(value);
    for (const auto* values : {&series.y, &series.low, &series.high}) {
      for (const double value : *values) y.include(value);
    }
  }
  for (const ReferenceLine& line : chart.vertical) x.include(line.value);
  for (const ReferenceLine& line : chart.horizontal) y.include(line.value);

  double top = chart.title.empty() ? 4 : 26;
  std::string svg = draw_legend(chart, top);
  top += 8;
  const double height = std::max<double>(chart.height, top + 200);
  const double bottom = height - 42;
  y.place(bottom, top, 48, 0.06);
  double left = 50;
  for (const Tick& tick : y.ticks()) left = std::max(left, 28 + text_width(tick.label));
  const double right = chart.width - 22;
  x.place(left, right, 85, 0.02);

  svg += draw_y_axis(y, chart.y.label, left, right) + draw_x_axis(x, chart.x.label, top, bottom);
  // A nested picture clips what lies outside it.
  svg += fmt::format(
      R"(<svg x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" viewBox="{0:.1f} {1:.1f} {2:.1f} {3:.1f}">)",
      left - 4, top - 4, right - left + 8, bottom - top + 8);
  for (std::size_t i = 0; i < chart.series.size(); ++i) svg += draw_series(chart.series[i], colour_of(chart, i), x, y);
  svg += "</svg>";
  for (const ReferenceLine& line : chart.horizontal) {
    if (!y.shows(line.value)) continue;
    const double at = y.pixel(line.value);
    svg += segment({left, at}, {right, at}, kMuted, kDashes) + annotation({left + 6, at - 5}, line.label, "start");
  }
  return document(chart.width, height, chart.title, svg + draw_verticals(chart.vertical, x, top, bottom, top + 12));
}

std::string to_svg(const BarChart& chart) {
  constexpr double kPitch = 24;
  PlacedAxis x(Axis{.min = 0.0});
  double left = 20;
  for (const Bar& bar : chart.bars) {
    x.include(bar.value);
    x.include(bar.high.value_or(bar.value));
    left = std::clamp(12 + text_width(bar.label), left, 0.55 * chart.width);
  }
  for (const ReferenceLine& line : chart.references) x.include(line.value);
  x.place(left, chart.width - 16, 85, 0.16);
  const double label_y = chart.title.empty() ? 14 : 36;
  const double top = label_y - 8 + 14 * static_cast<double>(chart.references.size());
  const double bottom = top + kPitch * static_cast<double>(chart.bars.size()) + 4;

  std::string svg = draw_x_axis(x, chart.value_label, top, bottom) +
                    draw_verticals(chart.references, x, label_y - 10, bottom, label_y);
  double middle = top + kPitch / 2;
  for (const Bar& bar : chart.bars) {
    const double end = x.shows(bar.value) ? x.pixel(bar.value) : left;
    double text_left = end;
    svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="16" fill="{}"/>)", left, middle - 8,
                       end - left, palette_colour(bar.colour));
    if (bar.low && bar.high && x.accepts(*bar.low) && x.shows(*bar.high)) {
      text_left = std::max(end, x.pixel(*bar.high));
      svg += segment({std::max(left, x.pixel(*bar.low)), middle}, {x.pixel(*bar.high), middle}, kInk);
    }
    svg += text({left - 6, middle + 4}, bar.label, "end", kInk) +
           text({text_left + 5, middle + 4}, readable(bar.value, 3), "start", kInk) + "\n";
    middle += kPitch;
  }
  return document(chart.width, bottom + 42, chart.title, svg);
}

}  // namespace lbm
