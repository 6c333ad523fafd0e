#pragma once

#include <cstdint>
#include <string_view>

namespace lbm::formats {

/// Splits text into words. Lines end in LF, CRLF or CR, and nothing depends on the locale.
class Words {
 public:
  explicit Words(std::string_view text);

  /// Empty at the end of the text.
  std::string_view next();
  /// Empty at the end of the line. A backslash continues a line.
  std::string_view next_in_line();
  /// Moves to the start of the next line.
  void skip_line();
  std::string_view rest() const { return text_.substr(position_); }

  /// These throw InputError with the line, as does `fail`. Keywords are in lower case.
  void expect(std::string_view word, std::string_view keyword) const;
  double number(std::string_view word) const;
  std::int64_t whole_number(std::string_view word) const;
  [[noreturn]] void fail(std::string_view expected, std::string_view found) const;

 private:
  std::string_view take_word();

  std::string_view text_;
  std::size_t position_ = 0;
};

/// Compares a word in any letter case with a keyword in lower case.
bool is(std::string_view word, std::string_view keyword);
/// Whether a word, which is not empty, is spelled as keywords are.
bool is_keyword(std::string_view word);

}  // namespace lbm::formats
