#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>

#include "lbm/errors.hpp"

namespace lbm::formats {

/// A regular file, open for reading.
struct InputFile {
  explicit InputFile(const std::filesystem::path& file);

  void read(char* bytes, std::int64_t count);
  /// The first `count` bytes, or all of a shorter file.
  std::string read_start(std::int64_t count);

  std::ifstream stream;
  std::int64_t size = 0;
};

/// Readers throw InputError without the file's name, which this puts in front. If memory runs out, it gives `advice`.
template <class Read>
auto with_file_named(const std::filesystem::path& file, const std::string& advice, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw SystemError(file.string() + ": memory ran out while it was read. " + advice);
  }
}

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace lbm::formats
