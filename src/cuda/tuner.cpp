#include "cuda/tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <utility>

#include "cuda/disk_cache.hpp"
#include "cuda/programs.hpp"

namespace lbm::cuda {
namespace {

/// LBM_TUNING=N tries N fused kernels afresh and lists every trial.
const char* tuning_request() { return std::getenv("LBM_TUNING"); }

/// A 2D kernel is quicker to build, and there are more depths to choose from.
std::size_t kernels_to_try(int dimensions) {
  return tuning_request() != nullptr ? std::max(1, std::atoi(tuning_request())) : dimensions == 2 ? 12 : 8;
}

std::string text_of(const Launch& launch) {
  return fmt::format("{} {} {} {} {} {:d} {}", launch.steps, launch.width, launch.rows, launch.blocks, launch.chunk,
                     launch.is_patch, launch.uncut);
}

std::optional<Launch> remembered(const std::string& key) {
  std::istringstream stream(find_cached(key).value_or(""));
  Launch launch;
  stream >> launch.steps >> launch.width >> launch.rows >> launch.blocks >> launch.chunk >> launch.is_patch >>
      launch.uncut;
  return stream ? std::optional(launch) : std::nullopt;
}

/// The best few, but of several depths and both schemes if there is a choice: the estimates cannot tell these apart.
std::vector<Launch> shortlist(const std::vector<Launch>& ranked, int dimensions, bool or_fewer) {
  const auto is_patch = [](const Launch& launch) { return launch.is_patch; };
  const bool has_both =
      std::any_of(ranked.begin(), ranked.end(), is_patch) && !std::all_of(ranked.begin(), ranked.end(), is_patch);
  const std::size_t per_scheme = (kernels_to_try(dimensions) + (has_both ? 1 : 0)) / (has_both ? 2 : 1);
  const std::size_t per_depth =
      or_fewer ? std::max<std::size_t>(1, per_scheme / (dimensions == 2 ? 4 : 2)) : per_scheme;
  std::vector<Launch> chosen;
  for (const Launch& launch : ranked) {
    std::size_t same_scheme = 0, same_depth = 0;
    for (const Launch& other : chosen) {
      same_scheme += other.is_patch == launch.is_patch ? 1 : 0;
      same_depth += other.is_patch == launch.is_patch && other.steps == launch.steps ? 1 : 0;
    }
    if (same_scheme < per_scheme && same_depth < per_depth) chosen.push_back(launch);
  }
  return chosen;
}

double seconds_per_pass(const std::function<void()>& enqueue) {
  constexpr double kEnough = 2e-3;
  const double first = time_on_device(enqueue);
  if (first > 4 * kEnough) return first;
  // Recorded, so that the host's launches are not timed; and even, so that a replay starts where the last one ended.
  const int repeats = 2 * static_cast<int>(std::clamp(kEnough / first / 2, 1.0, 20.0));
  const Recording recording([&] {
    for (int k = 0; k < repeats; ++k) enqueue();
  });
  if (first < kEnough / 10) recording.replay();  // the first takes longer to start
  return time_on_device([&] { recording.replay(); }) / repeats;
}

}  // namespace

Tuner::Tuner(const EngineSetup& setup, const Gpu& gpu, const Pass& trial, bool or_fewer)
    : setup_(setup), gpu_(gpu), trial_(trial), planes_(static_cast<int>(trial.planes.size())), or_fewer_(or_fewer) {
  // All depths share one block shape for single steps, so a run that falls back on them is as fast as one that asks.
  single_key_ = fmt::format("tuning of {}, {}, {} planes", source_fingerprint(), gpu.name, planes_);
  for (const std::string& define : pass_program(setup, Launch{}).defines) single_key_ += "\n" + define;
  best_key_ = fmt::format("{}\n{} bytes shared, {} steps or fewer: {}, geometry {}", single_key_, gpu.shared_per_block,
                          trial.steps, or_fewer, setup.geometry.bytes());
  if (tuning_request() == nullptr) {
    known_single_ = remembered(single_key_);
    if (!setup.tile) known_best_ = remembered(best_key_);
  }
  if (known_best_) return;
  // A depth that the card cannot hold gives way to the next that it can.
  for (int steps = trial.steps; steps > 1 && candidates_.empty(); --steps) {
    candidates_ = shortlist(fused_launches(setup, gpu, planes_, or_fewer ? 2 : steps, steps),
                            setup.problem.grid.dimensions, or_fewer);
  }
}

std::vector<Program> Tuner::programs() const {
  std::vector<Program> programs;
  for (const Launch& launch : candidates_) programs.push_back(pass_program(setup_, launch));
  if (known_best_ && known_best_->steps > 1) programs.push_back(pass_program(setup_, *known_best_));
  programs.push_back(query_program(setup_));
  programs.push_back(pass_program(setup_, Launch{}));
  return programs;
}

Kernel Tuner::load(const Launch& launch, const Binary& binary) const {
  Kernel kernel = Module(binary.cubin).kernel("pass");
  kernel.allow_shared_bytes(launch_shape(setup_, launch, planes_).shared_bytes);
  return kernel;
}

double Tuner::seconds_per_step(const PassKernel& pass, TestTrack& track) const {
  Pass trial = trial_;
  const auto enqueue = [&] {
    track.enqueue(pass, trial);
    if (trial.source.period != 0)
      std::swap(trial.source, trial.target);  // as in a run, where the cache holds the last output
  };
  return seconds_per_pass(enqueue) / pass.launch.steps;
}

Tuner::Timed Tuner::time(const PassKernel& pass, const Binary& binary, TestTrack& track) const {
  const Launch& launch = pass.launch;
  const double seconds = seconds_per_step(pass, track);
  if (tuning_request() != nullptr) {
    fmt::print(
        stderr,
        "trial: {} steps, {} {}x{}x{}, {} blocks, {} registers, {} bytes spilled: {:.0f} MLUPS with {} tiles uncut\n",
        launch.steps, launch.is_patch ? "patch" : "tile", launch.width, launch.rows, launch.chunk, launch.blocks,
        binary.registers, binary.spilled_bytes, 1e-6 * setup_.shape.plane_cells() * planes_ / seconds, launch.uncut);
  }
  return {pass, seconds};
}

/// Each kernel is built on the user's machine, by a compiler that nobody has tried on it, so it must prove itself.
bool Tuner::agrees(const PassKernel& fused, const PassKernel& single, TestTrack& track) const {
  const int steps = fused.launch.steps;
  Pass pass = trial_;
  int rim = 0;
  if (pass.source.period == 0) {
    // The ring is not a pair of whole grids, so a pair of a few planes is set up within it.
    rim = steps;
    const int half = pass.source.slots / 2, planes = std::min(planes_, half - 2 * rim);
    if (planes < 1) return true;
    pass.planes.end = pass.planes.begin + planes;
    pass.source.shift = rim - static_cast<int>(pass.planes.begin);
    pass.target.shift = pass.source.shift + half;
  }
  const PlaneRange checked = pass.planes;
  const bool periodic = setup_.problem.grid.periodic[setup_.problem.grid.dimensions - 1];
  const auto with_rim = [&](int size) {
    const PlaneRange range{checked.begin - size, checked.end + size};
    return periodic ? range
                    : PlaneRange{std::max<std::int64_t>(range.begin, 0),
                                 std::min<std::int64_t>(range.end, setup_.shape.planes)};
  };
  pass.drives.fill({{1, 1, 1, 1, 1, 1}, {}});
  pass.steps = steps;
  track.scramble({pass.source, with_rim(rim)});
  track.enqueue(fused, pass);
  synchronize();
  const std::uint64_t result = track.checksum({pass.target, checked});

  pass.steps = 1;
  for (int left = steps - 1; left >= 0; --left) {
    pass.planes = with_rim(std::min(left, rim));
    track.enqueue(single, pass);
    std::swap(pass.source, pass.target);
  }
  synchronize();
  return result == track.checksum({pass.source, checked});
}

/// One sample each cannot tell close rivals apart, so the leaders are timed again, in turns.
void Tuner::rank(std::vector<Timed>& timed, TestTrack& track) const {
  constexpr int kRounds = 3;
  constexpr std::size_t kMostRivals = 5;
  constexpr double kClose = 1.15;
  std::ranges::sort(timed, {}, &Timed::seconds_per_step);
  const auto is_rival = [&](const Timed& other) {
    return other.seconds_per_step < kClose * timed.front().seconds_per_step;
  };
  const std::span rivals(timed.data(), std::min<std::size_t>(kMostRivals, std::ranges::count_if(timed, is_rival)));
  std::vector<std::array<double, kRounds>> samples(rivals.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t k = 0; k < rivals.size(); ++k) samples[k][round] = seconds_per_step(rivals[k].pass, track);
  }
  for (std::size_t k = 0; k < rivals.size(); ++k) {
    std::ranges::sort(samples[k]);
    rivals[k].seconds_per_step = samples[k][kRounds / 2];
  }
  std::ranges::sort(rivals, {}, &Timed::seconds_per_step);
}

