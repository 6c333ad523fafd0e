#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lbm/results.hpp"

namespace lbm {

/// A table that grows row by row. Its first column is the step.
class History {
 public:
  History() { column("step"); }

  /// The number of the column of this name, which is added if need be.
  std::size_t column(const std::string& name);
  /// Takes the rows of an earlier run, matching columns by name. Those that only one of the two has are padded.
  void restore(const Table& earlier);

  void start_row(std::int64_t step);
  void set(std::size_t column, double value) { table_.columns[column].values.back() = value; }

  const Table& table() const { return table_; }

  struct Series {
    std::vector<double> steps;
    std::vector<double> values;
  };
  /// The values that a column has from step `first` to step `last`.
  Series series(std::size_t column, std::int64_t first, std::int64_t last) const;

 private:
  Table table_;
};

}  // namespace lbm
