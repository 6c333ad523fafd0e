#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lbm {

// Charts are SVG that serves both inside a page and as a file of its own. All text is escaped.

enum class Scale { linear, log };

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string label{};
  Scale scale = Scale::linear;
  std::optional<double> min{};  ///< default: from the data
  std::optional<double> max{};
  std::vector<Tick> ticks{};  ///< default: round numbers
};

enum class Stroke { line, dashed, markers, line_and_markers };

/// Points that are not finite, or not positive on a log axis, are left out. Long series are thinned, keeping peaks.
struct Series {
  std::string label{};  ///< empty: not in the legend
  std::vector<double> x{};
  std::vector<double> y{};
  Stroke stroke = Stroke::line;
  std::vector<double> low{};  ///< with `high`, a range around each y; or empty
  std::vector<double> high{};
  std::optional<int> colour{};  ///< index into the palette; default: the series' position
};

/// A labelled dashed line across the plot.
struct ReferenceLine {
  double value = 0;
  std::string label{};
};

struct LineChart {
  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
  std::vector<ReferenceLine> horizontal{};
  std::vector<ReferenceLine> vertical{};
  int width = 560;
  int height = 340;
};

struct Bar {
  std::string label{};
  double value = 0;
  std::optional<double> low{};  ///< with `high`, a whisker
  std::optional<double> high{};
  int colour = 0;
};

/// Horizontal bars from zero, each with its value.
struct BarChart {
  std::string title{};
  std::string value_label{};
  std::vector<Bar> bars{};
  std::vector<ReferenceLine> references{};
  int width = 560;
};

std::string to_svg(const LineChart& chart);
std::string to_svg(const BarChart& chart);

/// "#rrggbb", for drawings that should match the charts. It wraps around.
std::string palette_colour(int index);

}  // namespace lbm