Tuner::Timed Tuner::fastest_single(const Binary& binary, TestTrack& track) const {
  const Kernel kernel = load(Launch{}, binary);
  std::vector<Timed> timed;
  for (const Launch& launch : known_single_ ? std::vector{*known_single_} : single_step_launches(setup_)) {
    timed.push_back(time({launch, kernel}, binary, track));
  }
  rank(timed, track);
  put_in_cache(single_key_, text_of(timed.front().pass.launch));
  return timed.front();
}

Tuning Tuner::tune(const std::vector<Binary>& binaries, TestTrack& track) const {
  const auto with_known_best = [&](const PassKernel& single) -> Tuning {
    return {single, known_best_->steps == 1 ? single : PassKernel{*known_best_, load(*known_best_, binaries.front())}};
  };
  if (known_single_ && known_best_) return with_known_best({*known_single_, load(Launch{}, binaries.back())});

  track.scramble({trial_.source, trial_.planes});  // zeros take less power than a flow, and run faster
  const Timed single = fastest_single(binaries.back(), track);
  if (known_best_) return with_known_best(single.pass);

  std::vector<Timed> timed;
  for (std::size_t k = 0; k < candidates_.size(); ++k) {
    PassKernel pass{candidates_[k], load(candidates_[k], binaries[k])};
    const LaunchShape shape = launch_shape(setup_, pass.launch, planes_);
    const int resident = pass.kernel.blocks_per_multiprocessor(static_cast<int>(shape.threads.x), shape.shared_bytes);
    for (const Launch& cut :
         promising_cuts(setup_, candidates_[k], std::max(resident, 1) * gpu_.multiprocessors, planes_)) {
      pass.launch = cut;
      timed.push_back(time(pass, binaries[k], track));
    }
  }
  rank(timed, track);

  bool all_agree = true;
  Tuning tuning{single.pass, single.pass};
  for (const Timed& fused : timed) {
    if (or_fewer_ && single.seconds_per_step < fused.seconds_per_step) break;
    if (agrees(fused.pass, single.pass, track)) {
      tuning.best = fused.pass;
      break;
    }
    if (std::exchange(all_agree, false)) {
      fmt::print(stderr, "warning: a fused GPU kernel differs from single steps and is not used; please report this\n");
    }
  }
  if (!setup_.tile && all_agree) put_in_cache(best_key_, text_of(tuning.best.launch));
  return tuning;
}

}  // namespace lbm::cuda
