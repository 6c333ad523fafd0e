#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What Linux tells through /proc and /sys. A file or key that is missing gives nothing.
namespace lbm {

/// The rest of the first line that starts with `key`.
std::optional<std::string> text_after(const std::filesystem::path& file, const std::string& key);
std::optional<std::int64_t> number_after(const std::filesystem::path& file, const std::string& key);
inline std::optional<std::int64_t> number_in(const std::filesystem::path& file) { return number_after(file, ""); }

/// The folders of this process's control group and its ancestors: for a version 1 controller, or "" for version 2.
std::vector<std::filesystem::path> control_groups(const std::string& controller,
                                                  const std::filesystem::path& root = "/");

}  // namespace lbm
