#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "geometry/survey.hpp"
#include "run/history.hpp"

namespace lbm {

/// The loads at `step` in the user's units, without statistics.
std::vector<BodyResult> measure_bodies(const Case& setup, const Survey& survey, Backend& backend, std::int64_t step);

/// Keeps each body's force, coefficients and torque in the history, and finds their statistics there.
class BodyMonitor {
 public:
  BodyMonitor(const Case& setup, const Survey& survey, History& history);

  void add_to_row(Backend& backend, std::int64_t step);
  /// From the rows of steps `first` to `last`.
  void add_statistics(std::vector<BodyResult>& bodies, std::int64_t first, std::int64_t last) const;

 private:
  using VectorColumns = std::array<std::optional<std::size_t>, 3>;
  struct Columns {
    VectorColumns force;
    VectorColumns coefficients;
    VectorColumns torque;
  };

  std::optional<TimeStatistics> statistics(const VectorColumns& columns, std::int64_t first, std::int64_t last) const;
  std::optional<double> strouhal(const VectorColumns& columns, const TimeStatistics& force, std::int64_t first,
                                 std::int64_t last) const;

  const Case& setup_;
  const Survey& survey_;
  History& history_;
  std::vector<Columns> columns_;
};

}  // namespace lbm
