#include "probe/device/fields.hpp"

#include <fmt/core.h>

#include "bench/array.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {
namespace {

template <class Layout, Walk Along>
Work update_on(const Testbed& bed, const FieldGrid& grid, const std::string& name) {
  if (bed.on_gpu()) {
    const cuda::Dim3 threads{32, 8};
    const cuda::LaunchShape shape{{bench::blocks_for(grid.side, threads.x), bench::blocks_for(grid.side, threads.y)},
                                  threads};
    return [=, kernel = bed.load("probe/device/fields.cu").kernel(name)] { kernel.launch(shape, grid); };
  }
  return [grid, threads = bed.threads()] {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (long long outer = 0; outer < grid.side; ++outer) {
      for (long long inner = 0; inner < grid.side; ++inner) update_field<Layout, Along>(grid, inner, outer);
    }
  };
}

/// `is_updated(i)` says, without index_f, which doubles the layout gives to the first component.
template <class Layout, Walk Along, class IsUpdated>
Variant variant(const Testbed& bed, const bench::Array<double>& values, std::int64_t side, IsUpdated is_updated) {
  const std::string name = fmt::format("{}_{}", Layout::kName, Along == Walk::rows ? "rows" : "columns");
  const Work work = update_on<Layout, Along>(bed, {values.data(), side}, name);
  return {name, 2 * side * side * std::int64_t{sizeof(double)}, work, [=] {
            values.fill([](std::int64_t i) { return static_cast<double>(i); });
            work();
            return values.holds([=](std::int64_t i) { return static_cast<double>(i + (is_updated(i) ? 1 : 0)); });
          }};
}

Comparison compare_fields(const Lab& lab, std::int64_t side) {
  const bench::Array<double> values(lab.bed, FieldGrid::kComponents * side * side);
  const auto every_third = [](std::int64_t i) { return i % FieldGrid::kComponents == 0; };
  const auto first_third = [=](std::int64_t i) { return i < side * side; };
  Comparison comparison = lab.compare({side, side}, {variant<AoS, Walk::rows>(lab.bed, values, side, every_third),
                                                     variant<AoS, Walk::columns>(lab.bed, values, side, every_third),
                                                     variant<SoA, Walk::rows>(lab.bed, values, side, first_third),
                                                     variant<SoA, Walk::columns>(lab.bed, values, side, first_third)});
  comparison.finding = fmt::format(
      "Along rows, AoS takes {} SoA. Going along columns takes {} along rows with SoA, and {} along rows with AoS.",
      comparison.times_as_long("aos_rows", "soa_rows"), comparison.times_as_long("soa_columns", "soa_rows"),
      comparison.times_as_long("aos_columns", "aos_rows"));
  return comparison;
}

}  // namespace

Probe fields_probe() {
  return {
      "fields", "What does it cost to carry fields that a kernel does not use?",
      "Each cell of a square grid has three doubles, and one is updated. Memory moves in sectors or cache lines, so "
      "AoS drags the other two along: three times the traffic. Threads that run along columns also land a whole row "
      "apart. A small grid stays in cache, and is done in little more than the time of a launch.",
      [](const Sizes& sizes) {
        const std::int64_t side = std::max(sizes.fields_size, sizes.fields_small);
        return MemoryNeed{side * side * FieldGrid::kComponents * std::int64_t{sizeof(double)},
                          side == sizes.fields_size ? "fields.size" : "fields.small"};
      },
      [](const Lab& lab, const Sizes& sizes) {
        return std::vector{compare_fields(lab, sizes.fields_size), compare_fields(lab, sizes.fields_small)};
      }};
}

}  // namespace lbm::probe
