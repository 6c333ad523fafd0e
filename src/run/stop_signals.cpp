#include "run/stop_signals.hpp"

#include <atomic>
#include <ctime>

namespace lbm {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGUSR1};

std::atomic<int> last_signal = 0;
std::atomic<std::time_t> first_interrupt = 0;

void note_signal(int signal) {
  last_signal = signal;
  if (signal != SIGINT) return;
  if (first_interrupt == 0) first_interrupt = std::time(nullptr);
  // One request often arrives twice, from a wrapper such as `timeout` and through the process group.
  if (std::time(nullptr) - first_interrupt < 2) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

}  // namespace

StopSignals::StopSignals() {
  last_signal = 0;
  first_interrupt = 0;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction action {};
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

const char* StopSignals::received() const {
  switch (last_signal) {
    case SIGINT:
      return "SIGINT";
    case SIGTERM:
      return "SIGTERM";
    case SIGUSR1:
      return "SIGUSR1";
    default:
      return nullptr;
  }
}

}  // namespace lbm
