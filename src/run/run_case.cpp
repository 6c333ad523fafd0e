#include <fmt/core.h>

#include "lbm/run.hpp"
#include "run/describe.hpp"
#include "run/slabs.hpp"
#include "run/stencil.hpp"
#include "run/time_loop.hpp"

namespace lbm {
namespace {

/// Of a grid that cannot run here. ParaView would hold all its geometry in memory.
constexpr std::int64_t kMostPreviewCells = std::int64_t{1} << 30;

std::filesystem::path folder_of(const Case& setup, const RunOptions& options) {
  return options.out.empty() ? std::filesystem::path("out") / setup.name : options.out;
}

FolderMode mode_of(ExistingResults existing) {
  if (existing == ExistingResults::refuse) return FolderMode::fresh;
  return existing == ExistingResults::overwrite ? FolderMode::overwrite : FolderMode::resume;
}

void warn_of_buried_probes(const Case& setup, const Scene& scene, std::vector<std::string>& warnings) {
  std::vector<Vec3> positions;
  for (const Probe& probe : setup.output.probes) positions.push_back(probe.position);
  const std::vector<PointStencils> stencils = stencils_at(setup, scene, positions);
  for (std::size_t i = 0; i < stencils.size(); ++i) {
    if (!stencils[i][kPressure].empty()) continue;
    warnings.push_back(fmt::format("the probe {} lies inside a body, so it reads zero", setup.output.probes[i].name));
  }
}

/// What is known of a run before it starts.
RunRecord announce(const PreparedCase& prepared, const RunOptions& options, Listener& listener) {
  const Case& setup = prepared.setup;
  RunRecord record;
  record.name = setup.name;
  record.grid = setup.grid;
  record.units = setup.units;
  record.numerics = setup.numerics;
  record.reynolds = reynolds_of(setup.flow);
  record.layout = setup.compute.layout;
  record.precision = setup.compute.precision;
  record.setup = describe_setup(setup, prepared.scene, prepared.placement);
  record.provenance = prepared.provenance(options.command);
  record.notes = setup.notes;
  record.warnings = setup.warnings;
  for (const std::string& warning : prepared.scene.survey().warnings) record.warnings.push_back(warning);
  warn_of_buried_probes(setup, prepared.scene, record.warnings);

  listener.set_up(record.setup);
  for (const std::string& note : record.notes) listener.note(note);
  for (const std::string& warning : record.warnings) listener.warning(warning);
  return record;
}

void record_execution(const Execution& execution, RunRecord& record) {
  record.device = execution.device;
  record.threads = execution.threads;
  record.ranks = execution.ranks;
  record.fused_steps = execution.fused_steps;
  record.tile = execution.tile;
  record.bytes_per_cell = static_cast<double>(execution.bytes) / static_cast<double>(record.grid.cell_count());
  record.cache_resident = execution.bytes <= execution.cache_bytes;
}

RunRecord record_of(const Case& setup, const Restart::Ending& ending) {
  RunRecord record;
  record.status = ending.status;
  record.steps = ending.step;
  record.message = fmt::format("This run has already ended, {} at {}, and is left as it is.", name_of(ending.status),
                               describe_step(setup, ending.step));
  return record;
}

RunRecord stopped_early() {
  RunRecord record;
  record.status = Status::stopped;
  record.message = "Stopped by a signal before the first step. Nothing was written.";
  return record;
}

/// Sets the state, from a checkpoint if the folder has one to go on from.
void start(const PreparedCase& prepared, Restart& restart, Backend& backend, Monitor& monitor, RunRecord& record) {
  record_execution(backend.execution(), record);
  record.resumed_from_step = restart.load(backend, monitor);
  record.steps = record.resumed_from_step.value_or(0);
  if (!record.resumed_from_step) set_initial_state(prepared.setup, backend, prepared.placement.threads);
}

}  // namespace

const char* version() { return LBM_VERSION; }

RunOutcome run_case(const Case& setup, const RunOptions& options, Listener* listener) {
  Listener nobody;
  Listener& audience = listener != nullptr ? *listener : nobody;
  OutputFolder folder(folder_of(setup, options), mode_of(options.existing),
                      [plan = run_files(setup)](const std::string& name) { return name == kResumeFile || plan(name); });
  std::optional<StopSignals> signals;
  if (options.stop_on_signals) signals.emplace();
  const auto is_stopped = [&] { return signals && signals->received() != nullptr; };
  const PreparedCase prepared(setup);
  const Schedule schedule(setup, prepared.scene.survey().no_connected_path ? 0 : setup.run.steps);

  std::vector<std::string> restart_warnings;
  Restart restart(setup, folder,
                  [&](const std::string& text) { audience.warning(restart_warnings.emplace_back(text)); });
  if (options.existing == ExistingResults::resume) {
    if (const auto ending = restart.inspect(schedule.last_step()))
      return {folder.path(), record_of(setup, *ending), true};
  }
  RunRecord record = announce(prepared, options, audience);
  Monitor monitor(setup, prepared.scene);

  if (is_stopped()) return {folder.path(), stopped_early(), true};
  const std::unique_ptr<Backend> backend = open_backend(setup, prepared.scene, prepared.placement);
  start(prepared, restart, *backend, monitor, record);
  record.warnings.insert(record.warnings.end(), restart_warnings.begin(), restart_warnings.end());
  if (options.existing == ExistingResults::resume) {
    audience.note(record.resumed_from_step ? "resuming from " + describe_step(setup, record.steps)
                                           : "there is no checkpoint yet, so the run starts afresh");
  }
  if (is_stopped()) return {folder.path(), stopped_early(), true};

  folder.begin();
  restart.mark({Status::running, record.steps});
  TimeLoop({prepared, options, schedule, audience, signals ? &*signals : nullptr, folder, restart, *backend, monitor,
            record})
      .run();
  return {folder.path(), std::move(record)};
}

std::filesystem::path check_case(const Case& setup, const RunOptions& options, Listener* listener) {
  Listener nobody;
  Listener& audience = listener != nullptr ? *listener : nobody;
  OutputFolder folder(folder_of(setup, options), FolderMode::preview, geometry_files());
  const PreparedCase prepared(setup, false);
  const std::string& shortfall = prepared.placement.shortfall;
  // Ahead of the survey, which takes a while on such a grid.
  if (!shortfall.empty()) audience.warning("the case needs a larger machine, or several: " + shortfall);
  const RunRecord record = announce(prepared, options, audience);

  const Grid& grid = setup.grid;
  if (!shortfall.empty() && grid.cell_count() > kMostPreviewCells) return {};
  FrameWriter frame = start_geometry(folder, frame_header(setup, {{}, grid.cells}, 0, {}), record.provenance);
  std::vector<std::uint8_t> flags;
  for (const PlaneRange planes : slabs_of({0, grid.planes()}, planes_per_slab(grid.plane_cells()))) {
    flags.resize(planes.size() * grid.plane_cells());
    prepared.scene.solid_flags(planes, flags);
    frame.append_flags(flags);
  }
  finish_geometry(folder, frame);
  return folder.path() / kGeometryIndexFile;
}

}  // namespace lbm
