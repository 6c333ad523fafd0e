#include "probe/device/abstraction.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bench/array.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {
namespace {

constexpr std::int64_t kBytesPerCell = (Record::kFloats + 2) * sizeof(float);

/// Whole numbers below 1024, so that the sums and products of the checks are exact.
float pattern(std::int64_t i) { return static_cast<float>((bench::own_index(i) * 2654435761U) >> 22); }

template <auto OnCell>
Work on_all_cells(const Testbed& bed, const RecordGrids& grids, const std::string& name) {
  if (bed.on_gpu()) {
    constexpr unsigned kThreads = 256;
    const cuda::LaunchShape shape{{bench::blocks_for(grids.cells, kThreads)}, {kThreads}};
    return [=, kernel = bed.load("probe/device/abstraction.cu").kernel(name)] { kernel.launch(shape, grids); };
  }
  return [grids, threads = bed.threads()] {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (long long cell = 0; cell < grids.cells; ++cell) OnCell(grids, cell);
  };
}

class Grids {
 public:
  Grids(const Testbed& bed, std::int64_t cells)
      : bed_(bed), cells_(cells), records_(bed, Record::kFloats * cells), pairs_(bed, 2 * cells) {}

  template <class Access>
  Variant writer(const std::string& name) const {
    const Work work = on_all_cells<write_record<Access>>(bed_, {records_.data(), pairs_.data(), cells_}, name);
    return {name, kBytesPerCell * cells_, work, [this, work] { return writes_records(work); }};
  }

  template <class Access>
  Variant reader(const std::string& name) const {
    const Work work = on_all_cells<read_record<Access>>(bed_, {records_.data(), pairs_.data(), cells_}, name);
    return {name, kBytesPerCell * cells_, work, [this, work] { return reads_records(work); }};
  }

 private:
  bool writes_records(const Work& work) const {
    pairs_.fill(pattern);
    records_.fill([](std::int64_t) { return NAN; });
    work();
    return records_.holds([n = cells_](std::int64_t i) {
      const float a = pattern(i % n);
      const float b = pattern(n + i % n);
      const float components[] = {a + b, a, b, a * a, a * b, a - b, b * b};
      return components[i / n];
    });
  }

  bool reads_records(const Work& work) const {
    records_.fill(pattern);
    pairs_.fill([](std::int64_t) { return NAN; });
    work();
    return pairs_.holds([n = cells_](std::int64_t i) {
      const auto stored = [&](std::int64_t k) { return pattern(k * n + i % n); };
      const std::int64_t tensor_row = 3 + 2 * (i / n);
      return stored(0) + stored(1) * stored(tensor_row) + stored(2) * stored(tensor_row + 1);
    });
  }

  const Testbed& bed_;
  std::int64_t cells_;
  bench::Array<float> records_;
  bench::Array<float> pairs_;
};

std::string policy_cost(const Comparison& comparison, const std::string& verb) {
  constexpr double kAllowed = 1.02;
  const bench::Ratio ratio = bench::ratio_of(comparison[verb + "_policy"].samples, comparison[verb + "_raw"].samples);
  const char* const judgement = ratio.value + ratio.error <= kAllowed ? "it costs under 2%"
                                : ratio.value - ratio.error <= kAllowed
                                    ? "the rounds scatter too much to settle 2%; raise --repeats"
                                    : "it costs over 2%";
  return fmt::format("To {}, the policy takes {:.3f} times as long as raw arrays ({:.3f} to {:.3f} by round): {}.",
                     verb, ratio.value, ratio.min, ratio.max, judgement);
}

std::int64_t cells_of(const Sizes& sizes) { return sizes.abstraction_nx * sizes.abstraction_ny * sizes.abstraction_nz; }

std::vector<Comparison> compare_accessors(const Lab& lab, const Sizes& sizes) {
  const Grids grids(lab.bed, cells_of(sizes));
  Comparison comparison =
      lab.compare({sizes.abstraction_nx, sizes.abstraction_ny, sizes.abstraction_nz},
                  {grids.writer<ThroughRawArrays>("write_raw"), grids.writer<ThroughPolicy>("write_policy"),
                   grids.writer<ThroughLambda>("write_lambda"), grids.reader<ThroughRawArrays>("read_raw"),
                   grids.reader<ThroughPolicy>("read_policy"), grids.reader<ThroughLambda>("read_lambda")});
  comparison.finding = policy_cost(comparison, "write") + " " + policy_cost(comparison, "read");
  return {comparison};
}

}  // namespace

Probe abstraction_probe() {
  return {
      "abstraction", "Does addressing memory through a layout policy cost anything?",
      "Records of seven floats (a scalar, a 2-vector and a 2x2 tensor) are written from a second grid of two floats, "
      "and read back into it. The addresses come from the solver's own index_f, from a lambda, or from arrays "
      "indexed by hand. All three name the same places, so the compiler should make the same code of them.",
      [](const Sizes& sizes) {
        return MemoryNeed{kBytesPerCell * cells_of(sizes), "abstraction.nz"};
      },
      compare_accessors};
}

}  // namespace lbm::probe
