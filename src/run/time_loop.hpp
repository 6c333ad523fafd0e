#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lbm/run.hpp"
#include "output/results_writer.hpp"
#include "run/frame_output.hpp"
#include "run/monitor.hpp"
#include "run/pacer.hpp"
#include "run/prepared_case.hpp"
#include "run/restart.hpp"
#include "run/schedule.hpp"
#include "run/stop_signals.hpp"

namespace lbm {

/// The parts of a run whose state is ready to step.
struct RunParts {
  const PreparedCase& prepared;
  const RunOptions& options;
  const Schedule& schedule;
  Listener& listener;
  const StopSignals* signals;  ///< may be null
  OutputFolder& folder;
  Restart& restart;
  Backend& backend;
  Monitor& monitor;
  RunRecord& record;  ///< holds the first step, and gets the results
};

/// Steps a run to its end, and writes what is due on the way.
class TimeLoop : private RunParts {
 public:
  explicit TimeLoop(const RunParts& parts);

  void run();

 private:
  struct Mark {
    std::int64_t steps = 0;
    double seconds = 0;
  };

  bool has_ended() const { return record.status != Status::running; }
  void end(Status status, std::string message);
  std::optional<double> mlups_since(Mark& mark) const;

  void advance();
  /// Ends the run if the flow has diverged.
  std::optional<Totals> checked_totals();
  void observe();
  void end_if_done();
  void end_if_asked_to_stop();
  void write_what_is_due();
  void report_progress();
  void save_checkpoint();
  void write_results(const std::string& picture);
  void finish();

  const Case& setup_;
  std::int64_t& step_;
  FrameOutput frames_;
  ResultsWriter results_;
  Pacer pacer_;
  Mark last_row_;
  Mark last_progress_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point progress_time_ = started_;
  Clock::time_point check_time_ = started_;
};

}  // namespace lbm
