#include "output/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "output/manifest.hpp"
#include "output/posix.hpp"

namespace lbm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSubfolders[] = {"frames/", "lines/", "checkpoints/"};

/// Unlike fs::exists, it counts a dangling link.
bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The names in a folder and in those of its subfolders that lbm writes.
std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  const auto list = [&](const std::string& prefix) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder / prefix, absent)) {
      names.push_back(prefix + entry.path().filename().string());
    }
  };
  list("");
  for (const char* subfolder : kSubfolders) list(subfolder);
  return names;
}

/// Returns the folders that it made, innermost first.
std::vector<fs::path> make_folder(const fs::path& folder) {
  std::vector<fs::path> missing;
  for (fs::path part = folder; part.has_relative_path() && !is_taken(part); part = part.parent_path()) {
    missing.push_back(part);
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error == std::errc::no_space_on_device || error.value() == EDQUOT) throw write_error(folder, error.value());
  if (error) {
    throw InputError(fmt::format("cannot make the output folder '{}': {}. Choose another with --out.", folder.string(),
                                 error.message()));
  }
  return missing;
}

}  // namespace

FilePlan plan_of(std::vector<std::string> names) {
  return
      [planned = std::set<std::string>(std::make_move_iterator(names.begin()), std::make_move_iterator(names.end()))](
          const std::string& name) { return planned.contains(name); };
}

OutputFolder::OutputFolder(fs::path path, FolderMode mode, const FilePlan& plan)
    : path_(std::move(path)), made_folders_(make_folder(path_)), clear_first_(mode == FolderMode::overwrite) {
  manifest_ = std::make_unique<Manifest>(path_, mode != FolderMode::preview);
  if (mode != FolderMode::preview) tidy();
  refuse_conflicts(mode, plan);
}

OutputFolder::~OutputFolder() {
  manifest_.reset();
  for (const fs::path& folder : made_folders_) rmdir(folder.c_str());  // only if empty
}

void OutputFolder::tidy() {
  for (const std::string& name : names_in(path_)) {
    if (name.ends_with(PendingFile::kSuffix)) unlink((path_ / name).c_str());
  }
  if (clear_first_) return;  // forgetting takes disk space, and --overwrite must work on a full disk
  for (const std::string& name : std::set(manifest_->names())) {
    if (!is_taken(path_ / name)) manifest_->drop(name);
  }
}

void OutputFolder::refuse_conflicts(FolderMode mode, const FilePlan& plan) const {
  const auto is_result = [](const std::string& name) { return !name.starts_with(kPreviewStem); };
  if (mode == FolderMode::fresh && std::any_of(manifest_->names().begin(), manifest_->names().end(), is_result)) {
    const bool resumable = !files("checkpoints/").empty();
    throw InputError(
        fmt::format("{} already holds results. Give {}--overwrite to replace them, or another folder with --out.",
                    path_.string(), resumable ? "--resume to go on from them, " : ""));
  }
  for (const std::string& name : names_in(path_)) {
    if (plan(name)) refuse_foreign(name);
  }
}

void OutputFolder::refuse_foreign(const std::string& name) const {
  if (manifest_->names().contains(name) || !is_taken(path_ / name)) return;
  throw InputError(
      fmt::format("{} is in the way: lbm replaces only its own files, and this one is not listed in {}. "
                  "Move it, or choose another folder with --out.",
                  (path_ / name).string(), Manifest::kFile));
}

void OutputFolder::begin() {
  const std::lock_guard lock(mutex_);
  if (!clear_first_) return;
  // In reverse order the index goes before its frames, so it never lists a missing one.
  const std::vector<std::string> old = files("");
  for (auto name = old.rbegin(); name != old.rend(); ++name) erase(*name);
  manifest_->clear();
  for (const char* subfolder : kSubfolders) rmdir((path_ / subfolder).c_str());  // only if empty
  clear_first_ = false;
}

PendingFile OutputFolder::create(const std::string& name) {
  if (!Manifest::allows(name)) throw std::invalid_argument("not a name within the output folder: " + name);
  const std::lock_guard lock(mutex_);
  begin();
  refuse_foreign(name);
  manifest_->add(name);
  return PendingFile(path_ / name);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) {
  PendingFile file = create(name);
  file.append(bytes);
  file.commit();
}

void OutputFolder::erase(const std::string& name) const {
  if (unlink((path_ / name).c_str()) != 0 && errno != ENOENT) throw write_error(path_ / name, errno);
}

void OutputFolder::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!manifest_->names().contains(name)) return;
  erase(name);
  manifest_->drop(name);
}

std::vector<std::string> OutputFolder::files(std::string_view prefix) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found;
  const auto& names = manifest_->names();
  for (auto name = names.lower_bound(std::string(prefix)); name != names.end() && name->starts_with(prefix); ++name) {
    if (is_taken(path_ / *name)) found.push_back(*name);
  }
  return found;
}

}  // namespace lbm
