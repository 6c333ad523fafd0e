#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace lbm::formats {

// Readers throw InputError without the file's name, which read_mesh and read_voxel_image put in front.

/// A regular file, open for reading.
struct InputFile {
  explicit InputFile(const std::filesystem::path& file);

  void read(char* bytes, std::int64_t count);
  /// Refuses a file of more than `limit` bytes.
  std::string read_all(std::int64_t limit);

  std::ifstream stream;
  std::int64_t size = 0;
};

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace lbm::formats
