#include "import/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "import/input_file.hpp"
#include "lbm/errors.hpp"

namespace lbm::formats {
namespace {

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

template <class Number>
bool parse(std::string_view word, Number& value) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const auto result = std::from_chars(word.data(), word.data() + word.size(), value);
  return result.ec == std::errc{} && result.ptr == word.data() + word.size();
}

std::string quoted(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string text = "\"";
  for (const char c : word.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte < 0x7f ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return text + '"';
}

}  // namespace

bool is(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return to_lower(a) == b; });
}

bool is_keyword(std::string_view word) {
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  return is_letter(word[0]) &&
         std::all_of(word.begin(), word.end(), [&](char c) { return is_letter(c) || c == '_' || c == '2'; });
}

Words::Words(std::string_view text) : text_(text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text_.starts_with(kByteOrderMark)) position_ = kByteOrderMark.size();
}

std::string_view Words::take_word() {
  const std::size_t begin = position_;
  while (position_ < text_.size() && !is_blank(text_[position_])) ++position_;
  return text_.substr(begin, position_ - begin);
}

std::string_view Words::next() {
  while (position_ < text_.size() && is_blank(text_[position_])) ++position_;
  return take_word();
}

std::string_view Words::next_in_line() {
  for (;; skip_line()) {
    while (position_ < text_.size() && is_blank(text_[position_]) && !is_line_end(text_[position_])) ++position_;
    const std::string_view word = take_word();
    if (word != "\\") return word;
  }
}

void Words::skip_line() {
  while (position_ < text_.size() && !is_line_end(text_[position_])) ++position_;
  if (position_ < text_.size()) position_ += rest().starts_with("\r\n") ? 2 : 1;
}

void Words::expect(std::string_view word, std::string_view keyword) const {
  if (!is(word, keyword)) fail(quoted(keyword), word);
}

double Words::number(std::string_view word) const {
  double value = 0;
  if (!parse(word, value)) fail(word.find(',') == word.npos ? "a number" : "a number with a decimal point", word);
  return value;
}

std::int64_t Words::whole_number(std::string_view word) const {
  std::int64_t value = 0;
  if (!parse(word, value)) fail("a whole number", word);
  return value;
}

void Words::fail(std::string_view expected, std::string_view found) const {
  const std::string_view before = text_.substr(0, position_);
  const auto line =
      1 + std::max(std::count(before.begin(), before.end(), '\n'), std::count(before.begin(), before.end(), '\r'));
  if (position_ == text_.size()) {
    throw InputError(
        fmt::format("the file is truncated: it ends in line {}, before {}. Export or copy it again", line, expected));
  }
  throw InputError(fmt::format("line {}: expected {}, but found {}", line, expected,
                               found.empty() ? "the end of the line" : quoted(found)));
}

}  // namespace lbm::formats
