#include "cuda/pass_queue.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lbm::cuda {
namespace {

constexpr std::int64_t kMostCellsToCollect = 1 << 21;
constexpr std::size_t kLongestSeries = 120;
constexpr std::size_t kRecentSeries = 8;  // a few lengths, each from either buffer

}  // namespace

bool PassQueue::Entry::operator==(const Entry& other) const {
  const auto key = [](const Entry& entry) {
    const Pass& of = entry.pass;
    return std::tie(entry.kernel, of.steps, of.planes.begin, of.planes.end, of.source.shift, of.target.shift);
  };
  const auto is_same = [](const Drive<double>& a, const Drive<double>& b) {
    return std::ranges::equal(a.face_factors, b.face_factors) &&
           std::ranges::equal(a.sponge_velocity, b.sponge_velocity);
  };
  return key(*this) == key(other) &&
         std::equal(pass.drives.begin(), pass.drives.begin() + pass.steps, other.pass.drives.begin(), is_same);
}

PassQueue::PassQueue(const EngineSetup& setup, const Gpu& gpu, const Arrays& arrays)
    : setup_(setup),
      gpu_(gpu),
      arrays_(arrays),
      collects_(!setup.has_ghosts && setup.problem.grid.cell_count() <= kMostCellsToCollect) {}

void PassQueue::launch(const PassKernel& kernel, const Pass& pass) const {
  setup_.problem.precision == Precision::fp64 ? launch_as<double>(kernel, pass) : launch_as<float>(kernel, pass);
}

template <class Real>
void PassQueue::launch_as(const PassKernel& kernel, const Pass& pass) const {
  PassArguments<Real> arguments{arrays_,
                                pass.source.shift,
                                pass.target.shift,
                                static_cast<int>(pass.planes.begin),
                                static_cast<int>(pass.planes.end),
                                kernel.launch.chunk,
                                kernel.launch.uncut,
                                rounded_to<Real>(setup_.problem.parameters),
                                {}};
  for (int k = 0; k < pass.steps; ++k) arguments.drives[k] = rounded_to<Real>(pass.drives[k]);
  LaunchShape shape = launch_shape(setup_, kernel.launch, arguments.end - arguments.begin);
  shape.starts_early = gpu_.architecture >= 90;
  kernel.kernel.launch(shape, arguments);
}

void PassQueue::add(const PassKernel& kernel, const Pass& pass) {
  if (!collects_) return launch(kernel, pass);
  collected_.push_back({&kernel, pass});
  if (collected_.size() == kLongestSeries) flush();
}

void PassQueue::flush() {
  if (collected_.empty()) return;
  std::vector<Entry> entries = std::exchange(collected_, {});
  const auto launch_all = [&] {
    for (const auto& [kernel, pass] : entries) launch(*kernel, pass);
  };
  if (const auto series = std::ranges::find(recent_, entries, &Series::entries); series != recent_.end()) {
    if (!series->recording) series->recording.emplace(launch_all);
    series->recording->replay();
  } else {
    launch_all();
    if (recent_.size() == kRecentSeries) recent_.pop_front();
    recent_.push_back({std::move(entries), {}});
  }
}

}  // namespace lbm::cuda
