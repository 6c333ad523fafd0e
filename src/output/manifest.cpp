#include "output/manifest.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "output/posix.hpp"

namespace lbm {
namespace {

constexpr std::string_view kTitle = "# The files that lbm wrote here, and --overwrite may remove. Format 1.";

}  // namespace

Manifest::Manifest(const std::filesystem::path& folder, bool exclusive) : file_(folder / kFile), exclusive_(exclusive) {
  descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0) throw write_error(file_, errno);
  try {
    if (exclusive) lock();
    load();
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

Manifest::~Manifest() {
  if (exclusive_ && names_.empty()) unlink(file_.c_str());
  close(descriptor_);
}

bool Manifest::allows(const std::string& name) {
  const bool plain = std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; });
  return plain && !name.empty() && name.front() != '/' && name.front() != '.' && name.back() != '/' &&
         name.find("/.") == std::string::npos && std::count(name.begin(), name.end(), '/') <= 1;
}

// The kernel releases the lock however the process ends. A file system without locks fails with another error, and
// the run goes ahead. A file without links was just removed by the lock's last holder.
void Manifest::lock() const {
  struct stat status {};
  const bool held = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (held || (fstat(descriptor_, &status) == 0 && status.st_nlink == 0)) {
    throw InputError(
        fmt::format("{} is in use by another lbm run. Wait for it to end, or choose another folder with --out.",
                    file_.parent_path().string()));
  }
}

void Manifest::load() {
  std::ifstream stream(file_, std::ios::binary);
  std::string line;
  std::getline(stream, line);
  if (line != kTitle && !(stream.eof() && kTitle.starts_with(line))) {
    throw InputError(fmt::format(
        "{} was not written by this version of lbm. Move it, or choose another folder with --out.", file_.string()));
  }
  if (stream.eof()) missing_ = std::string(kTitle.substr(line.size())) + "\n";
  while (std::getline(stream, line)) {
    if (stream.eof()) {    // cut short by a full disk
      missing_ = "/./\n";  // which no name may hold
    } else if (line.starts_with("+ ") && allows(line.substr(2))) {
      names_.insert(line.substr(2));
    } else if (line.starts_with("- ")) {
      names_.erase(line.substr(2));
    }
  }
}

void Manifest::append(const std::string& line) {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  try {
    write_all(descriptor_, missing_ + line + "\n", file_);
  } catch (const SystemError&) {
    if (ftruncate(descriptor_, size) != 0) throw write_error(file_, errno);
    throw;
  }
  missing_.clear();
}

void Manifest::add(const std::string& name) {
  if (names_.contains(name)) return;
  append("+ " + name);
  if (fdatasync(descriptor_) != 0) throw write_error(file_, errno);
  names_.insert(name);
}

void Manifest::drop(const std::string& name) {
  if (names_.erase(name) == 0) return;
  append("- " + name);
}

void Manifest::clear() {
  names_.clear();
  if (ftruncate(descriptor_, 0) != 0) throw write_error(file_, errno);
  missing_ = std::string(kTitle) + "\n";
}

}  // namespace lbm
