#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lbm/results.hpp"

// What several files show of a run, in the same way.
namespace lbm {

inline std::optional<double> reported_mlups(const RunRecord& record) {
  return record.status == Status::diverged ? std::nullopt : record.mlups;
}

inline std::string axis_name(int axis) { return {"xyz"[axis]}; }

/// x, y, z, ux, uy, uz, pressure, then the last four with _mean and _rms if the run took time means.
inline Table table_of(const LineResult& line) {
  Table table;
  for (int a = 0; a < 3; ++a) {
    Column& column = table.columns.emplace_back(Column{axis_name(a), {}});
    for (const Vec3& position : line.positions) column.values.push_back(position[a]);
  }
  const auto add = [&table](const std::vector<PointValue>& values, const char* suffix) {
    for (int q = 0; q < 4; ++q) {
      Column& column = table.columns.emplace_back(Column{(q < 3 ? "u" + axis_name(q) : "pressure") + suffix, {}});
      for (const PointValue& value : values) column.values.push_back(q < 3 ? value.velocity[q] : value.pressure);
    }
  };
  add(line.values, "");
  if (!line.mean.empty()) add(line.mean, "_mean");
  if (!line.rms.empty()) add(line.rms, "_rms");
  return table;
}

}  // namespace lbm
