#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lbm {

/// What `lbm bench` and `lbm probe` have in common.
struct StudyOptions {
  std::filesystem::path out;  ///< default: out/bench or out/probe
  bool overwrite = false;
  std::optional<int> repeats;  ///< timed runs of each variant
  std::string command;         ///< as typed, for the record
  /// Gets one line, without a line end, as each group of measurements starts. May be empty.
  std::function<void(const std::string&)> progress;
};

struct StudyOutcome {
  std::string text;       ///< the tables, the verdict and where the files are, ending with a line end
  bool diverged = false;  ///< a flow did not stay finite, so its row has no figure
  bool wrong = false;     ///< a result failed its check, so its row has no figure
};

/// With no case and no sweep, this is the layout study. With a case alone, it compares the layouts on that case.
/// Sweeps without a case vary the study's periodic box.
struct BenchOptions : StudyOptions {
  std::optional<std::filesystem::path> case_file;
  std::vector<std::string> overrides;  ///< "KEY=VALUE", as for --set
  std::vector<std::string> sweeps;     ///< "KEY=A,B,...", whole: commas inside brackets or quotes do not split
};

/// Times the cases, and writes bench.json, bench.csv, bench.h5 and report.html. Throws InputError or SystemError.
StudyOutcome run_bench(const BenchOptions& options);

}  // namespace lbm
