#include "cpu/system_files.hpp"

#include <cstdlib>
#include <fstream>

namespace lbm {

std::optional<std::string> text_after(const std::filesystem::path& file, const std::string& key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

std::optional<std::int64_t> number_after(const std::filesystem::path& file, const std::string& key) {
  const auto text = text_after(file, key);
  if (!text) return std::nullopt;
  char* end = nullptr;
  const std::int64_t number = std::strtoll(text->c_str(), &end, 10);
  if (end == text->c_str()) return std::nullopt;
  return number;
}

std::vector<std::filesystem::path> control_groups(const std::string& controller, const std::filesystem::path& root) {
  std::vector<std::filesystem::path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  const std::string marker = ":" + controller + ":";
  for (std::string line; std::getline(stream, line);) {
    const std::size_t at = line.find(marker);
    if (at == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / controller);
    for (const auto& part : std::filesystem::path(line.substr(at + marker.size())).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

}  // namespace lbm
