#include "bench/charts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/byte_count.hpp"
#include "lbm/physics/layout.hpp"
#include "output/chart.hpp"

namespace lbm::bench {
namespace {

/// Also the layout's colour.
int position_of(const std::string& layout) {
  int position = 0;
  int count = 0;
  Layouts::for_each([&](auto known) {
    if (layout == known.kName) position = count;
    ++count;
  });
  return position;
}

void add_point(Series& series, double x, double y, double low, double high) {
  series.x.push_back(x);
  series.y.push_back(y);
  series.low.push_back(low);
  series.high.push_back(high);
}

LineChart speed_against_size(const Curve& curve) {
  LineChart chart{.title = curve.name, .x = {"cells", Scale::log}, .y = {"MLUPS", Scale::log}};
  for (const Point& point : curve.points)
    chart.x.ticks.push_back({point.any().cells(), readable_extent(point.any().extent())});
  Layouts::for_each([&](auto layout) {
    Series series{.label = layout.kName, .stroke = Stroke::line_and_markers, .colour = position_of(layout.kName)};
    for (const Point& point : curve.points) {
      const Row* const row = point.find(layout.kName);
      if (row != nullptr) add_point(series, row->cells(), row->mlups().median, row->mlups().min, row->mlups().max);
    }
    if (!series.x.empty()) chart.series.push_back(series);
  });
  const Row& largest = curve.points.back().any();
  const double cells_in_cache = largest.cells() * static_cast<double>(largest.execution.cache_bytes) /
                                static_cast<double>(largest.execution.bytes);
  chart.horizontal.push_back({largest.cap_mlups(), "one-step cap"});
  chart.vertical.push_back({cells_in_cache, readable_bytes(largest.execution.cache_bytes) + " cache"});
  return chart;
}

Series ratio_against_size(const Curve& curve) {
  Series series{.label = curve.name, .stroke = Stroke::line_and_markers};
  for (const Point& point : curve.points) {
    if (const auto ratio = point.soa_over_aos())
      add_point(series, point.any().cells(), ratio->value, ratio->min, ratio->max);
  }
  return series;
}

void add_bars(BarChart& chart, const Point& point) {
  for (const Row* row : point.rows) {
    const Spread mlups = row->mlups();
    chart.bars.push_back(
        {full_name(row->variant), mlups.median, mlups.min, mlups.max, position_of(row->setup().compute.layout)});
  }
}

}  // namespace

std::vector<NamedFigure> speed_charts(std::span<const Curve> curves) {
  std::vector<NamedFigure> charts;
  LineChart ratios{.title = "SoA over AoS",
                   .x = {"cells", Scale::log},
                   .y = {"ratio of speeds", Scale::log},
                   .horizontal = {{1, "equal"}, {2, "twice"}}};
  BarChart bars{.title = "Speed of each case", .value_label = "MLUPS", .width = 900};
  std::vector<double> bar_caps;
  for (const Curve& curve : curves) {
    if (curve.points.size() == 1) {
      add_bars(bars, curve.points[0]);
      bar_caps.push_back(curve.points[0].any().cap_mlups());
      continue;
    }
    charts.push_back({fmt::format("speed-{}", charts.size() + 1),
                      {to_svg(speed_against_size(curve)),
                       "Grids to the left of the vertical line fit in cache. Whiskers span all repeats."}});
    Series series = ratio_against_size(curve);
    if (!series.x.empty()) ratios.series.push_back(std::move(series));
  }
  if (!ratios.series.empty())
    charts.push_back({"ratio", {to_svg(ratios), "Whiskers span the ratios within each round."}});
  if (bars.bars.empty()) return charts;
  if (std::count(bar_caps.begin(), bar_caps.end(), bar_caps[0]) == std::ssize(bar_caps)) {
    bars.references.push_back({bar_caps[0], "one-step cap"});
  }
  charts.push_back({"speed", {to_svg(bars), "The median; whiskers span all repeats."}});
  return charts;
}

}  // namespace lbm::bench
