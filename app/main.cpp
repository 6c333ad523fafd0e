#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "command_line.hpp"
#include "console.hpp"
#include "lbm/errors.hpp"
#include "lbm/ranks.hpp"

namespace lbm::app {
namespace {

enum ExitStatus { kFinished = 0, kSystemFailed = 1, kBadInput = 2, kDiverged = 3, kStopped = 4, kUnconverged = 5 };

int exit_status_of(Status status) {
  if (status == Status::diverged) return kDiverged;
  if (status == Status::stopped) return kStopped;
  return status == Status::unconverged ? kUnconverged : kFinished;
}

int execute(RunCommand command) {
  Console console;
  const Case setup = load_case(command.case_file, command.overrides);
  if (command.check_only) {
    const std::filesystem::path geometry = check_case(setup, command.options, &console);
    if (geometry.empty()) {
      std::puts("\nThe case is valid. To see its geometry on this machine, check it at a lower domain.resolution.");
    } else {
      std::printf("\nThe case is valid. To see its geometry, open %s in ParaView.\n", geometry.c_str());
    }
    return kFinished;
  }
  command.options.stop_on_signals = true;
  const RunOutcome outcome = run_case(setup, command.options, &console);
  console.outcome(outcome);
  return exit_status_of(outcome.record.status);
}

template <class Options>
int execute_study(Options options, StudyOutcome (*study)(const Options&)) {
  options.progress = [](const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); };
  const StudyOutcome outcome = study(options);
  std::fputs(outcome.text.c_str(), stdout);
  return outcome.diverged ? kDiverged : outcome.wrong ? kSystemFailed : kFinished;
}

int execute(const BenchOptions& options) { return execute_study(options, run_bench); }
int execute(const ProbeOptions& options) { return execute_study(options, run_probe); }

int execute(DevicesCommand /*command*/) {
  Console().devices(list_devices());
  return kFinished;
}

int execute(const PrintCommand& command) {
  std::fputs(command.text.c_str(), stdout);
  return kFinished;
}

int fail(const char* message, int status) {
  std::fprintf(stderr, "error: %s\n", message);
  return status;
}

template <class Job>
int with_errors_reported(Job job) noexcept {
  try {
    return job();
  } catch (const InputError& error) {
    return fail(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory", kSystemFailed);
  } catch (const std::exception& error) {
    return fail(error.what(), kSystemFailed);
  }
}

}  // namespace
}  // namespace lbm::app

int main(int argc, char** argv) {
  using namespace lbm::app;
  const auto started = std::chrono::steady_clock::now();
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a quota then fails with a message
  std::signal(SIGPIPE, SIG_IGN);  // a run outlives the reader of its log
  return with_errors_reported([&] {
    lbm::Ranks ranks(argc, argv);
    if (!ranks.is_leader()) return ranks.serve();
    return ranks.finish(with_errors_reported([&] {
      Command command = parse_command_line(argc, argv);
      if (auto* run = std::get_if<RunCommand>(&command)) run->options.started = started;
      return std::visit([](const auto& chosen) { return execute(chosen); }, command);
    }));
  });
}
