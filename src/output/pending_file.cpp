#include "output/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "output/posix.hpp"

namespace lbm {
namespace {

void sync_folder_of(const std::filesystem::path& file) {
  const int folder = open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) throw write_error(file, errno);
  const int error = fsync(folder) == 0 ? 0 : errno;
  close(folder);
  if (error != 0 && error != EINVAL) throw write_error(file, error);  // EINVAL: the file system cannot sync folders
}

}  // namespace

PendingFile::PendingFile(std::filesystem::path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / ("." + target_.filename().string() + std::string(kSuffix))) {
  std::error_code error;
  if (std::filesystem::create_directories(target_.parent_path() / ".", error)) sync_folder_of(target_.parent_path());
  if (error) throw write_error(target_, error.value());
  unlink(temporary_.c_str());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw write_error(target_, errno);
}

PendingFile::PendingFile(PendingFile&& other) noexcept
    : target_(std::move(other.target_)),
      temporary_(std::exchange(other.temporary_, {})),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::append(std::string_view bytes) { write_all(descriptor_, bytes, target_); }

void PendingFile::start_writeback() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void PendingFile::commit() {
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw write_error(target_, errno);
  }
  temporary_.clear();
  sync_folder_of(target_);
}

}  // namespace lbm
