#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lbm/case.hpp"
#include "lbm/grid.hpp"
#include "lbm/options.hpp"

namespace lbm {

// What a run found, in the user's units. An empty optional does not apply to the run.

/// `running` appears only in the files of a run that has not ended.
enum class Status { running, finished, converged, unconverged, diverged, stopped };

constexpr const char* name_of(Status status) {
  constexpr const char* kNames[] = {"running", "finished", "converged", "unconverged", "diverged", "stopped"};
  return kNames[static_cast<int>(status)];
}

struct Column {
  std::string name;
  std::vector<double> values;  ///< NaN where a row has no value
};

/// Columns of equal length.
struct Table {
  std::vector<Column> columns;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }
  const Column* find(std::string_view name) const {
    for (const Column& column : columns) {
      if (column.name == name) return &column;
    }
    return nullptr;
  }
};

/// The history's column for a probe (ux, uy, uz, pressure) or a body (fx, fy, fz, cx, cy, cz, tx, ty, tz).
inline std::string column_name(const std::string& owner, const std::string& quantity) { return owner + "." + quantity; }

struct PointValue {
  Vec3 velocity{};
  double pressure = 0;
};

struct ProbeResult {
  std::string name;
  Vec3 position{};
  PointValue value;
  std::optional<PointValue> mean;
  std::optional<PointValue> rms;
};

struct LineComparison {
  Reference reference;
  double max_error = 0;
  double rms_error = 0;
};

struct LineResult {
  std::string name;
  std::vector<Vec3> positions;
  std::vector<PointValue> values;
  std::vector<PointValue> mean;              ///< empty without time means
  std::vector<PointValue> rms;               ///< likewise
  std::optional<LineComparison> comparison;  ///< of `mean` if there is one
};

/// A vector over the averaging time.
struct TimeStatistics {
  Vec3 mean{};
  Vec3 rms{};
  std::optional<Vec3> confidence;  ///< half-width of the mean's 95% interval
};

struct BodyResult {
  std::string name;
  double volume = 0;
  Vec3 force{};
  Vec3 torque{};  ///< about `centre`; along z in 2D
  Vec3 centre{};
  std::optional<double> area;        ///< in the coefficients
  std::optional<Vec3> coefficients;  ///< needs flow.velocity
  std::optional<TimeStatistics> force_statistics;
  std::optional<TimeStatistics> torque_statistics;
  std::optional<TimeStatistics> coefficient_statistics;
  std::optional<double> strouhal;
};

struct Connectivity {
  std::array<bool, 3> percolates{};  ///< a fluid path crosses the box along this axis
};

constexpr double kSquareMetresPerDarcy = 9.869233e-13;

struct Provenance {
  std::string case_yaml;
  std::string version;
  std::string command;
  std::string device;
};

using LabelledValues = std::vector<std::pair<std::string, std::string>>;

struct RunRecord {
  std::string name;
  Status status = Status::running;
  std::string message;  ///< a sentence or two on why the run ended
  std::int64_t steps = 0;
  double time = 0;
  std::optional<std::int64_t> resumed_from_step;

  Grid grid;
  Units units;
  Numerics numerics;
  std::optional<double> reynolds;

  std::string layout;
  Precision precision = Precision::fp32;
  std::string device;
  int threads = 1;
  int ranks = 1;
  int fused_steps = 1;
  std::string tile;
  double bytes_per_cell = 0;

  std::optional<double> mlups;  ///< never reported for a diverged run
  double wall_seconds = 0;
  bool too_short = false;       ///< for `mlups` to be trusted
  bool cache_resident = false;  ///< the grid fits the cache, so `mlups` says nothing of main memory

  std::optional<double> mass_drift;
  std::optional<std::uint64_t> checksum;
  std::optional<double> tolerance;         ///< run.converged
  std::optional<double> remaining_change;  ///< the last estimate
  std::optional<double> average_from;      ///< time

  /// step, time, mlups, mass, kinetic_energy, then any of max_speed, remaining_change, permeability and column_name()s.
  Table history;
  std::vector<ProbeResult> probes;
  std::vector<LineResult> lines;
  std::vector<BodyResult> bodies;
  std::optional<double> porosity;
  std::optional<Connectivity> connectivity;
  std::optional<double> permeability;  ///< length squared; also reported in darcy, taking lengths as metres

  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  LabelledValues setup;
  Provenance provenance;
};

}  // namespace lbm
