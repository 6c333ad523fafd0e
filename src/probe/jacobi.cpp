#include "probe/device/jacobi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/array.hpp"
#include "output/picture.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {
namespace {

using Field = std::vector<float>;  // by rows

/// The last two sweeps, as the plate's two copies should hold them. It shares no code with what it checks.
std::array<Field, 2> plain_jacobi(std::int64_t n, std::int64_t sweeps) {
  Field start(n * n, 0);
  std::fill(start.end() - n, start.end(), Plate::kHotEdge);
  std::array<Field, 2> copies{start, start};
  for (std::int64_t sweep = 0; sweep < sweeps; ++sweep) {
    const Field& old = copies[sweep % 2];
    for (std::int64_t i = n; i < n * (n - 1); ++i) {
      if (i % n == 0 || i % n == n - 1) continue;
      copies[1 - sweep % 2][i] = (old[i - 1] + old[i + 1] + old[i - n] + old[i + n]) / 4;
    }
  }
  return copies;
}

template <class Order>
Work relax_on(const Testbed& bed, const Plate& plate, const std::string& name) {
  if (!bed.on_gpu()) return [plate] { relax_plate<Order>(plate, {0, 0, 1}, [] {}); };
  return [plate, kernel = bed.load("probe/device/jacobi.cu").kernel(name)] { kernel.launch({{}, {32, 32}}, plate); };
}

std::vector<Comparison> compare_orders(const Lab& lab, const Sizes& sizes) {
  const std::int64_t n = sizes.jacobi_size;
  const bench::Array<float> temperatures(lab.bed, 2 * n * n);
  const Plate plate{temperatures.data(), static_cast<int>(n), static_cast<int>(sizes.jacobi_sweeps)};
  const std::array<Field, 2> expected = plain_jacobi(n, plate.sweeps);

  const auto variant = [&]<class Order>(Order, const std::string& name, bool transposed) {
    const Work work = relax_on<Order>(lab.bed, plate, name);
    return Variant{name, 2 * (n - 2) * (n - 2) * plate.sweeps * std::int64_t{sizeof(float)}, work,
                   [&, work, transposed] {
                     temperatures.fill([](std::int64_t) { return NAN; });
                     work();
                     return temperatures.holds([&](std::int64_t i) {
                       const std::int64_t place = i % (n * n);
                       return expected[i / (n * n)][transposed ? place / n + n * (place % n) : place];
                     });
                   }};
  };
  Comparison comparison =
      lab.compare({n, n}, {variant(ByRows{}, "by_rows", false), variant(ByColumns{}, "by_columns", true)});
  comparison.finding = fmt::format("Stored by columns, {} sweeps take {} stored by rows.", plate.sweeps,
                                   comparison.times_as_long("by_columns", "by_rows"));
  comparison.picture = draw_scalar({.cells = {n, n}, .max = {1, 1}}, expected[plate.sweeps % 2],
                                   fmt::format("The plate after {} sweeps", plate.sweeps), "temperature");
  return {comparison};
}

}  // namespace

Probe jacobi_probe() {
  return {"jacobi", "Does the order in memory matter when everything is in cache?",
          "One thread block, or one CPU core, relaxes a small plate with one hot edge. The threads of a warp run along "
          "x. Stored by rows, their load is one or two requests to the cache; stored by columns, it is one for each "
          "thread. A core that loads one value at a time has no such penalty.",
          [](const Sizes& sizes) {
            return MemoryNeed{2 * sizes.jacobi_size * sizes.jacobi_size * std::int64_t{sizeof(float)}, "jacobi.size"};
          },
          compare_orders};
}

}  // namespace lbm::probe
