#include "run/point_monitor.hpp"

#include <algorithm>
#include <cmath>

#include "run/statistics.hpp"

namespace lbm {
namespace {

constexpr std::size_t kWatchedCells = 512;
constexpr std::array<const char*, kQuantities> kQuantityNames{"ux", "uy", "uz", "pressure"};

Vec3 point_on(const Line& line, double fraction) {
  Vec3 point{};
  for (int a = 0; a < 3; ++a) point[a] = std::lerp(line.from[a], line.to[a], fraction);
  return point;
}

LineComparison compare(const Reference& reference, std::span<const double> expected,
                       std::span<const PointValues> found) {
  const auto quantity =
      std::find(kQuantityNames.begin(), kQuantityNames.end(), reference.quantity) - kQuantityNames.begin();
  LineComparison comparison{reference};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(found[i].at(quantity) - expected[i]);
    comparison.max_error = std::max(comparison.max_error, error);
    comparison.rms_error += error * error;
  }
  comparison.rms_error = std::sqrt(comparison.rms_error / static_cast<double>(expected.size()));
  return comparison;
}

std::string array_name(const Line& line, const char* part) { return "lines/" + line.name + "/" + part; }

}  // namespace

PointMonitor::PointMonitor(const Case& setup, const Scene& scene, History& history)
    : setup_(setup),
      history_(history),
      points_(lay_out_points()),
      sampler_(setup, scene, points_,
               scattered_fluid_cells(setup.grid, scene, setup.run.converged ? kWatchedCells : 0)) {
  for (const Probe& probe : setup.output.probes) {
    auto& columns = probe_columns_.emplace_back();
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      if (quantity != kPressure && quantity >= setup.grid.dimensions) continue;
      columns[quantity] = history.column(column_name(probe.name, kQuantityNames[quantity]));
    }
  }
}

std::vector<Vec3> PointMonitor::lay_out_points() {
  constexpr double kRounding = 1e-9;
  std::vector<Vec3> points;
  for (const Probe& probe : setup_.output.probes) points.push_back(probe.position);
  for (const Line& line : setup_.output.lines) {
    LinePoints& own = lines_.emplace_back();
    own.first = points.size();
    const auto intervals = static_cast<double>(std::max<std::int64_t>(line.points - 1, 1));
    for (std::int64_t i = 0; i < line.points; ++i) points.push_back(point_on(line, static_cast<double>(i) / intervals));
    for (std::size_t row = 0; line.compare && row < line.compare->values.size(); ++row) {
      const int axis = line.compare->axis;
      const double fraction = (line.compare->coordinates[row] - line.from[axis]) / (line.to[axis] - line.from[axis]);
      if (!(std::abs(fraction - 0.5) <= 0.5 + kRounding)) continue;
      points.push_back(point_on(line, fraction));
      own.expected.push_back(line.compare->values[row]);
    }
    own.count = points.size() - own.first;
    own.means.resize(own.count * kQuantities);
    own.squares.resize(own.count * kQuantities);
  }
  return points;
}

void PointMonitor::read(Backend& backend, std::int64_t step, bool with_lines) {
  sampler_.read(backend, step, with_lines ? points_.size() : probe_columns_.size());
}

void PointMonitor::add_to_row() {
  for (std::size_t probe = 0; probe < probe_columns_.size(); ++probe) {
    const PointValues values = sampler_.at(probe);
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      if (const auto& column = probe_columns_[probe][quantity]) history_.set(*column, values[quantity]);
    }
  }
}

/// By Welford's update, which keeps a small variance beside a large mean.
void PointMonitor::accumulate_lines() {
  for (LinePoints& line : lines_) {
    ++line.samples;
    for (std::size_t point = 0; point < line.count; ++point) {
      const PointValues values = sampler_.at(line.first + point);
      for (int quantity = 0; quantity < kQuantities; ++quantity) {
        double& mean = line.means[point * kQuantities + quantity];
        const double deviation = values[quantity] - mean;
        mean += deviation / line.samples;
        line.squares[point * kQuantities + quantity] += deviation * (values[quantity] - mean);
      }
    }
  }
}

std::vector<ProbeResult> PointMonitor::probes(std::int64_t first, std::int64_t last) const {
  std::vector<ProbeResult> results;
  for (std::size_t probe = 0; probe < probe_columns_.size(); ++probe) {
    ProbeResult& result = results.emplace_back();
    result.name = setup_.output.probes[probe].name;
    result.position = points_[probe];
    result.value = to_point_value(sampler_.at(probe));
    PointValues mean{};
    PointValues rms{};
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      const auto& column = probe_columns_[probe][quantity];
      const std::vector<double> values = column ? history_.series(*column, first, last).values : std::vector<double>{};
      if (values.empty()) continue;
      const SeriesStatistics statistics = statistics_of(values);
      mean[quantity] = statistics.mean;
      rms[quantity] = statistics.rms;
      result.mean = to_point_value(mean);
      result.rms = to_point_value(rms);
    }
  }
  return results;
}

LineResult PointMonitor::result_of(const Line& line, const LinePoints& points) const {
  LineResult result;
  result.name = line.name;
  std::vector<PointValues> at_reference;
  for (std::size_t i = 0; i < points.count; ++i) {
    const PointValues now = sampler_.at(points.first + i);
    PointValues mean = now;
    PointValues rms{};
    for (int quantity = 0; points.samples > 0 && quantity < kQuantities; ++quantity) {
      mean[quantity] = points.means[i * kQuantities + quantity];
      rms[quantity] = std::sqrt(points.squares[i * kQuantities + quantity] / points.samples);
    }
    if (i >= static_cast<std::size_t>(line.points)) {
      at_reference.push_back(mean);
      continue;
    }
    result.positions.push_back(points_[points.first + i]);
    result.values.push_back(to_point_value(now));
    if (points.samples == 0) continue;
    result.mean.push_back(to_point_value(mean));
    result.rms.push_back(to_point_value(rms));
  }
  if (line.compare && !at_reference.empty()) result.comparison = compare(*line.compare, points.expected, at_reference);
  return result;
}

std::vector<LineResult> PointMonitor::lines() const {
  std::vector<LineResult> results;
  for (std::size_t i = 0; i < lines_.size(); ++i) results.push_back(result_of(setup_.output.lines[i], lines_[i]));
  return results;
}

std::vector<double> PointMonitor::coordinates_of(const LinePoints& line) const {
  std::vector<double> coordinates;
  for (const Vec3& point : std::span(points_).subspan(line.first, line.count)) {
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  }
  return coordinates;
}

void PointMonitor::save_means(SavedState& state) const {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const Line& line = setup_.output.lines[i];
    state.arrays[array_name(line, "points")] = coordinates_of(lines_[i]);
    state.arrays[array_name(line, "samples")] = {lines_[i].samples};
    state.arrays[array_name(line, "means")] = lines_[i].means;
    state.arrays[array_name(line, "squares")] = lines_[i].squares;
  }
}

void PointMonitor::restore_means(const SavedState& state) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const Line& line = setup_.output.lines[i];
    const auto saved_points = state.arrays.find(array_name(line, "points"));
    if (saved_points == state.arrays.end() || saved_points->second != coordinates_of(lines_[i])) continue;
    lines_[i].samples = state.arrays.at(array_name(line, "samples")).at(0);
    lines_[i].means = state.arrays.at(array_name(line, "means"));
    lines_[i].squares = state.arrays.at(array_name(line, "squares"));
  }
}

}  // namespace lbm
