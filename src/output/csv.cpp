#include "output/csv.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>

#include "output/escape.hpp"

namespace lbm {

CsvWriter::CsvWriter(const std::vector<std::string>& header) {
  for (const std::string& name : header) text(name);
  end_row();
}

void CsvWriter::separate() {
  if (row_started_) text_ += ',';
  row_started_ = true;
}

CsvWriter& CsvWriter::text(const std::string& value) {
  separate();
  text_ += escape_csv(value);
  return *this;
}

CsvWriter& CsvWriter::number(double value) {
  separate();
  if (!std::isnan(value)) fmt::format_to(std::back_inserter(text_), "{}", value);
  return *this;
}

void CsvWriter::end_row() {
  text_ += '\n';
  row_started_ = false;
}

std::string to_csv(const Table& table) {
  std::vector<std::string> header;
  header.reserve(table.columns.size());
  for (const Column& column : table.columns) header.push_back(column.name);
  CsvWriter csv(header);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const Column& column : table.columns) csv.number(column.values.at(row));
    csv.end_row();
  }
  return csv.str();
}

}  // namespace lbm
