#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace lbm::app {
namespace {

constexpr std::chrono::seconds kLongestLineGap{300};

/// A full disk or a closed log is no reason to lose a run, so this does not throw.
void say(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

void print_table(const LabelledValues& rows) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  for (const auto& [label, value] : rows) say(stdout, fmt::format("{:{}}  {}\n", label, width, value));
}

std::string clock_text(double seconds) {
  const std::int64_t whole = std::llround(std::min(seconds, 1e15));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

std::string speed_text(double mlups) { return fmt::format("{:.{}f} MLUPS", mlups, mlups < 100 ? 1 : 0); }

std::string vector_text(const Vec3& vector, const Grid& grid) {
  if (grid.dimensions == 2) return fmt::format("({:.5g}, {:.5g})", vector[0], vector[1]);
  return fmt::format("({:.5g}, {:.5g}, {:.5g})", vector[0], vector[1], vector[2]);
}

std::string load_text(const char* name, const Vec3& last, const std::optional<TimeStatistics>& statistics,
                      const Grid& grid) {
  if (!statistics) return fmt::format("{} {}", name, vector_text(last, grid));
  return fmt::format("mean {} {}{}", name, vector_text(statistics->mean, grid),
                     statistics->confidence ? " +/- " + vector_text(*statistics->confidence, grid) : "");
}

std::string body_text(const BodyResult& body, const Grid& grid) {
  std::string text = load_text("force", body.force, body.force_statistics, grid);
  if (body.coefficients)
    text += ", " + load_text("coefficients", *body.coefficients, body.coefficient_statistics, grid);
  if (body.strouhal) text += fmt::format(", Strouhal number {:.4g}", *body.strouhal);
  return text;
}

LabelledValues results_of(const RunRecord& record) {
  LabelledValues rows;
  for (const BodyResult& body : record.bodies) rows.emplace_back("body " + body.name, body_text(body, record.grid));
  for (const ProbeResult& probe : record.probes) {
    const PointValue value = probe.mean.value_or(probe.value);
    rows.emplace_back("probe " + probe.name,
                      fmt::format("{0}velocity {1}, {0}pressure {2:.5g}", probe.mean ? "mean " : "",
                                  vector_text(value.velocity, record.grid), value.pressure));
  }
  for (const LineResult& line : record.lines) {
    if (!line.comparison) continue;
    rows.emplace_back("line " + line.name,
                      fmt::format("against {}: largest error {:.3g}, RMS error {:.3g}", line.comparison->reference.name,
                                  line.comparison->max_error, line.comparison->rms_error));
  }
  if (record.permeability) {
    rows.emplace_back("permeability", fmt::format("{:.5g} ({:.5g} darcy, if lengths are in metres)",
                                                  *record.permeability, *record.permeability / kSquareMetresPerDarcy));
  }
  if (record.mlups) {
    rows.emplace_back("speed", fmt::format("{} with {} step{} per pass; {:.1f} s in all{}{}", speed_text(*record.mlups),
                                           record.fused_steps, record.fused_steps == 1 ? "" : "s", record.wall_seconds,
                                           record.too_short ? "; too short to time" : "",
                                           record.cache_resident ? "; cache-resident" : ""));
  }
  return rows;
}

std::string device_text(const DeviceInfo& device, const char* core_name) {
  return fmt::format("{}; {}; {} {}; {:.1f} of {:.1f} GB free; {:.0f} MB of cache", device.name, device.details,
                     device.cores, core_name, static_cast<double>(device.free_bytes) / 1e9,
                     static_cast<double>(device.total_bytes) / 1e9,
                     static_cast<double>(device.cache_bytes) / (1 << 20));
}

}  // namespace

Console::Console()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      next_line_(std::chrono::steady_clock::now() + std::chrono::seconds(1)) {}

void Console::clear_progress() {
  if (progress_shown_) say(stderr, "\r\x1b[K");
  progress_shown_ = false;
}

void Console::set_up(const LabelledValues& values) { print_table(values); }

void Console::note(const std::string& text) {
  clear_progress();
  say(stdout, "note: " + text + "\n");
}

void Console::warning(const std::string& text) {
  clear_progress();
  say(stderr, "warning: " + text + "\n");
}

void Console::progress(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ && now < next_line_) return;
  std::string line = fmt::format("step {}/{}  t {:.4g}  {}  {} left", progress.step, progress.last_step, progress.time,
                                 speed_text(progress.mlups), clock_text(progress.seconds_left));
  if (progress.remaining_change) line += fmt::format("  change {:.1e}", *progress.remaining_change);
  if (on_terminal_) {
    say(stderr, "\r" + line + "\x1b[K");
    progress_shown_ = true;
  } else {
    say(stderr, line + "\n");
    next_line_ = now + line_gap_;
    line_gap_ = std::min(2 * line_gap_, kLongestLineGap);
  }
}

void Console::outcome(const RunOutcome& outcome) {
  clear_progress();
  const Status status = outcome.record.status;
  say(status == Status::finished || status == Status::converged ? stdout : stderr,
      "\n" + outcome.record.message + "\n");
  if (outcome.untouched) return;
  LabelledValues rows = results_of(outcome.record);
  rows.emplace_back("report", (outcome.folder / "report.html").string());
  const std::filesystem::path index = outcome.folder / "run.xmf2";
  if (std::filesystem::exists(index)) rows.emplace_back("for ParaView", index.string());
  print_table(rows);
}

void Console::devices(const Devices& devices) {
  LabelledValues rows{{devices.cpu.id, device_text(devices.cpu, "cores")}};
  for (const DeviceInfo& gpu : devices.gpus) rows.emplace_back(gpu.id, device_text(gpu, "multiprocessors"));
  if (devices.gpus.empty()) rows.emplace_back("gpu", "none: " + devices.why_no_gpu);
  print_table(rows);
}

}  // namespace lbm::app
