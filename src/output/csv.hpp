#pragma once

#include <string>
#include <vector>

#include "lbm/results.hpp"

namespace lbm {

/// Builds CSV text field by field. Numbers read back exactly, and NaN is an empty field.
class CsvWriter {
 public:
  explicit CsvWriter(const std::vector<std::string>& header);

  CsvWriter& text(const std::string& value);
  CsvWriter& number(double value);
  void end_row();

  const std::string& str() const { return text_; }

 private:
  void separate();

  std::string text_;
  bool row_started_ = false;
};

std::string to_csv(const Table& table);

}  // namespace lbm
