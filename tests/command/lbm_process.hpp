#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace lbm::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);
/// A --set for each "KEY=VALUE".
Arguments with(const Arguments& overrides);

struct Exit {
  int status = 0;  ///< minus the signal, for a process that was killed
  std::string out;
  std::string err;
  std::int64_t peak_bytes = 0;  ///< resident, in the largest of the process and its descendants
};
std::ostream& operator<<(std::ostream& stream, const Exit& exit);

MATCHER_P(Exits, status, "exits with status " + std::to_string(status)) { return arg.status == status; }

/// The real program: the one that $LBM_BINARY names, else the one just built.
class LbmProcess {
 public:
  /// No file may grow past `file_size_limit`, as on a full disk. `launcher` goes before the program, as mpirun does.
  explicit LbmProcess(const Arguments& arguments, std::optional<std::uintmax_t> file_size_limit = {},
                      const Arguments& launcher = {});
  LbmProcess(const LbmProcess&) = delete;
  LbmProcess& operator=(const LbmProcess&) = delete;
  ~LbmProcess();

  void send(int signal) const;
  Exit wait();

 private:
  ScratchFolder logs_;
  pid_t id_ = 0;
};

/// Columns by name. An empty field is NaN.
using Csv = std::map<std::string, std::vector<double>>;

/// A case file and its output folder, both removed with the object.
class Job {
 public:
  explicit Job(const std::string& yaml) : case_file_(folder_.write("case.yaml", yaml)) {}
  static Job example(const std::filesystem::path& file) { return {file, {}}; }

  const ScratchFolder& folder() const { return folder_; }
  std::filesystem::path out(const std::string& name = "") const { return folder_ / "out" / name; }
  /// On one thread, unless `extra` says otherwise, since tests run side by side.
  Arguments arguments(const Arguments& extra = {}) const;
  Exit run(const Arguments& extra = {}) const { return LbmProcess(arguments(extra)).wait(); }
  /// Replaces any earlier results, expects exit status 0 and returns the summary.
  nlohmann::json finish(const Arguments& overrides = {}) const;

  nlohmann::json summary() const { return nlohmann::json::parse(contents_of(out("summary.json"))); }
  Csv csv(const std::string& name) const;
  std::filesystem::path frame(std::int64_t step) const;
  std::vector<float> field(std::int64_t step, const std::string& name) const;
  /// The contents of each file in a subfolder of the output, or in all of it.
  std::map<std::string, std::string> files(const std::string& subfolder = "") const;

 private:
  struct Existing {};
  Job(std::filesystem::path file, Existing /*tag*/) : case_file_(std::move(file)) {}

  ScratchFolder folder_;
  std::filesystem::path case_file_;
};

}  // namespace lbm::test
