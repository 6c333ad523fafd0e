#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "output/pending_file.hpp"

namespace lbm {

class Manifest;

/// What to do with a folder that holds results.
enum class FolderMode {
  fresh,      ///< refuse it
  overwrite,  ///< remove them
  resume,     ///< keep them
  preview,    ///< keep them and take no lock; for --check, whose files do not count as results
};

/// Says whether a job may write the file of this name, such as "lines/centre.csv".
using FilePlan = std::function<bool(const std::string& name)>;
FilePlan plan_of(std::vector<std::string> names);

/// The names of the files that --check writes start with this.
constexpr std::string_view kPreviewStem = "geometry.";

/// The folder of one run, bench or probe, locked while this object lives. It keeps a list of the files written through
/// it, and never removes or replaces any other. Names are relative, at most one folder deep. Safe to share by threads.
class OutputFolder {
 public:
  /// Throws InputError if the folder is in use, holds results that `mode` refuses, or holds someone else's file under
  /// a name in `plan`. It harms nothing, so call it early. A folder that was made for nothing is removed again.
  OutputFolder(std::filesystem::path path, FolderMode mode, const FilePlan& plan);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Removes the old results, in overwrite mode. Call it once nothing can refuse the job; the first write does so too.
  void begin();

  PendingFile create(const std::string& name);
  void write(const std::string& name, std::string_view bytes);
  /// Does nothing unless the file is one of ours.
  void remove(const std::string& name);
  /// Our files whose names start with `prefix`, such as "checkpoints/", sorted. A pending file is not among them.
  std::vector<std::string> files(std::string_view prefix) const;

 private:
  void refuse_conflicts(FolderMode mode, const FilePlan& plan) const;
  void refuse_foreign(const std::string& name) const;
  /// Clears what a killed run left, and forgets files that have gone.
  void tidy();
  void erase(const std::string& name) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_folders_;  ///< innermost first
  std::unique_ptr<Manifest> manifest_;
  bool clear_first_ = false;
  mutable std::recursive_mutex mutex_;
};

}  // namespace lbm
