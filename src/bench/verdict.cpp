#include "bench/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "backend/byte_count.hpp"
#include "bench/warp.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm::bench {
namespace {

constexpr double kClosedGap = 1.1;

/// A point with figures for both SoA and AoS.
struct Duel {
  const Row* soa;
  const Row* aos;
  Ratio ratio;

  std::string size() const { return readable_extent(soa->extent()); }
  bool gap_is_closed() const { return ratio.value < kClosedGap; }
};

std::vector<Duel> duels_of(const Curve& curve) {
  std::vector<Duel> duels;
  for (const Point& point : curve.points) {
    if (const auto ratio = point.soa_over_aos())
      duels.push_back({point.find(SoA::kName), point.find(AoS::kName), *ratio});
  }
  return duels;
}

std::string ratio_text(const Ratio& ratio) {
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", ratio.value, ratio.min, ratio.max);
}

const char* against_two(const Ratio& ratio) {
  if (ratio.min > 2) return "That is more than twice as fast.";
  if (ratio.max <= 2) return "That is not twice as fast.";
  return "The repeats fall on both sides of 2, so they do not settle whether it is twice as fast.";
}

const char* context_of(const Row& row) {
  if (row.cache_resident()) return " This grid fits in cache, so it says nothing of main memory.";
  const bool like_claim = row.setup().grid.dimensions == 3 && row.execution.fused_steps == 1;
  return like_claim ? " FluidX3D reports +229% on a GPU at 256³, streaming in place." : "";
}

std::string answer_for(const Curve& curve, const Duel& duel) {
  return fmt::format(
      "At {} ({}), SoA runs at {:.2f} times the speed of AoS ({:+.0f}%; {:.2f} to {:.2f} over the repeats): {} against "
      "{} MLUPS. {}{}",
      duel.size(), curve.name, duel.ratio.value, 100 * (duel.ratio.value - 1), duel.ratio.min, duel.ratio.max,
      figure_text(duel.soa->mlups().median), figure_text(duel.aos->mlups().median), against_two(duel.ratio),
      context_of(*duel.soa));
}

/// Why the layouts tie here.
std::string why_closed(const Row& row) {
  const std::string launch = fmt::format("a pass takes {} and an empty launch {}",
                                         readable_seconds(row.step_seconds() * row.execution.fused_steps),
                                         readable_seconds(row.limits.launch_seconds));
  const std::string cache = fmt::format("the grid ({}) fits in the {} cache", readable_bytes(row.execution.bytes),
                                        readable_bytes(row.execution.cache_bytes));
  if (row.launch_bound())
    return "launch cost dominates (" + launch + ")" + (row.cache_resident() ? ", and " + cache : "");
  if (row.cache_resident()) return cache + "; " + launch;
  return "neither launch cost nor cache explains it, since the grid exceeds the cache and " + launch;
}

/// Why AoS loses even here.
std::string why_open(const Duel& duel) {
  if (!duel.soa->cache_resident()) return "no grid was small enough to fit in cache";
  if (!duel.soa->execution.on_gpu) return "that grid fits in cache, but AoS must still shuffle values into vectors";
  return fmt::format(
      "that grid fits in cache, but a warp's load still touches {:.1f} sectors with AoS and {:.1f} with SoA",
      sectors_per_load(duel.aos->setup()), sectors_per_load(duel.soa->setup()));
}

std::string where_gap_closes(const std::vector<Duel>& duels) {
  const auto is_closed = [](const Duel& duel) { return duel.gap_is_closed(); };
  const auto first_open = std::find_if_not(duels.begin(), duels.end(), is_closed);
  if (first_open == duels.end()) return "SoA leads by under 10% at every size, if at all.";
  if (first_open != duels.begin()) {
    const Duel& last_closed = *(first_open - 1);
    return fmt::format("The gap closes to under 10% below {}. At {} the ratio is {}: {}.", first_open->size(),
                       last_closed.size(), ratio_text(last_closed.ratio), why_closed(*last_closed.soa));
  }
  const Duel& smallest = duels.front();
  if (smallest.soa->launch_bound()) {
    return fmt::format("At {} the ratio is {}, although {}.", smallest.size(), ratio_text(smallest.ratio),
                       why_closed(*smallest.soa));
  }
  return fmt::format("The gap does not close on small grids. At {} the ratio is {}: {}.", smallest.size(),
                     ratio_text(smallest.ratio), why_open(smallest));
}

std::string detail_for(const Curve& curve, const std::vector<Duel>& duels) {
  const std::string largest =
      fmt::format("{}: SoA/AoS is {} at {}.", curve.name, ratio_text(duels.back().ratio), duels.back().size());
  return duels.size() > 1 ? largest + " " + where_gap_closes(duels) : largest;
}

std::string fastest_of(std::span<const Curve> curves) {
  const Row* best = nullptr;
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) {
      for (const Row* row : point.rows) {
        if (best == nullptr || row->mlups().median > best->mlups().median) best = row;
      }
    }
  }
  if (best == nullptr) return "No case passed its checks, so there is no figure.";
  return fmt::format("The highest speed is {} MLUPS ({}).", figure_text(best->mlups().median),
                     full_name(best->variant));
}

/// FluidX3D's claim is about one step per pass on a large 3D grid.
auto likeness_to_claim(const Row& row) {
  return std::tuple(row.setup().compute.fused_steps == 1, row.setup().grid.dimensions, row.cells());
}

}  // namespace

Verdict verdict_of(std::span<const Curve> curves) {
  Verdict verdict;
  const Row* answered_for = nullptr;
  for (const Curve& curve : curves) {
    const std::vector<Duel> duels = duels_of(curve);
    if (duels.empty()) continue;
    verdict.details.push_back(detail_for(curve, duels));
    if (answered_for == nullptr || likeness_to_claim(*duels.back().soa) > likeness_to_claim(*answered_for)) {
      answered_for = duels.back().soa;
      verdict.answer = answer_for(curve, duels.back());
    }
  }
  if (answered_for == nullptr) {
    verdict.answer = fastest_of(curves);
  } else {
    verdict.details.push_back(fastest_of(curves));
  }
  return verdict;
}

}  // namespace lbm::bench
