#include "run/restart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lbm/errors.hpp"
#include "run/checkpoint.hpp"
#include "run/describe.hpp"

namespace lbm {
namespace {

constexpr std::string_view kCheckpointStem = "checkpoints/step_";
constexpr const char* kStartAgain = "start again with --overwrite, or choose another folder with --out";

Status status_named(const std::string& name) {
  for (const Status status : {Status::finished, Status::converged, Status::unconverged, Status::diverged}) {
    if (name == name_of(status)) return status;
  }
  return Status::running;
}

}  // namespace

Restart::Restart(const Case& setup, OutputFolder& folder, Warn warn)
    : setup_(setup), folder_(folder), warn_(std::move(warn)) {}

std::optional<Restart::Marker> Restart::read_marker() const {
  if (folder_.files(kResumeFile).empty()) return std::nullopt;
  try {
    const hdf5::File file(folder_.path() / kResumeFile);
    return Marker{read_header(file),
                  {status_named(file.text_attribute("status")), file.attribute<std::int64_t>("step")},
                  file.attribute<double>("tolerance"),
                  file.attribute<std::int32_t>("has_checkpoint") != 0};
  } catch (const SystemError& error) {
    warn_(fmt::format("{} cannot be used: {}", kResumeFile, error.what()));
    return std::nullopt;
  }
}

void Restart::mark(Ending ending) {
  hdf5::File file(folder_.create(kResumeFile));
  write_header(file, setup_.identity);
  file.set_text_attribute("status", name_of(ending.status));
  file.set_attribute("step", ending.step);
  file.set_attribute("tolerance", setup_.run.converged.value_or(0));
  file.set_attribute<std::int32_t>("has_checkpoint", newest_.empty() ? 0 : 1);
  file.commit();
}

void Restart::require_same_flow(const Identity& earlier) const {
  const auto value_in = [](const Identity& identity, const std::string& key) {
    return identity.contains(key) ? identity.at(key) : "not given";
  };
  Identity keys = earlier;
  keys.insert(setup_.identity.begin(), setup_.identity.end());
  std::string changes;
  for (const auto& entry : keys) {
    const std::string before = value_in(earlier, entry.first);
    const std::string now = value_in(setup_.identity, entry.first);
    if (before != now) changes += fmt::format("\n  {} was {}, and is now {}", entry.first, before, now);
  }
  if (changes.empty()) return;
  throw InputError(fmt::format(
      "cannot resume the run in {}, since the flow has changed:{}\nA resumed run may change only run, output, and "
      "compute except its precision. Undo the change, or start a new run from a frame of this one with initial.from.",
      folder_.path().string(), changes));
}

bool Restart::asks_for_more(const Marker& marker, std::int64_t last_step) const {
  switch (marker.ending.status) {
    case Status::converged:
      return last_step > marker.ending.step && setup_.run.converged.value_or(0) < marker.tolerance;
    case Status::finished:
    case Status::unconverged:
      return last_step > marker.ending.step;
    case Status::diverged:  // it would only diverge again, unless it ends sooner
      return last_step < marker.ending.step;
    default:
      return true;
  }
}

void Restart::use_newest_intact(const std::function<void(const std::filesystem::path&)>& attempt) {
  for (; !candidates_.empty(); candidates_.pop_back()) {
    try {
      return attempt(folder_.path() / candidates_.back());
    } catch (const std::exception& error) {
      warn_(fmt::format("{} is damaged, and is passed over: {}", candidates_.back(), error.what()));
    }
  }
  throw InputError(
      fmt::format("cannot resume the run in {}: its checkpoints are all damaged or gone. Nothing was changed. Restore "
                  "one from a copy, {}.",
                  folder_.path().string(), kStartAgain));
}

std::optional<Restart::Ending> Restart::inspect(std::int64_t last_step) {
  const std::string where = folder_.path().string();
  const std::optional<Marker> marker = read_marker();
  if (marker) require_same_flow(marker->identity);
  if (marker && !asks_for_more(*marker, last_step)) return marker->ending;

  candidates_ = folder_.files(kCheckpointStem);
  if (!candidates_.empty() || (marker && marker->has_checkpoint)) {
    SavedState newest;
    use_newest_intact([&](const std::filesystem::path& file) { newest = read_saved_state(file); });
    require_same_flow(newest.identity);
    if (newest.step <= last_step) return std::nullopt;
    throw InputError(fmt::format("run.until is {}, but the run in {} has already reached {}. Raise run.until, {}.",
                                 describe_step(setup_, last_step), where, describe_step(setup_, newest.step),
                                 kStartAgain));
  }

  // Starting afresh must not cost anyone a result.
  if (marker && marker->ending.status != Status::running && marker->ending.status != Status::diverged) {
    throw InputError(fmt::format(
        "the run in {} ended at {} and kept no checkpoint, so it cannot be extended. Start a new run from its last "
        "frame with initial.from, or {}. A run with run.checkpoint or --resume keeps a checkpoint at its end.",
        where, describe_step(setup_, marker->ending.step), kStartAgain));
  }
  if (!marker && folder_.files("").size() > folder_.files(kPreviewStem).size()) {
    throw InputError(fmt::format("{} holds results, but no run that can be resumed: {}.", where, kStartAgain));
  }
  return std::nullopt;
}

std::optional<std::int64_t> Restart::load(Backend& backend, Monitor& monitor) {
  if (candidates_.empty()) return std::nullopt;
  SavedState state;
  use_newest_intact([&](const std::filesystem::path& file) {
    state = read_saved_state(file);
    read_saved_store(file, Store::populations, setup_.grid, backend);
    if (monitor.continues_means_of(state)) read_saved_store(file, Store::means, setup_.grid, backend);
  });
  newest_ = candidates_.back();
  monitor.restore(state);
  const std::int64_t last_row = state.step - state.step % setup_.output.every;
  if (setup_.output.average_from && *setup_.output.average_from <= last_row && !monitor.has_means()) {
    warn_(fmt::format("the checkpoint has no means from this output.average_from, so they start after {}",
                      describe_step(setup_, state.step)));
  }
  return state.step;
}

void Restart::save(std::int64_t step, Backend& backend, const Monitor& monitor, const Provenance& provenance) {
  const std::string name = fmt::format("{}{:010}.h5", kCheckpointStem, step);
  if (name == newest_) return;
  write_checkpoint(folder_.create(name), monitor.save(step), provenance, setup_.grid, backend, monitor.has_means());
  const std::string previous = std::exchange(newest_, name);
  if (previous.empty()) mark({Status::running, step});
  for (const std::string& file : folder_.files(kCheckpointStem)) {
    if (file != name && file != previous) folder_.remove(file);
  }
}

}  // namespace lbm
