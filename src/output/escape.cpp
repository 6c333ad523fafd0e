#include "output/escape.hpp"

#include <fmt/core.h>

#include <cstdint>

namespace lbm {
namespace {

/// File systems allow 255 bytes, which must also hold an extension and the temporary suffix.
constexpr std::size_t kMaxNameBytes = 200;

bool is_safe_in_name(unsigned char c) {
  const bool alphanumeric = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  return alphanumeric || c >= 0x80 || c == '_' || c == '-' || c == '.' || c == ' ' || c == '+';
}

std::uint64_t fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
  return hash;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else if (c == '&') {
      escaped += "&amp;";
    } else if (c == '"' || c == '\'') {
      escaped += fmt::format("&#{};", int{code});
    } else if (code < ' ' && c != '\n' && c != '\t' && c != '\r') {
      escaped += fmt::format("&#{};", 0x2400 + code);  // XML forbids these; Unicode has a picture of each
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string escape_csv(std::string_view text) {
  // A leading apostrophe gets another, or "=a" and "'=a" would meet.
  const bool formula = text.find_first_of("=+-@\t\r'") == 0;
  if (!formula && text.find_first_of(",;\"\n\r\t") == std::string_view::npos) return std::string(text);
  std::string field = formula ? "\"'" : "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string escape_name(std::string_view text) {
  if (text.empty()) return "%";
  std::string name;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool hides = c == '.' && name.empty();
    name += is_safe_in_name(code) && !hides ? std::string(1, c) : fmt::format("%{:02X}", code);
  }
  if (name.size() <= kMaxNameBytes) return name;
  std::size_t cut = kMaxNameBytes - 17;
  while (cut > 0 && (name[cut] & 0xc0) == 0x80) --cut;  // not within a UTF-8 sequence
  return fmt::format("{}~{:016x}", name.substr(0, cut), fnv1a(text));
}

}  // namespace lbm
