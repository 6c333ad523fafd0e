#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "lbm/bench.hpp"
#include "lbm/probe.hpp"
#include "lbm/run.hpp"

namespace lbm::app {

struct RunCommand {
  std::filesystem::path case_file;
  std::vector<std::string> overrides;
  bool check_only = false;
  RunOptions options;
};
struct DevicesCommand {};
/// For --help and --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<RunCommand, BenchOptions, ProbeOptions, DevicesCommand, PrintCommand>;

/// Throws InputError.
Command parse_command_line(int argc, char** argv);

}  // namespace lbm::app
