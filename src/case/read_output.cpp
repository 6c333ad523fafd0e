#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "case/limits.hpp"
#include "case/reference_csv.hpp"
#include "case/sections.hpp"
#include "case/text.hpp"
#include "case/values.hpp"

namespace lbm::reader {
namespace {

constexpr double kRoundingInCells = 1e-2;
constexpr std::int64_t kStepsPerRow = 120;  // which most fused depths divide

/// A coordinate in cells from the box's lower face.
double in_cells(const Case& setup, const Vec3& point, int axis) {
  return (point[axis] - setup.origin[axis]) / setup.units.dx;
}

[[noreturn]] void fail_outside(const Node& node, const Case& setup, int axis) {
  node.fail(fmt::format("lies outside the box, which spans {} = {:g} to {:g}", kAxisNames[axis], setup.origin[axis],
                        setup.origin[axis] + extent(setup, axis)));
}

Vec3 as_point(const Node& node, const Case& setup) {
  Vec3 point = as_vector(node, setup.grid.dimensions);
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    const double within = std::clamp(point[a], setup.origin[a], setup.origin[a] + extent(setup, a));
    if (std::abs(within - point[a]) > kRoundingInCells * setup.units.dx) fail_outside(node, setup, a);
    point[a] = within;
  }
  return point;
}

/// The cells whose centres lie in the region; along an axis where none does, the layer that holds its middle.
CellRegion as_region(const Node& node, const Case& setup) {
  const Box box = as_box(node, setup.grid.dimensions);
  CellRegion region{{}, setup.grid.cells};
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    const auto cells = static_cast<double>(setup.grid.cells[a]);
    const double low = in_cells(setup, box.min, a);
    const double high = in_cells(setup, box.max, a);
    if (high < -kRoundingInCells || low > cells + kRoundingInCells) fail_outside(node, setup, a);
    double first = std::ceil(low - 0.5 - 1e-6);
    double last = std::floor(high - 0.5 + 1e-6);
    if (first > last) first = last = std::floor((low + high) / 2 + 1e-6);
    region.begin[a] = std::llround(std::clamp(first, 0.0, cells - 1));
    region.end[a] = std::llround(std::clamp(last, 0.0, cells - 1)) + 1;
  }
  return region;
}

FieldOutput read_fields(const Node& node, const Case& setup) {
  FieldOutput fields{{Field::velocity, Field::pressure}, {}, {{}, setup.grid.cells}};
  if (const Node* what = node.find("what")) {
    fields.what.clear();
    for (const Node* item : as_items(*what)) {
      const auto field = static_cast<Field>(as_choice(*item, "output.fields.what"));
      if (std::count(fields.what.begin(), fields.what.end(), field) > 0) item->fail(item->text + " is listed twice");
      fields.what.push_back(field);
    }
  }
  if (const Node* every = node.find("every")) fields.every = as_interval(*every, setup.units.dt);
  if (const Node* region = node.find("region")) fields.region = as_region(*region, setup);
  return fields;
}

Reference read_reference(const Node& node, const Line& line, const std::filesystem::path& folder, const Case& setup) {
  const std::filesystem::path file = as_file(node, folder);
  Reference table = node.blame([&] { return parse_reference(read_text(file, kMaxReferenceBytes), file); });
  const char axis = kAxisNames[table.axis];
  const auto [low, high] = std::minmax(line.from[table.axis], line.to[table.axis]);
  const double slack = kRoundingInCells * setup.units.dx;
  if (low == high)
    node.fail(fmt::format("{} lists values along {}, but the line keeps {} = {:g}", table.name, axis, axis, low));
  if (table.quantity == "uz" && setup.grid.dimensions == 2) node.fail(table.name + " lists uz, but the case is 2D");
  if (table.coordinates.front() < low - slack || table.coordinates.back() > high + slack) {
    node.fail(
        fmt::format("{} spans {} = {:g} to {:g}, but the line only {:g} to {:g}; the table must use the case's units",
                    table.name, axis, table.coordinates.front(), table.coordinates.back(), low, high));
  }
  return table;
}

