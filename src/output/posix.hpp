#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "lbm/errors.hpp"

namespace lbm {

inline SystemError write_error(const std::filesystem::path& file, int error) {
  return SystemError{"cannot write " + file.string() + ": " + std::generic_category().message(error)};
}

/// `file` is for the message.
inline void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& file) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw write_error(file, errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

}  // namespace lbm
