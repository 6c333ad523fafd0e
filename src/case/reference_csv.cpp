#include "case/reference_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "case/text.hpp"
#include "lbm/errors.hpp"

namespace lbm::reader {
namespace {

using Cells = std::vector<std::string>;

/// Separators within double quotes are text. A run of spaces counts as one separator.
Cells cells_of(std::string_view line, char separator) {
  Cells cells(1);
  bool is_quoted = false;
  for (const char letter : separator == ' ' ? trimmed(line) : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter != separator || is_quoted) {
      cells.back() += letter;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

struct Header {
  char separator = ',';
  Cells names;
  std::vector<std::size_t> coordinates;  ///< columns
  std::vector<std::size_t> quantities;
};

const std::map<std::string, std::string>& quantity_names() {
  static const std::map<std::string, std::string> kNames{{"ux", "ux"},
                                                         {"u", "ux"},
                                                         {"u_x", "ux"},
                                                         {"uy", "uy"},
                                                         {"v", "uy"},
                                                         {"u_y", "uy"},
                                                         {"uz", "uz"},
                                                         {"w", "uz"},
                                                         {"u_z", "uz"},
                                                         {"p", "pressure"},
                                                         {"pressure", "pressure"}};
  return kNames;
}

/// The line as a header, if it names a coordinate and a quantity. NumPy writes its header as a comment.
std::optional<Header> as_header(std::string_view line) {
  if (line.starts_with('#')) line.remove_prefix(1);
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    Header header{separator, cells_of(lower_case(line), separator), {}, {}};
    for (std::size_t column = 0; column < header.names.size(); ++column) {
      const std::string& name = header.names[column];
      if (name == "x" || name == "y" || name == "z") header.coordinates.push_back(column);
      if (quantity_names().contains(name)) header.quantities.push_back(column);
    }
    if (!header.coordinates.empty() && !header.quantities.empty()) return header;
  }
  return std::nullopt;
}

/// Spreadsheets write a failed cell as #N/A, #DIV/0! or the like, which is no comment.
bool is_comment(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;|\t "));
  const bool is_failed_cell = cell == "#N/A" || cell.ends_with('!') || cell.ends_with('?');
  return line.starts_with('#') && !is_failed_cell;
}

bool holds_no_data(std::string_view line) {
  return is_comment(trimmed(line)) || line.find_first_not_of(" \t\r,;|\"") == std::string_view::npos;
}

/// Whether "1,234" could as well be a thousand and more.
bool could_be_thousands(std::string_view cell) {
  cell.remove_prefix(cell.find_first_of(",0123456789"));  // the sign
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

class TableParser {
 public:
  TableParser(std::string_view text, const std::filesystem::path& file)
      : text_(plain_lines(text)), lines_(split(text_, '\n')), file_(file) {}

  Reference parse() {
    if (text_.find('\0') != std::string::npos) fail(0, "is UTF-16 or a binary file; save it as CSV in UTF-8");
    const std::size_t header_line = find_header();
    std::vector<std::pair<double, double>> rows;
    for (std::size_t i = header_line + 1; i < lines_.size(); ++i) {
      if (!holds_no_data(lines_[i])) rows.push_back(row_at(i));
    }
    if (rows.empty()) fail(header_line, "no rows follow the header");
    if (doubtful_comma_ && !has_decimal_comma_ && header_.separator != ';') {
      fail(*doubtful_comma_, "the comma may mark decimals or thousands; write decimals with a point");
    }
    std::sort(rows.begin(), rows.end());

    Reference table;
    table.name = file_.filename().string();
    table.axis = header_.names[header_.coordinates[0]][0] - 'x';
    table.quantity = quantity_names().at(header_.names[header_.quantities[0]]);
    for (const auto& [coordinate, value] : rows) {
      table.coordinates.push_back(coordinate);
      table.values.push_back(value);
    }
    return table;
  }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& problem) const {
    throw InputError(fmt::format("{}:{}: {}", file_.string(), line + 1, problem));
  }

  /// The last header before the first row of numbers, since a title such as "u against y" reads like one too.
  std::size_t find_header() {
    std::optional<std::size_t> found;
    std::size_t last_text = 0;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (std::optional<Header> header = as_header(lines_[i])) {
        const bool is_remark = lines_[i].starts_with('#') && found && !lines_[*found].starts_with('#');
        if (is_remark) continue;
        header_ = std::move(*header);
        found = i;
      } else if (holds_no_data(lines_[i])) {
        continue;
      } else if (lines_[i].find_first_not_of(" \t\r,;|\"+-.eE0123456789") != std::string_view::npos) {
        last_text = i;
      } else if (found) {
        break;
      }
    }
    if (!found) {
      fail(last_text,
           "expected a header such as \"y,ux\": one of x, y, z, and one of ux, uy, uz, pressure (or u, v, w, p)");
    }
    if (header_.coordinates.size() > 1 || header_.quantities.size() > 1) {
      fail(*found, "the header names several coordinates or quantities; keep one of each");
    }
    return *found;
  }

  std::pair<double, double> row_at(std::size_t line) {
    const Cells cells = cells_of(lines_[line].substr(0, lines_[line].find(" #")), header_.separator);
    const std::string row = shown(trimmed(lines_[line]));
    if (cells.size() > header_.names.size()) {
      fail(line, fmt::format("{} has {} values under {} headings; write decimals with a point", row, cells.size(),
                             header_.names.size()));
    }
    if (cells.size() <= std::max(header_.coordinates[0], header_.quantities[0])) {
      fail(line, fmt::format("{} lacks a value; fill or remove the row", row));
    }
    return {number_in(cells[header_.coordinates[0]], line), number_in(cells[header_.quantities[0]], line)};
  }

  double number_in(const std::string& cell, std::size_t line) {
    constexpr std::string_view kTypesetMinus = "\u2212";  // as in a table copied from a paper
    std::string with_point = cell.starts_with(kTypesetMinus) ? '-' + cell.substr(kTypesetMinus.size()) : cell;
    const bool has_comma = cell.find(',') != std::string::npos;
    std::replace(with_point.begin(), with_point.end(), ',', '.');
    const std::optional<double> value = decimal(with_point);
    if (!value) fail(line, fmt::format("{} is not a number; correct or remove the row", shown(cell)));
    has_decimal_point_ |= cell.find('.') != std::string::npos;
    if (has_comma && could_be_thousands(cell)) {
      doubtful_comma_ = line;
    } else if (has_comma) {
      has_decimal_comma_ = true;
    }
    if (has_decimal_point_ && (has_decimal_comma_ || doubtful_comma_)) {
      fail(line, "the numbers hold both points and commas; write decimals with a point, and thousands with no mark");
    }
    return *value;
  }

  std::string text_;
  std::vector<std::string_view> lines_;
  const std::filesystem::path& file_;
  Header header_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
  std::optional<std::size_t> doubtful_comma_;  ///< its line
};

}  // namespace

Reference parse_reference(std::string_view text, const std::filesystem::path& file) {
  return TableParser(text, file).parse();
}

}  // namespace lbm::reader
