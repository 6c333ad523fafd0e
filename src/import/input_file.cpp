#include "import/input_file.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lbm::formats {

InputFile::InputFile(const std::filesystem::path& file) {
  std::error_code error;
  size = static_cast<std::int64_t>(std::filesystem::file_size(file, error));
  if (error) throw InputError(fmt::format("cannot read it as a file: {}. Check the path", error.message()));
  stream.open(file, std::ios::binary);
  if (!stream) throw InputError("cannot open the file. Check its permissions");
  if (size == 0) throw InputError("the file is empty");
}

void InputFile::read(char* bytes, std::int64_t count) {
  if (!stream.read(bytes, count)) throw InputError("cannot read the file to its end");
}

std::string InputFile::read_start(std::int64_t count) {
  std::string bytes(std::min(count, size), '\0');
  stream.seekg(0);
  read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string extension_of(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  for (char& c : extension) c = to_lower(c);
  return extension;
}

}  // namespace lbm::formats
