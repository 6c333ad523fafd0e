#include <fmt/core.h>

#include <list>

#include "bench/curves.hpp"
#include "bench/measure.hpp"
#include "bench/report.hpp"
#include "lbm/bench.hpp"
#include "run/initial_state.hpp"

namespace lbm {
namespace bench {
namespace {

constexpr int kDefaultRepeats = 5;

/// Each device, and each thread count on the CPU, has limits of its own. They are measured when first asked for.
class Machines {
 public:
  struct Machine {
    std::optional<int> gpu_index;
    Testbed bed;
    Limits limits;
  };

  const Machine& of(const Placement& placement) {
    const std::optional<int> gpu_index = placement.on_gpu ? std::optional(placement.gpu_index) : std::nullopt;
    for (const Machine& machine : machines_) {
      if (machine.gpu_index == gpu_index && (gpu_index || machine.bed.threads() == placement.threads)) return machine;
    }
    const Testbed bed(gpu_index, placement.threads);
    return machines_.emplace_back(Machine{gpu_index, bed, measure_limits(bed)});
  }

 private:
  std::list<Machine> machines_;
};

}  // namespace
}  // namespace bench

StudyOutcome run_bench(const BenchOptions& options) {
  using namespace bench;
  const int repeats = options.repeats.value_or(kDefaultRepeats);
  check_repeats(repeats);
  const Plan plan = make_plan(options);
  std::vector<Row> rows;
  std::vector<Case> gpu_cases;
  for (const Contest& contest : plan.contests) {
    for (const Variant& variant : contest) {
      check_initial_frame(variant.setup);
      rows.push_back({variant});
      if (variant.placement.on_gpu) gpu_cases.push_back(variant.setup);
    }
  }
  StudyFolder folder("bench", options);
  const auto announce = [&](const std::string& line) {
    if (options.progress) options.progress(line);
  };

  const Placement& placement = rows.front().variant.placement;
  announce(fmt::format("timing {} on {}{}", rows.size() == 1 ? "1 case" : fmt::format("{} cases", rows.size()),
                       placement.device, placement.reason.empty() ? "" : " (" + placement.reason + ")"));
  if (!gpu_cases.empty()) precompile(gpu_cases);
  Machines machines;
  for (Row& row : rows) row.limits = machines.of(row.variant.placement).limits;

  std::span<Row> remaining(rows);
  for (const Contest& contest : plan.contests) {
    measure(remaining.first(contest.size()), repeats, [&](const Variant& variant) {
      announce(full_name(variant));
      return open_at_start(variant);
    });
    remaining = remaining.subspan(contest.size());
  }
  compare_checksums(rows);
  const BedOf bed_of = [&](const Row& row) -> const Testbed& { return machines.of(row.variant.placement).bed; };
  return report(rows, plan.notes, bed_of, folder);
}

}  // namespace lbm
