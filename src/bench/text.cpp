#include "bench/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "case/text.hpp"
#include "output/numbers.hpp"

namespace lbm::bench {
namespace {

std::size_t width_of(const std::string& utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

bool looks_numeric(const std::string& text) { return text == "-" || (text[0] >= '0' && text[0] <= '9'); }

}  // namespace

std::string joined_by_x(const Extent& extent) {
  std::vector<std::string> sides;
  for (const std::int64_t side : extent) sides.push_back(std::to_string(side));
  return reader::joined(sides, "x");
}

std::string readable_extent(const Extent& extent) {
  if (extent.size() == 1) return readable(static_cast<double>(extent[0]));
  if (std::count(extent.begin(), extent.end(), extent[0]) != std::ssize(extent)) return joined_by_x(extent);
  return fmt::format("{}{}", extent[0], extent.size() == 2 ? "²" : "³");
}

std::string readable_seconds(double seconds) {
  if (std::isnan(seconds)) return "-";
  if (seconds < 1e-3) return readable(seconds * 1e6, 3) + " µs";
  return seconds < 1 ? readable(seconds * 1e3, 3) + " ms" : readable(seconds, 3) + " s";
}

std::string figure_text(double value, int digits) { return std::isnan(value) ? "-" : readable(value, digits); }

std::string percent_text(double share) { return std::isnan(share) ? "-" : fmt::format("{:.0f}%", 100 * share); }

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t kColumns = 100;
  std::string text = paragraph;
  for (std::size_t start = 0; text.size() - start > kColumns;) {
    const std::size_t space = text.rfind(' ', start + kColumns);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text + '\n';
}

std::string TextTable::str() const {
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::size_t width = width_of(header[column]);
    bool numeric = true;
    for (const auto& row : rows) {
      width = std::max(width, width_of(row[column]));
      numeric = numeric && looks_numeric(row[column]);
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string& cell = i == 0 ? header[column] : rows[i - 1][column];
      const std::string padding(width - width_of(cell), ' ');
      lines[i] += (numeric ? padding + cell : cell + padding) + "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return reader::joined(lines, "\n") + '\n';
}

}  // namespace lbm::bench
