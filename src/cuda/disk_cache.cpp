#include "cuda/disk_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <sstream>

namespace lbm::cuda {
namespace {

std::string digest(const std::string& bytes) { return fmt::format("{:016x}", std::hash<std::string>{}(bytes)); }

std::optional<std::filesystem::path> file_for(const std::string& key) {
  for (const auto& [variable, below] :
       {std::pair{"LBM_CACHE", ""}, {"XDG_CACHE_HOME", "lbm"}, {"HOME", ".cache/lbm"}}) {
    const char* const folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return std::filesystem::path(folder) / below / digest(key);
  }
  return std::nullopt;
}

/// Entries that could not be written still serve this process.
struct Unsaved {
  std::mutex mutex;
  std::map<std::string, std::string> entries;
};

Unsaved& unsaved() {
  static Unsaved instance;
  return instance;
}

bool save(const std::filesystem::path& file, const std::string& bytes) {
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  const std::filesystem::path draft = fmt::format("{}.{:x}", file.string(), std::random_device{}());
  std::ofstream stream(draft, std::ios::binary);
  stream << bytes;
  stream.close();
  if (stream) std::filesystem::rename(draft, file, error);
  if (stream && !error) return true;
  std::filesystem::remove(draft, error);
  return false;
}

}  // namespace

// A file holds the key, the digest of the value, and the value.

std::optional<std::string> find_cached(const std::string& key) {
  if (const auto file = file_for(key)) {
    std::ostringstream contents;
    contents << std::ifstream(*file, std::ios::binary).rdbuf();
    const std::string bytes = contents.str();
    const std::size_t start = key.size() + digest("").size();
    if (bytes.size() >= start && bytes.starts_with(key + digest(bytes.substr(start)))) return bytes.substr(start);
  }
  const std::lock_guard lock(unsaved().mutex);
  const auto entry = unsaved().entries.find(key);
  return entry == unsaved().entries.end() ? std::nullopt : std::optional(entry->second);
}

void put_in_cache(const std::string& key, const std::string& value) {
  if (const auto file = file_for(key); file && save(*file, key + digest(value) + value)) return;
  const std::lock_guard lock(unsaved().mutex);
  unsaved().entries[key] = value;
}

}  // namespace lbm::cuda
