#include "run/monitor.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/scene.hpp"
#include "run/describe.hpp"
#include "run/schedule.hpp"

namespace lbm {
namespace {

double dot(const Vec3& a, const Vec3& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Vec3 drive_of(const Case& setup) {
  Vec3 drive = setup.flow.acceleration;
  for (std::size_t a = 0; a < 3; ++a) {
    const Face& lower = setup.faces[2 * a];
    const Face& upper = setup.faces[2 * a + 1];
    if (lower.kind != Face::Kind::pressure || upper.kind != Face::Kind::pressure) continue;
    const double length = static_cast<double>(setup.grid.cells[a]) * setup.units.dx;
    drive[a] += (lower.pressure - upper.pressure) / (setup.flow.density * length);
  }
  return drive;
}

}  // namespace

Monitor::Monitor(const Case& setup, const Scene& scene)
    : setup_(setup),
      survey_(scene.survey()),
      drive_(drive_of(setup)),
      columns_(add_columns()),
      bodies_(setup, survey_, history_),
      points_(setup, scene, history_) {
  if (const auto& tolerance = setup.run.converged)
    convergence_.emplace(*tolerance, earliest_steady_step(setup, *tolerance));
}

Monitor::Columns Monitor::add_columns() {
  const auto column_if = [&](bool wanted, const char* name) {
    return wanted ? std::optional(history_.column(name)) : std::nullopt;
  };
  return {history_.column("time"),
          history_.column("mlups"),
          history_.column("mass"),
          history_.column("kinetic_energy"),
          history_.column("max_speed"),
          column_if(setup_.run.converged.has_value(), "remaining_change"),
          column_if(drive_ != Vec3{}, "permeability")};
}

/// Darcy's law along the drive, with the mean velocity over the whole box.
std::optional<double> Monitor::permeability(const Totals& totals) const {
  if (drive_ == Vec3{}) return std::nullopt;
  if (survey_.no_connected_path) return 0;
  const double mean_per_sum = setup_.units.velocity() / static_cast<double>(setup_.grid.cell_count());
  return setup_.flow.viscosity * mean_per_sum * dot(totals.velocity, drive_) / dot(drive_, drive_);
}

void Monitor::observe(Backend& backend, std::int64_t step, const Totals& totals, const Look& look) {
  if (step == 0) first_density_excess_ = totals.density_excess;
  const bool averages = look.means && setup_.output.average_from && step >= *setup_.output.average_from;
  const bool judges = look.convergence && convergence_ && convergence_->wants(step);
  if (judges || averages || (look.row && !setup_.output.probes.empty())) points_.read(backend, step, averages);

  if (judges) convergence_->add(step, points_.watched_velocities());
  if (look.row) add_row(backend, step, totals, look.mlups);
  if (averages) {
    if (means_.samples == 0) means_.first_step = step;
    means_.last_step = step;
    backend.accumulate_means(++means_.samples);
    points_.accumulate_lines();
  }
}

void Monitor::add_row(Backend& backend, std::int64_t step, const Totals& totals, std::optional<double> mlups) {
  const auto set = [&](std::optional<std::size_t> column, std::optional<double> value) {
    if (column && value) history_.set(*column, *value);
  };
  const Units& units = setup_.units;
  history_.start_row(step);
  set(columns_.time, static_cast<double>(step) * units.dt);
  set(columns_.mlups, mlups);
  set(columns_.mass, (static_cast<double>(totals.fluid_cells) + totals.density_excess) * units.mass());
  set(columns_.kinetic_energy, totals.kinetic_energy * units.mass() * units.velocity() * units.velocity());
  set(columns_.max_speed, totals.max_speed * units.velocity());
  set(columns_.remaining_change, remaining_change());
  set(columns_.permeability, permeability(totals));
  bodies_.add_to_row(backend, step);
  points_.add_to_row();
}

void Monitor::fill_bodies(RunRecord& record, Backend& backend) const {
  record.bodies = measure_bodies(setup_, survey_, backend, record.steps);
  if (has_means()) bodies_.add_statistics(record.bodies, means_.first_step, means_.last_step);
  if (setup_.output.average_from || record.status == Status::converged || record.status == Status::running) return;

  // The last force on a body that sheds vortices is no answer, even if no one asked for means.
  std::vector<BodyResult> averaged = record.bodies;
  bodies_.add_statistics(averaged, record.steps / 2, record.steps);
  if (std::none_of(averaged.begin(), averaged.end(), [](const BodyResult& body) { return body.strouhal; })) return;
  record.bodies = std::move(averaged);
  record.notes.push_back("The forces oscillate, so their statistics are given from " +
                         describe_step(setup_, record.steps / 2) + " on. Set output.average_from to choose that time.");
}

void Monitor::fill(RunRecord& record, Backend& backend) {
  record.history = history_.table();
  record.tolerance = setup_.run.converged;
  if (!survey_.bodies.empty()) record.porosity = survey_.porosity;
  if (survey_.connected) record.connectivity = Connectivity{*survey_.connected};
  if (record.status == Status::diverged) return;

  const Totals totals = backend.totals();
  record.mass_drift = (totals.density_excess - first_density_excess_) /
                      (static_cast<double>(totals.fluid_cells) + first_density_excess_);
  record.permeability = permeability(totals);
  record.remaining_change = remaining_change();
  if (has_means()) record.average_from = static_cast<double>(means_.first_step) * setup_.units.dt;
  points_.read(backend, record.steps, true);
  record.probes = points_.probes(means_.first_step, means_.last_step);
  record.lines = points_.lines();
  fill_bodies(record, backend);
}

SavedState Monitor::save(std::int64_t step) const {
  SavedState state{step, setup_.identity, history_.table(), {{"first_density_excess", {first_density_excess_}}}};
  if (convergence_) state.arrays["convergence"] = convergence_->save();
  if (has_means()) {
    const std::array numbers{setup_.output.average_from.value_or(0), means_.samples, means_.first_step,
                             means_.last_step};
    state.arrays["means"].assign(numbers.begin(), numbers.end());
    points_.save_means(state);
  }
  return state;
}

bool Monitor::continues_means_of(const SavedState& state) const {
  const auto means = state.arrays.find("means");
  return means != state.arrays.end() && setup_.output.average_from == static_cast<std::int64_t>(means->second.at(0));
}

void Monitor::restore(const SavedState& state) {
  history_.restore(state.history);
  first_density_excess_ = state.arrays.at("first_density_excess").at(0);
  if (convergence_ && state.arrays.contains("convergence")) convergence_->restore(state.arrays.at("convergence"));
  if (continues_means_of(state)) {
    const auto number = [&](std::size_t i) { return static_cast<std::int64_t>(state.arrays.at("means").at(i)); };
    means_ = {number(1), number(2), number(3)};
    points_.restore_means(state);
  }
}

}  // namespace lbm
