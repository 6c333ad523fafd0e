#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "lbm/case.hpp"
#include "lbm/results.hpp"

namespace lbm {

/// What to do with an output folder that holds results.
enum class ExistingResults { refuse, overwrite, resume };

struct RunOptions {
  std::filesystem::path out;  ///< default: out/CASE_NAME
  ExistingResults existing = ExistingResults::refuse;
  std::string command;  ///< as typed, for the record
  /// Whether SIGINT, SIGTERM and SIGUSR1 save a checkpoint and stop the run. Signals belong to the whole process.
  bool stop_on_signals = false;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();  ///< run.wall_time counts from here
};

struct Progress {
  std::int64_t step = 0;
  std::int64_t last_step = 0;
  double time = 0;
  double mlups = 0;
  double seconds_left = 0;                 ///< until `last_step`; a run that converges ends sooner
  std::optional<double> remaining_change;  ///< to compare with run.converged
};

/// Hears what a run has to say, on the thread that started it. This one ignores everything.
class Listener {
 public:
  virtual ~Listener() = default;

  /// What was derived from the case, before anything is allocated.
  virtual void set_up(const LabelledValues& /*values*/) {}
  virtual void note(const std::string& /*text*/) {}
  virtual void warning(const std::string& /*text*/) {}
  /// At most five times a second.
  virtual void progress(const Progress& /*progress*/) {}
};

struct RunOutcome {
  std::filesystem::path folder;
  RunRecord record;
  /// Nothing was written, since the run to resume had ended before or a signal came before the first step. The record
  /// has only its status, message and steps.
  bool untouched = false;
};

/// Runs a case to its end and writes all its output. A run that diverges or is stopped returns like any other: see its
/// status. Throws InputError, before any result is overwritten, or SystemError.
RunOutcome run_case(const Case& setup, const RunOptions& options = {}, Listener* listener = nullptr);

/// Checks and describes a case without stepping and without a GPU, and writes its geometry for ParaView, leaving any
/// results in the folder alone. Returns the file to open. A grid beyond this machine's memory gets a warning; if it
/// also has over 2^30 cells, nothing is written and the path is empty.
std::filesystem::path check_case(const Case& setup, const RunOptions& options = {}, Listener* listener = nullptr);

/// The version of this library, such as "1.2.0".
const char* version();

}  // namespace lbm
