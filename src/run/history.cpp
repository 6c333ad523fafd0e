#include "run/history.hpp"

#include <cmath>
#include <limits>

namespace lbm {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

}  // namespace

std::size_t History::column(const std::string& name) {
  if (const Column* found = table_.find(name)) return found - table_.columns.data();
  table_.columns.push_back({name, std::vector<double>(table_.rows(), kNoValue)});
  return table_.columns.size() - 1;
}

void History::restore(const Table& earlier) {
  for (Column& own : table_.columns) own.values.assign(earlier.rows(), kNoValue);
  for (const Column& saved : earlier.columns) {
    const std::size_t number = column(saved.name);
    table_.columns[number].values = saved.values;
  }
}

void History::start_row(std::int64_t step) {
  for (Column& own : table_.columns) own.values.push_back(kNoValue);
  set(0, static_cast<double>(step));
}

History::Series History::series(std::size_t column, std::int64_t first, std::int64_t last) const {
  Series series;
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    const double step = table_.columns.front().values[row];
    const double value = table_.columns[column].values[row];
    if (step < static_cast<double>(first) || step > static_cast<double>(last) || std::isnan(value)) continue;
    series.steps.push_back(step);
    series.values.push_back(value);
  }
  return series;
}

}  // namespace lbm
