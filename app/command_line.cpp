#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "lbm/errors.hpp"

namespace lbm::app {
namespace {

/// Such that a shell reads it back as the same arguments.
std::string as_typed(int argc, char** argv) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,";
  std::string command;
  for (const std::string& argument : std::vector<std::string>(argv, argv + argc)) {
    const bool plain = !argument.empty() && argument.find_first_not_of(kPlain) == std::string::npos;
    command += command.empty() ? "" : " ";
    command += plain ? "" : "'";
    for (const char c : argument) command += c == '\'' ? "'\\''" : std::string(1, c);
    command += plain ? "" : "'";
  }
  return command;
}

std::filesystem::path example_cases() {
  std::error_code ignored;
  const std::filesystem::path installed =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "share/lbm/cases";
  return std::filesystem::is_directory(installed, ignored) ? installed : LBM_SOURCE_CASES;
}

std::string help_footer() {
  return "Example cases are in " + example_cases().string() + ". Try:\n  lbm --case " +
         (example_cases() / "cavity.yaml").string() +
         "\n\nExit status: 0 finished; 1 the system failed; 2 bad input; 3 diverged; 4 stopped early and\n"
         "resumable; 5 reached run.until without converging.";
}

/// Each use takes one value, whole: CLI11 would split a list option's value at brackets and commas.
void add_repeatable(CLI::App& app, const std::string& name, const std::string& form, std::vector<std::string>& values,
                    const std::string& help) {
  const auto keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  app.add_option(name, keep, help)->type_name(form)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

template <class Target>
CLI::Option* add_path(CLI::App& app, const std::string& name, const std::string& form, Target& target,
                      const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&target](const std::string& text) { target = text; }, help)
      ->type_name(form);
}

constexpr const char* kSetHelp = "Change a key of the case; VALUE is YAML, and null removes the key";
constexpr const char* kOverwriteHelp = "Replace the results that lbm wrote in the folder";

void add_run_options(CLI::App& app, RunCommand& run) {
  add_path(app, "--case", "FILE", run.case_file, "The case to run");
  add_repeatable(app, "--set", "KEY=VALUE", run.overrides, kSetHelp);
  add_path(app, "--out", "DIR", run.options.out, "The folder for the results (default: out/CASE_NAME)");
  app.add_flag_callback(
      "--check", [&run] { run.check_only = true; }, "Print what was derived and write the geometry; take no step");
  const auto add_mode = [&](const char* name, ExistingResults mode, const char* help) {
    return app.add_flag_callback(
        name, [&run, mode] { run.options.existing = mode; }, help);
  };
  CLI::Option* overwrite = add_mode("--overwrite", ExistingResults::overwrite, kOverwriteHelp);
  add_mode("--resume", ExistingResults::resume, "Go on from the folder's newest intact checkpoint")
      ->excludes(overwrite);
}

CLI::App& add_study(CLI::App& parent, const std::string& name, const std::string& purpose, StudyOptions& study) {
  CLI::App& app = *parent.add_subcommand(name, purpose);
  add_path(app, "--out", "DIR", study.out, "The folder for the results (default: out/" + name + ")");
  app.add_flag_callback(
      "--overwrite", [&study] { study.overwrite = true; }, kOverwriteHelp);
  app.add_option_function<int>(
         "--repeats", [&study](int count) { study.repeats = count; }, "Timed runs of each variant")
      ->type_name("N");
  return app;
}

CLI::App& add_bench(CLI::App& parent, BenchOptions& bench) {
  CLI::App& app = add_study(parent, "bench", "Compare memory layouts, or any settings, on this machine", bench);
  add_path(app, "--case", "FILE", bench.case_file, "The case to time (default: the layout study)");
  add_repeatable(app, "--set", "KEY=VALUE", bench.overrides, kSetHelp);
  add_repeatable(app, "--sweep", "KEY=A,B,...", bench.sweeps, "Time each of these values; several sweeps are crossed");
  return app;
}

CLI::App& add_probe(CLI::App& parent, ProbeOptions& probe) {
  CLI::App& app = add_study(parent, "probe", "Measure single effects of memory layout", probe);
  app.add_option("probes", probe.probes, "Any of fields, abstraction, jacobi and transpose (default: all)")
      ->type_name("NAME");
  app.add_option("--device", probe.device, "auto, cpu, gpu or gpu:N")->type_name("DEVICE");
  add_repeatable(app, "--set", "KEY=VALUE", probe.sizes, "Change one of the sizes below");
  app.footer(probe_sizes_help());
  return app;
}

}  // namespace

Command parse_command_line(int argc, char** argv) {
  RunCommand run;
  BenchOptions bench;
  ProbeOptions probe;
  run.options.command = bench.command = probe.command = as_typed(argc, argv);

  CLI::App app("Lattice-Boltzmann flow solver for GPUs and CPUs", "lbm");
  app.set_version_flag("--version", std::string("lbm ") + version(), "Print the version and exit");
  add_run_options(app, run);
  const CLI::App& bench_app = add_bench(app, bench);
  const CLI::App& probe_app = add_probe(app, probe);
  app.add_subcommand("devices", "List the CPU and the GPUs that lbm can use");
  app.require_subcommand(0, 1);
  app.footer(help_footer());
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& request) {
    return PrintCommand{std::string(request.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "\nUsage: lbm --case FILE [OPTIONS]; see lbm --help.");
  }

  if (app.get_subcommands().empty()) {
    if (!run.case_file.empty()) return run;
    throw InputError("name the case to run with --case FILE.\n\n" + app.help());
  }
  if (!app.parse_order().empty()) {
    const std::string name = app.get_subcommands().front()->get_name();
    throw InputError("the word '" + name + "' must come first, as in: lbm " + name + " [OPTIONS]");
  }
  if (bench_app.parsed()) return bench;
  if (probe_app.parsed()) return probe;
  return DevicesCommand{};
}

}  // namespace lbm::app
