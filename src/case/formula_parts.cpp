#include "case/formula_parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lbm {
namespace {

constexpr std::string_view kNumeral = "0123456789.";
/// muparser skips every control character.
constexpr std::string_view kBlank = " \1\2\3\4\5\6\a\b\t\n\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37";

bool is_in_word(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || c == 'E'; }

/// Of the name or number at the start of the text.
std::size_t word_length(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_in_word) - text.begin();
}

/// Of the opening bracket at the start of the text, with any function's name before it; 0 if there is none.
std::size_t opening_length(std::string_view text) {
  const std::size_t name = word_length(text);
  const std::size_t bracket = name == 0 ? 0 : text.find_first_not_of(kBlank, name);
  return bracket < text.size() && text[bracket] == '(' ? bracket + 1 : 0;
}

/// Of an exponent such as " ^ 2" at the start of the text; 0 unless that is the whole exponent.
std::size_t exponent_length(std::string_view text) {
  const std::size_t sign = text.find_first_not_of(kBlank);
  if (sign == text.npos || text[sign] != '^') return 0;
  const std::size_t begin = text.find_first_not_of(kBlank, sign + 1);
  const std::size_t end = std::min(text.find_first_not_of(kNumeral, begin), text.size());
  const std::size_t next = std::min(text.find_first_not_of(kBlank, end), text.size());
  const bool goes_on = next < text.size() && (text[next] == '^' || is_in_word(text[next]));
  return end == begin || goes_on ? 0 : end;
}

/// Of the call, or the power of a bracket, at the start of the text; 0 if there is none.
std::size_t operand_length(std::string_view text) {
  const std::size_t opening = opening_length(text);
  if (opening == 0) return 0;
  std::size_t end = opening;
  for (int depth = 1; depth > 0; ++end) depth += text[end] == '(' ? 1 : text[end] == ')' ? -1 : 0;
  const std::size_t exponent = exponent_length(text.substr(end));
  return opening > 1 || exponent > 0 ? end + exponent : 0;
}

bool is_separable(std::string_view text) {
  bool along = false;
  bool across = false;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, std::max<std::size_t>(word_length(text), 1));
    along = along || word == "x";
    across = across || word == "y" || word == "z";
    text.remove_prefix(word.size());
  }
  return along != across;
}

}  // namespace

FormulaParts split_by_axes(std::string_view formula) {
  FormulaParts parts;
  while (!formula.empty()) {
    std::string_view taken = formula.substr(0, operand_length(formula));
    if (is_separable(taken)) {
      const auto known = std::find(parts.texts.begin(), parts.texts.end(), taken);
      parts.rest += fmt::format("_(_{})", known - parts.texts.begin());
      if (known == parts.texts.end()) parts.texts.emplace_back(taken);
    } else {
      taken = formula.substr(0, std::max({opening_length(formula), word_length(formula), std::size_t{1}}));
      parts.rest += taken;
    }
    formula.remove_prefix(taken.size());
  }
  return parts;
}

}  // namespace lbm
