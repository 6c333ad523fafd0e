#pragma once

#include <filesystem>
#include <string_view>

namespace lbm {

/// A file that appears whole or not at all: it is written under a temporary name, which is removed unless commit()
/// succeeds. Failures throw SystemError and name the final file.
class PendingFile {
 public:
  static constexpr std::string_view kSuffix = ".lbm-partial";

  /// Creates the temporary file, and its folder if need be.
  explicit PendingFile(std::filesystem::path target);
  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  const std::filesystem::path& target() const { return target_; }
  const std::filesystem::path& temporary() const { return temporary_; }

  void append(std::string_view bytes);
  /// Starts sending what has been written to the disk, so that commit() waits less.
  void start_writeback() const;
  /// Flushes the file, renames it and flushes its folder.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace lbm
