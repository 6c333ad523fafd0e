#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lbm::reader {

constexpr std::string_view kAxisNames = "xyz";

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");

/// The user's text for a message: in quotes, shortened, and with bytes outside printable ASCII as \xNN.
std::string shown(std::string_view text);
bool is_printable_utf8(std::string_view text);

/// A finite decimal number and nothing else.
std::optional<double> decimal(std::string_view text);

/// The word that `typed` is probably a misspelling of.
std::optional<std::string> closest(std::string_view typed, const std::vector<std::string>& words);

/// Throws InputError if the file cannot be read or holds more than `limit` bytes.
std::string read_text(const std::filesystem::path& file, std::size_t limit);

/// Without a UTF-8 byte-order mark, and with line feeds where the lines end in carriage returns alone.
std::string plain_lines(std::string_view text);

}  // namespace lbm::reader
