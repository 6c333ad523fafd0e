#pragma once

#include <cstdint>
#include <optional>

#include "backend/backend.hpp"
#include "run/body_monitor.hpp"
#include "run/convergence.hpp"
#include "run/history.hpp"
#include "run/point_monitor.hpp"
#include "run/saved_state.hpp"

namespace lbm {

/// What one look at the flow is for.
struct Look {
  bool row = false;
  bool means = false;  ///< counts only once output.average_from is reached
  bool convergence = false;
  std::optional<double> mlups;  ///< for the row
};

/// Gathers a run's history, time means and convergence.
class Monitor {
 public:
  Monitor(const Case& setup, const Scene& scene);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  void observe(Backend& backend, std::int64_t step, const Totals& totals, const Look& look);

  bool converged() const { return convergence_ && convergence_->converged(); }
  std::optional<double> remaining_change() const { return convergence_ ? convergence_->remaining() : std::nullopt; }
  bool has_means() const { return means_.samples > 0; }

  /// Adds the history, and what can be measured of the flow at record.steps unless it has diverged.
  void fill(RunRecord& record, Backend& backend);

  SavedState save(std::int64_t step) const;
  void restore(const SavedState& state);
  /// Whether `state` holds time means that this case goes on with.
  bool continues_means_of(const SavedState& state) const;

 private:
  struct Means {
    std::int64_t samples = 0;
    std::int64_t first_step = 0;
    std::int64_t last_step = -1;
  };
  struct Columns {
    std::size_t time, mlups, mass, kinetic_energy, max_speed;
    std::optional<std::size_t> remaining_change, permeability;
  };

  Columns add_columns();
  void add_row(Backend& backend, std::int64_t step, const Totals& totals, std::optional<double> mlups);
  std::optional<double> permeability(const Totals& totals) const;
  void fill_bodies(RunRecord& record, Backend& backend) const;

  const Case& setup_;
  const Survey& survey_;
  Vec3 drive_;  ///< force per mass, from the acceleration and the faces' pressures
  History history_;
  Columns columns_;
  BodyMonitor bodies_;
  PointMonitor points_;
  std::optional<Convergence> convergence_;
  Means means_;
  double first_density_excess_ = 0;
};

}  // namespace lbm
