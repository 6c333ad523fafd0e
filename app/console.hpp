#pragma once

#include <chrono>
#include <string>

#include "lbm/devices.hpp"
#include "lbm/run.hpp"

namespace lbm::app {

/// Prints the set-up and the results on standard output, and warnings and progress on standard error.
class Console : public Listener {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { clear_progress(); }

  void set_up(const LabelledValues& values) override;
  void note(const std::string& text) override;
  void warning(const std::string& text) override;
  void progress(const Progress& progress) override;

  void outcome(const RunOutcome& outcome);
  void devices(const Devices& devices);

 private:
  void clear_progress();

  bool on_terminal_;
  bool progress_shown_ = false;
  std::chrono::steady_clock::time_point next_line_;  ///< where the line cannot be redrawn
  std::chrono::seconds line_gap_{2};
};

}  // namespace lbm::app
