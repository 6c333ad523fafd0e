#pragma once

#include <array>
#include <csignal>

namespace lbm {

/// While one exists, SIGINT, SIGTERM and SIGUSR1 ask the run to save and stop.
/// Another SIGINT two seconds later ends the process.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// The name of the signal that came, or null.
  const char* received() const;

 private:
  std::array<struct sigaction, 3> previous_{};
};

}  // namespace lbm
