#include "output/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "output/chart.hpp"
#include "output/html.hpp"
#include "output/numbers.hpp"
#include "output/record_views.hpp"

namespace lbm {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Only so many probes, lines or bodies are charted. The CSV files hold all.
constexpr std::size_t kMaxCharted = 8;

template <class T>
std::span<const T> charted(const std::vector<T>& results) {
  return std::span(results).first(std::min(results.size(), kMaxCharted));
}

std::string vector_text(const Vec3& vector, int dimensions) {
  std::string text = readable(vector[0]);
  for (int a = 1; a < dimensions; ++a) text += ", " + readable(vector[a]);
  return "(" + text + ")";
}

std::string cells_text(const Grid& grid) {
  std::string text = std::to_string(grid.cells[0]);
  for (int a = 1; a < grid.dimensions; ++a) text += fmt::format(" × {}", grid.cells[a]);
  return text;
}

std::string timing_remark(const RunRecord& record) {
  if (record.too_short) return record.cache_resident ? "too short to time; fits the cache" : "too short to time";
  return record.cache_resident ? "the grid fits the cache" : "million cell updates a second";
}

std::string connectivity_remark(const RunRecord& record) {
  if (!record.connectivity) return "";
  std::string axes;
  for (int a = 0; a < record.grid.dimensions; ++a) {
    if (record.connectivity->percolates[a]) axes += (axes.empty() ? "" : ", ") + axis_name(a);
  }
  return axes.empty() ? "no connected path" : "connected along " + axes;
}

std::vector<Headline> headlines_of(const RunRecord& record) {
  std::vector<Headline> items{
      {"Simulated time", readable(record.time), readable(static_cast<double>(record.steps)) + " steps"},
      {"Wall time", readable(record.wall_seconds, 3) + " s"}};
  if (const auto mlups = reported_mlups(record)) items.push_back({"MLUPS", readable(*mlups, 3), timing_remark(record)});
  if (record.status == Status::diverged) return items;
  if (record.permeability) {
    items.push_back({"Permeability", readable(*record.permeability),
                     fmt::format("{} darcy, if in m²", readable(*record.permeability / kSquareMetresPerDarcy))});
  }
  if (record.porosity && (record.permeability || record.connectivity)) {
    items.push_back({"Porosity", readable(*record.porosity), connectivity_remark(record)});
  } else if (record.bodies.size() == 1) {
    const BodyResult& body = record.bodies.front();
    if (body.coefficient_statistics) {
      items.push_back({"Mean coefficient along x", readable(body.coefficient_statistics->mean[0]), body.name});
    } else if (body.coefficients) {
      items.push_back({"Coefficient along x", readable((*body.coefficients)[0]), body.name});
    }
    if (body.strouhal) items.push_back({"Strouhal number", readable(*body.strouhal), body.name});
  }
  for (const LineResult& line : charted(record.lines)) {
    if (line.comparison) items.push_back({"Largest error", readable(line.comparison->max_error, 3), "on " + line.name});
  }
  return items;
}

void add_status(HtmlPage& page, const RunRecord& record) {
  constexpr std::pair<Tone, std::string_view> kLeads[] = {{Tone::neutral, "Running"}, {Tone::good, "Finished"},
                                                          {Tone::good, "Converged"},  {Tone::warning, "Not converged"},
                                                          {Tone::bad, "Diverged"},    {Tone::warning, "Stopped"}};
  const auto [tone, lead] = kLeads[static_cast<int>(record.status)];
  const bool repeats = record.message.starts_with(fmt::format("{} ", lead));
  page.callout(tone, fmt::format("{}{}", lead, repeats ? "" : "."),
               record.message.substr(repeats ? lead.size() + 1 : 0));
  for (const std::string& warning : record.warnings) page.callout(Tone::warning, "Warning.", warning);
  page.headlines(headlines_of(record));
}

std::string picture_caption(const RunRecord& record) {
  return fmt::format("Speed and streamlines{}.{}",
                     record.grid.dimensions == 2 ? "" : " of the velocity within the plane",
                     record.status == Status::diverged ? " Magenta marks values that are not finite." : "");
}

/// The largest finite magnitude in a column of the history; zero if there is none.
double peak_of(const Table& history, const std::string& name) {
  const Column* column = history.find(name);
  if (column == nullptr) return 0;
  double peak = 0;
  for (const double value : column->values) peak = std::isfinite(value) ? std::max(peak, std::abs(value)) : peak;
  return peak;
}

/// Adds a column of the history against time, if it holds anything but zeros.
void plot(LineChart& chart, const Table& history, const std::string& name, const std::string& label = {}) {
  const Column* time = history.find("time");
  const Column* column = history.find(name);
  if (time == nullptr || peak_of(history, name) == 0) return;
  chart.x.label = "time";
  chart.series.push_back({.label = label, .x = time->values, .y = column->values});
}

void add_figure(std::vector<Figure>& figures, const LineChart& chart, const std::string& caption = {}) {
  if (!chart.series.empty()) figures.push_back({to_svg(chart), caption});
}

void add_history(HtmlPage& page, const RunRecord& record) {
  if (record.history.rows() < 2) return;
  std::vector<Figure> figures;
  LineChart convergence{.title = "Convergence", .y = {.label = "remaining change of velocity", .scale = Scale::log}};
  plot(convergence, record.history, "remaining_change");
  if (record.tolerance) convergence.horizontal.push_back({*record.tolerance, "tolerance"});
  add_figure(figures, convergence);
  for (const auto& [name, title] : {std::pair{"kinetic_energy", "Kinetic energy"},
                                    {"permeability", "Permeability"},
                                    {"max_speed", "Largest speed"}}) {
    LineChart chart{.title = title};
    plot(chart, record.history, name);
    add_figure(figures, chart);
  }
  LineChart mass{.title = "Relative change of mass"};
  plot(mass, record.history, "mass");
  for (Series& series : mass.series) {
    const double start = series.y.front();
    for (double& value : series.y) value = value / start - 1;
  }
  add_figure(figures, mass);
  page.heading("History");
  page.figures(figures);
}

/// Fits the y axis to all but the first tenth of the run. Returns whether that cuts much off.
bool skip_start_up(LineChart& chart) {
  if (chart.series.empty()) return false;
  const std::vector<double>& y = chart.series.front().y;
  const auto [low, high] = std::minmax_element(y.begin() + std::ssize(y) / 10, y.end());
  const auto [lowest, highest] = std::minmax_element(y.begin(), y.end());
  const double span = *high - *low;
  if (!(span > 0 && *highest - *lowest > 3 * span)) return false;
  chart.y.min = *low - span / 4;
  chart.y.max = *high + span / 4;
  return true;
}

void add_load_rows(Rows& rows, const std::string& body, const std::string& quantity, const Vec3& value,
                   const std::optional<TimeStatistics>& statistics, int first_axis, int end_axis) {
  for (int a = first_axis; a < end_axis; ++a) {
    auto& row = rows.emplace_back(std::vector{body, quantity + " " + axis_name(a), readable(value[a], 5)});
    if (!statistics) continue;
    row.push_back(readable(statistics->mean[a], 5));
    row.push_back(statistics->confidence ? readable((*statistics->confidence)[a], 2) : "");
    row.push_back(readable(statistics->rms[a]));
  }
}

void add_bodies(HtmlPage& page, const RunRecord& record) {
  if (record.bodies.empty()) return;
  const int dimensions = record.grid.dimensions;
  std::vector<Figure> figures;
  for (const BodyResult& body : charted(record.bodies)) {
    const auto column = [&](int a) { return column_name(body.name, (body.coefficients ? "c" : "f") + axis_name(a)); };
    const auto peak = [&](int a) { return peak_of(record.history, column(a)); };
    for (int a = 0; a < dimensions; ++a) {
      if (peak(a) < 1e-7 * std::max({peak(0), peak(1), peak(2)})) continue;  // rounding error
      LineChart chart{.title = fmt::format("{}: {} along {}", body.name,
                                           body.coefficients ? "force coefficient" : "force", axis_name(a))};
      plot(chart, record.history, column(a));
      if (const auto& statistics = body.coefficients ? body.coefficient_statistics : body.force_statistics) {
        chart.horizontal.push_back({statistics->mean[a], "mean"});
        if (record.average_from) chart.vertical.push_back({*record.average_from, "averaging starts"});
      }
      const bool clipped = skip_start_up(chart);
      add_figure(figures, chart, clipped ? "The start-up runs off the scale." : "");
    }
  }
  Rows rows;
  std::vector<std::string> header{"Body", "Quantity", "Last"};
  for (const BodyResult& body : record.bodies) {
    add_load_rows(rows, body.name, "force", body.force, body.force_statistics, 0, dimensions);
    if (body.coefficients)
      add_load_rows(rows, body.name, "coefficient", *body.coefficients, body.coefficient_statistics, 0, dimensions);
    add_load_rows(rows, body.name, "torque", body.torque, body.torque_statistics, dimensions == 2 ? 2 : 0, 3);
    if (body.strouhal) rows.push_back({body.name, "Strouhal number", "", readable(*body.strouhal), "", ""});
    if (body.force_statistics && header.size() == 3) header.insert(header.end(), {"Mean", "± (95%)", "RMS"});
  }
  page.heading(dimensions == 2 ? "Forces per unit depth" : "Forces");
  page.figures(figures);
  page.table(header, rows);
}

int longest_axis(const LineResult& line) {
  const auto extent = [&](int a) { return std::abs(line.positions.back()[a] - line.positions.front()[a]); };
  return std::max({0, 1, 2}, [&](int a, int b) { return extent(a) < extent(b); });
}

void add_line(std::vector<Figure>& figures, const LineResult& line, int dimensions) {
  if (line.positions.empty()) return;
  const Table table = table_of(line);
  const int axis = line.comparison ? line.comparison->reference.axis : longest_axis(line);
  const auto chart_of = [&](const std::string& y_label, const std::vector<std::string>& quantities) {
    LineChart chart{.title = line.name,
                    .x = {.label = axis_name(axis)},
                    .y = {.label = (line.mean.empty() ? "" : "mean ") + y_label}};
    for (const std::string& quantity : quantities) {
      const Column* column = table.find(line.mean.empty() ? quantity : quantity + "_mean");
      if (column != nullptr)
        chart.series.push_back({.label = quantity, .x = table.columns[axis].values, .y = column->values});
    }
    return chart;
  };
  if (const auto& comparison = line.comparison) {
    const Reference& reference = comparison->reference;
    LineChart chart = chart_of(reference.quantity, {reference.quantity});
    for (Series& series : chart.series) series.label = "this run";
    chart.series.push_back(
        {.label = reference.name, .x = reference.coordinates, .y = reference.values, .stroke = Stroke::markers});
    add_figure(figures, chart,
               fmt::format("Largest error {}, RMS error {}.", readable(comparison->max_error, 3),
                           readable(comparison->rms_error, 3)));
  } else {
    std::vector<std::string> components{"ux", "uy", "uz"};
    components.resize(dimensions);
    add_figure(figures, chart_of("velocity", components));
    add_figure(figures, chart_of("pressure", {"pressure"}));
  }
}

void add_lines(HtmlPage& page, const RunRecord& record) {
  if (record.lines.empty()) return;
  std::vector<Figure> figures;
  for (const LineResult& line : charted(record.lines)) add_line(figures, line, record.grid.dimensions);
  page.heading("Lines");
  page.figures(figures);
  if (record.lines.size() > kMaxCharted) page.paragraph("The folder lines/ holds the other lines too.");
}

void add_probes(HtmlPage& page, const RunRecord& record) {
  if (record.probes.empty()) return;
  const int dimensions = record.grid.dimensions;
  std::vector<Figure> figures;
  for (const std::string quantity : {"ux", "uy", "uz", "pressure"}) {
    LineChart chart{.title = quantity};
    for (const ProbeResult& probe : charted(record.probes))
      plot(chart, record.history, column_name(probe.name, quantity), probe.name);
    add_figure(figures, chart);
  }
  Rows rows;
  for (const ProbeResult& probe : record.probes) {
    const auto add_row = [&](const char* statistic, const std::optional<PointValue>& value) {
      if (!value) return;
      rows.push_back({probe.name, vector_text(probe.position, dimensions), statistic,
                      vector_text(value->velocity, dimensions), readable(value->pressure, 5)});
    };
    add_row("last", probe.value);
    add_row("mean", probe.mean);
    add_row("RMS", probe.rms);
  }
  page.heading("Probes");
  page.figures(figures);
  page.table({"Probe", "Position", "Value", "Velocity", "Pressure"}, rows);
}

void add_setup(HtmlPage& page, const RunRecord& record) {
  LabelledValues values = record.setup;
  if (record.mass_drift) values.emplace_back("mass drift", readable(*record.mass_drift, 2));
  if (record.checksum) values.emplace_back("checksum", fmt::format("{:016x}", *record.checksum));
  if (record.resumed_from_step) values.emplace_back("resumed from step", std::to_string(*record.resumed_from_step));
  values.emplace_back("version", record.provenance.version);
  values.emplace_back("command", record.provenance.command);
  page.heading("Set-up");
  page.properties(values);
  page.list(record.notes);
  page.listing("The case as it ran", record.provenance.case_yaml);
}

}  // namespace

std::string report_html(const RunRecord& record, const std::string& flow_png) {
  const std::string reynolds = record.reynolds ? fmt::format("Re {} · ", readable(*record.reynolds)) : "";
  HtmlPage page(record.name, fmt::format("{}{} cells · {} {} {} · {}", reynolds, cells_text(record.grid),
                                         name_of(record.numerics.lattice), name_of(record.numerics.collision),
                                         name_of(record.precision), record.device));
  add_status(page, record);
  if (!flow_png.empty()) page.picture(flow_png, picture_caption(record));
  add_lines(page, record);
  add_bodies(page, record);
  add_history(page, record);
  add_probes(page, record);
  add_setup(page, record);
  return page.str();
}

}  // namespace lbm
