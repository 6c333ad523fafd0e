#include "case/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <locale>
#include <numeric>

#include "lbm/errors.hpp"

namespace lbm::reader {
namespace {

bool is_control(unsigned char byte) { return byte < ' ' || byte == 0x7f; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlank);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kBlank) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return parts;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string result = "\"";
  for (const char letter : text.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(letter);
    result += is_control(byte) || byte > 0x7f ? fmt::format("\\x{:02X}", byte) : std::string(1, letter);
  }
  return result + (text.size() > kLongest ? "...\"" : "\"");
}

bool is_printable_utf8(std::string_view text) {
  const std::u8string bytes(text.begin(), text.end());
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const int valid = utf8.length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size());
  return static_cast<std::size_t>(valid) == bytes.size() && std::none_of(bytes.begin(), bytes.end(), is_control);
}

std::optional<double> decimal(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::string> closest(std::string_view typed, const std::vector<std::string>& words) {
  const std::string lower = lower_case(typed);
  std::optional<std::string> best;
  std::size_t fewest = 3;
  for (const std::string& word : words) {
    const std::size_t edits = edit_distance(lower, lower_case(word));
    if (edits < fewest && 2 * edits <= word.size()) {
      fewest = edits;
      best = word;
    }
  }
  return best;
}

std::string read_text(const std::filesystem::path& file, std::size_t limit) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 1 << 14> block{};
  while (stream && text.size() <= limit) {
    stream.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (text.size() > limit)
    throw InputError(fmt::format("{}: is larger than the limit of {} bytes", file.string(), limit));
  if (!stream.eof()) throw InputError(fmt::format("{}: cannot be read: {}", file.string(), std::strerror(errno)));
  return text;
}

std::string plain_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string plain(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  if (plain.find('\n') == std::string::npos) std::replace(plain.begin(), plain.end(), '\r', '\n');
  return plain;
}

}  // namespace lbm::reader
