#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace lbm {

/// The list of the files that lbm wrote in a folder, kept there as lines of "+ name" and "- name". A name is added
/// before its file appears and dropped after it has gone, so that a kill never leaves a file of ours unlisted.
class Manifest {
 public:
  static constexpr const char* kFile = "lbm-files.txt";

  /// With `exclusive`, it holds the folder's lock, and throws InputError if another has it.
  Manifest(const std::filesystem::path& folder, bool exclusive);
  Manifest(const Manifest&) = delete;
  Manifest& operator=(const Manifest&) = delete;
  ~Manifest();

  /// Whether the name stays within the folder and its direct subfolders.
  static bool allows(const std::string& name);

  const std::set<std::string>& names() const { return names_; }
  void add(const std::string& name);
  void drop(const std::string& name);
  void clear();

 private:
  void lock() const;
  void load();
  void append(const std::string& line);

  std::filesystem::path file_;
  bool exclusive_;
  int descriptor_ = -1;
  std::set<std::string> names_;
  std::string missing_;  ///< what the file needs before its next line
};

}  // namespace lbm
