#include "bench/row.hpp"

#include <fmt/core.h>

#include "case/text.hpp"

namespace lbm::bench {

std::int64_t Row::bytes_per_update() const {
  return std::int64_t{2} * direction_count(setup().numerics.lattice) * storage_bytes(setup().compute.precision);
}

std::string Row::remarks() const {
  if (check == Check::diverged) return fmt::format("diverged by step {}", diverged_by);
  if (check == Check::disagrees) return "checksums differ";
  std::vector<std::string> remarks;
  if (too_short()) {
    remarks.push_back(variant.length_is_given || restarts
                          ? "too short"
                          : fmt::format("{} steps are too short, so {} were timed", setup().run.steps, steps_per_run));
  }
  if (cache_resident()) remarks.emplace_back("cache-resident");
  if (launch_bound()) remarks.emplace_back("launch-bound");
  if (mlups().is_noisy()) remarks.emplace_back("noisy");
  return reader::joined(remarks);
}

void compare_checksums(std::vector<Row>& rows) {
  for (Row& row : rows) {
    for (const Row& other : rows) {
      if (&other == &row || row.check == Check::diverged || row.check == Check::disagrees) continue;
      // A GPU and a CPU agree only to rounding.
      const bool same_flow = other.variant.placement.on_gpu == row.variant.placement.on_gpu &&
                             other.setup().identity == row.setup().identity;
      if (same_flow) row.check = other.checksum == row.checksum ? Check::agrees : Check::disagrees;
    }
    if (row.check == Check::diverged || row.check == Check::disagrees) row.samples.clear();
  }
}

}  // namespace lbm::bench