Line read_line(const Node& node, const std::filesystem::path& folder, const Case& setup) {
  const bool is_flat = setup.grid.dimensions == 2;
  Line line;
  line.name = node.key;
  line.from = as_point(required(node, "from", is_flat ? "[0.5, 0]" : "[0.5, 0, 0.5]"), setup);
  line.to = as_point(required(node, "to", is_flat ? "[0.5, 1]" : "[0.5, 1, 0.5]"), setup);
  if (line.from == line.to) node.fail("starts where it ends; for one point use output.probes");
  const double length = std::hypot(line.to[0] - line.from[0], line.to[1] - line.from[1], line.to[2] - line.from[2]);
  const Node* points = node.find("points");
  line.points = points != nullptr
                    ? as_whole(*points, 2, kMaxLinePoints)
                    : std::clamp<std::int64_t>(std::llround(length / setup.units.dx) + 1, 2, kMaxLinePoints);
  if (const Node* compare = node.find("compare")) line.compare = read_reference(*compare, line, folder, setup);
  return line;
}

std::vector<Line> read_lines(const Node& node, const std::filesystem::path& folder, const Case& setup) {
  refuse_more_than(node, kMaxLines);
  std::vector<Line> lines;
  std::int64_t points = 0;
  for (const Node& child : node.children) {
    const Line& line = lines.emplace_back(read_line(child, folder, setup));
    points += line.points + (line.compare ? std::ssize(line.compare->values) : 0);
    if (points > kMaxPointsOfAllLines) {
      child.fail(fmt::format("brings the lines to {} points and reference rows, and the limit is {}", points,
                             kMaxPointsOfAllLines));
    }
  }
  return lines;
}

/// A row of history costs a GPU about 50 us, so small grids double the steps per row, as long as the rows still follow
/// the flow. This must not depend on `run`, which a resumed run may change.
int history_doublings(const Case& setup) {
  constexpr double kMicrosecondsBetweenRows = 2500;
  if (setup.output.average_from) return 0;  // means need many, evenly spaced samples
  const Flow& flow = setup.flow;
  double cells = 1;
  for (const std::int64_t count : setup.grid.cells) cells *= static_cast<double>(count);
  const double microseconds_per_step = std::max(1.0, cells / (setup.grid.dimensions == 3 ? 4e4 : 1e5));

  double flow_time = flow.length * flow.length / (10 * flow.viscosity);
  if (flow.velocity) flow_time = std::min(flow_time, flow.length / *flow.velocity);
  if (!setup.bodies.empty()) flow_time /= 4;  // 20 rows per period of a wake

  const double steps = std::min(kMicrosecondsBetweenRows / microseconds_per_step, flow_time / setup.units.dt);
  return std::ilogb(std::max(1.0, steps / kStepsPerRow));
}

}  // namespace

void read_output(const Node& root, const std::filesystem::path& folder, Case& setup) {
  const Node& node = root.section("output");
  Output& output = setup.output;
  output.fields = read_fields(node.section("fields"), setup);
  refuse_more_than(node.section("probes"), kMaxProbes);
  for (const Node& probe : node.section("probes").children)
    output.probes.push_back({probe.key, as_point(probe, setup)});
  output.lines = read_lines(node.section("lines"), folder, setup);
  if (const Node* from = node.find("average_from"); from != nullptr && lower_case(from->text) != "off") {
    output.average_from = as_span(*from, setup.units.dt);
    if (*output.average_from > setup.run.steps) {
      setup.warnings.emplace_back("output.average_from lies after run.until, so this run averages nothing");
    }
  }
  if (const Node* every = node.find("every")) {
    output.every = as_interval(*every, setup.units.dt);
  } else {
    output.halvings = history_doublings(setup);
    output.every = kStepsPerRow << output.halvings;
  }
}

}  // namespace lbm::reader
