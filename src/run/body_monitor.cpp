#include "run/body_monitor.hpp"

#include <algorithm>
#include <cmath>

#include "run/statistics.hpp"

namespace lbm {
namespace {

/// The force whose coefficient is 1.
std::optional<double> reference_force(const Flow& flow, const BodySurvey& body) {
  if (!flow.velocity || body.reference_area <= 0) return std::nullopt;
  return flow.density * *flow.velocity * *flow.velocity * body.reference_area / 2;
}

void convert_load(const Case& setup, const BodySurvey& body, const BodyLoad& load, BodyResult& result) {
  const double force_unit = setup.units.force();
  for (int a = 0; a < 3; ++a) result.force[a] = load.force[a] * force_unit;
  for (int a = setup.grid.dimensions == 3 ? 0 : 2; a < 3; ++a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    const double of_force_at_centroid =
        (body.centroid[b] - setup.origin[b]) * result.force[c] - (body.centroid[c] - setup.origin[c]) * result.force[b];
    result.torque[a] = load.torque[a] * force_unit * setup.units.dx - of_force_at_centroid;
  }
  if (const std::optional<double> reference = reference_force(setup.flow, body)) {
    result.area = body.reference_area;
    result.coefficients =
        Vec3{result.force[0] / *reference, result.force[1] / *reference, result.force[2] / *reference};
  }
}

}  // namespace

std::vector<BodyResult> measure_bodies(const Case& setup, const Survey& survey, Backend& backend, std::int64_t step) {
  if (survey.bodies.empty()) return {};
  const std::vector<BodyLoad> loads = backend.loads(step);
  std::vector<BodyResult> results(loads.size());
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const BodySurvey& body = survey.bodies[i];
    results[i].name = body.name;
    results[i].volume = body.volume;
    results[i].centre = body.centroid;
    convert_load(setup, body, loads[i], results[i]);
  }
  return results;
}

BodyMonitor::BodyMonitor(const Case& setup, const Survey& survey, History& history)
    : setup_(setup), survey_(survey), history_(history) {
  const int dimensions = setup.grid.dimensions;
  for (const BodySurvey& body : survey.bodies) {
    const auto add_columns = [&](char letter, int first_axis, int end_axis) {
      VectorColumns columns;
      for (int a = first_axis; a < end_axis; ++a)
        columns[a] = history.column(column_name(body.name, {letter, "xyz"[a]}));
      return columns;
    };
    columns_.push_back({add_columns('f', 0, dimensions),
                        add_columns('c', 0, reference_force(setup.flow, body) ? dimensions : 0),
                        add_columns('t', dimensions == 3 ? 0 : 2, 3)});
  }
}

void BodyMonitor::add_to_row(Backend& backend, std::int64_t step) {
  const auto set = [&](const VectorColumns& columns, const Vec3& vector) {
    for (int a = 0; a < 3; ++a) {
      if (const std::optional<std::size_t>& column = columns[a]) history_.set(*column, vector[a]);
    }
  };
  const std::vector<BodyResult> bodies = measure_bodies(setup_, survey_, backend, step);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    set(columns_[i].force, bodies[i].force);
    set(columns_[i].coefficients, bodies[i].coefficients.value_or(Vec3{}));
    set(columns_[i].torque, bodies[i].torque);
  }
}

std::optional<TimeStatistics> BodyMonitor::statistics(const VectorColumns& columns, std::int64_t first,
                                                      std::int64_t last) const {
  std::optional<TimeStatistics> result;
  for (int a = 0; a < 3; ++a) {
    const std::vector<double> values =
        columns[a] ? history_.series(*columns[a], first, last).values : std::vector<double>{};
    if (values.empty()) continue;
    const SeriesStatistics component = statistics_of(values);
    if (!result) result.emplace();
    result->mean[a] = component.mean;
    result->rms[a] = component.rms;
    if (!component.confidence) continue;
    if (!result->confidence) result->confidence = Vec3{};
    (*result->confidence)[a] = *component.confidence;
  }
  return result;
}

/// From the side force that varies most: drag oscillates at twice the shedding frequency.
std::optional<double> BodyMonitor::strouhal(const VectorColumns& columns, const TimeStatistics& force,
                                            std::int64_t first, std::int64_t last) const {
  constexpr double kSteady = 1e-3;  // of the drag
  const auto drag = std::max_element(force.mean.begin(), force.mean.end(),
                                     [](double a, double b) { return std::abs(a) < std::abs(b); });
  Vec3 side_rms = force.rms;
  side_rms[drag - force.mean.begin()] = 0;
  const auto side = std::max_element(side_rms.begin(), side_rms.end());
  const std::optional<std::size_t> column = columns[side - side_rms.begin()];
  if (!setup_.flow.velocity || !column || *side <= kSteady * std::abs(*drag)) return std::nullopt;

  const History::Series series = history_.series(*column, first, last);
  const std::optional<double> per_step = dominant_frequency(series.steps, series.values);
  if (!per_step) return std::nullopt;
  return *per_step / setup_.units.dt * setup_.flow.length / *setup_.flow.velocity;
}

void BodyMonitor::add_statistics(std::vector<BodyResult>& bodies, std::int64_t first, std::int64_t last) const {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    BodyResult& body = bodies[i];
    body.force_statistics = statistics(columns_[i].force, first, last);
    body.coefficient_statistics = statistics(columns_[i].coefficients, first, last);
    body.torque_statistics = statistics(columns_[i].torque, first, last);
    if (body.force_statistics) body.strouhal = strouhal(columns_[i].force, *body.force_statistics, first, last);
  }
}

}  // namespace lbm
