#include "cuda/disk_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <sstream>
#include <vector>

namespace lbm::cuda {
namespace {

/// A file holds this mark, the key, the digest of the value, and the value. It counts as used when it was last
/// modified.
constexpr std::string_view kMark = "lbm cache 1\n";

std::string digest(const std::string& bytes) { return fmt::format("{:016x}", std::hash<std::string>{}(bytes)); }

std::string file_contents(const std::string& key, const std::string& value) {
  return std::string(kMark) + key + digest(value) + value;
}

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

/// The folder may be one that holds other files, so a name alone does not make an entry.
bool is_entry(const std::filesystem::path& file) {
  std::string start(kMark.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMark;
}

/// Other runs may do the same at once, or be reading: an open file outlives its name, and a missing one is built again.
void prune(const std::filesystem::path& folder, std::uintmax_t most_bytes) {
  struct File {
    std::filesystem::file_time_type used;
    std::uintmax_t bytes;
    std::filesystem::path path;
  };
  std::vector<File> files;
  std::uintmax_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error), end; next != end; next.increment(error)) {
    if (next->path().stem().string().size() != digest("").size()) continue;  // the stem, to take abandoned drafts too
    const std::uintmax_t bytes = next->file_size(error);
    if (error) continue;
    files.push_back({next->last_write_time(error), bytes, next->path()});
    total += bytes;
  }
  if (total <= most_bytes) return;
  std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.used > b.used; });
  total = 0;
  for (const File& file : files) {
    if (is_entry(file.path) && (total += file.bytes) > most_bytes) std::filesystem::remove(file.path, error);
  }
}

}  // namespace

std::optional<std::string> find_cached(const std::string& key) {
  if (const auto file = file_for(key)) {
    std::ostringstream contents;
    contents << std::ifstream(*file, std::ios::binary).rdbuf();
    const std::string bytes = contents.str();
    const std::size_t start = file_contents(key, "").size();
    if (bytes.size() >= start && bytes == file_contents(key, bytes.substr(start))) {
      std::error_code ignored;
      std::filesystem::last_write_time(*file, std::filesystem::file_time_type::clock::now(), ignored);
      return bytes.substr(start);
    }
  }
  const std::lock_guard lock(unsaved().mutex);
  const auto entry = unsaved().entries.find(key);
  return entry == unsaved().entries.end() ? std::nullopt : std::optional(entry->second);
}

void put_in_cache(const std::string& key, const std::string& value, std::uintmax_t most_bytes) {
  if (const auto file = file_for(key); file && save(*file, file_contents(key, value))) {
    prune(file->parent_path(), most_bytes);
    return;
  }
  const std::lock_guard lock(unsaved().mutex);
  unsaved().entries[key] = value;
}

}  // namespace lbm::cuda
