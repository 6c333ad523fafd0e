#include "probe/device/conversion.hpp"

#include <fmt/core.h>

#include "bench/array.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {
namespace {

struct Shape {
  unsigned cells, threads, width;

  std::vector<std::string> defines() const {
    return {fmt::format("CELLS={}", cells), fmt::format("THREADS={}", threads), fmt::format("WIDTH={}", width)};
  }
};

constexpr Shape kGpuShapes[] = {{128, 128, 1}, {256, 256, 1}, {512, 512, 1},
                                {128, 128, 4}, {256, 256, 4}, {512, 256, 4}};

struct Candidates {
  std::vector<std::string> details;
  std::vector<Work> works;
};

Candidates on_gpu(const Testbed& bed, const Conversion& conversion) {
  Candidates candidates;
  for (const Shape& shape : kGpuShapes) {
    const cuda::Kernel kernel = bed.load("probe/device/conversion.cu", shape.defines()).kernel("aos_to_soa");
    const cuda::LaunchShape launch{{bench::blocks_for(conversion.cells, shape.cells)}, {shape.threads}};
    candidates.works.emplace_back([=] { kernel.launch(launch, conversion); });
    candidates.details.push_back(
        fmt::format("{} cells per block of {} threads, {}-byte stores", shape.cells, shape.threads, 4 * shape.width));
  }
  return candidates;
}

/// The cache stages a block by itself.
template <int Cells>
void add_on_cpu(Candidates& candidates, int threads, const Conversion& conversion) {
  candidates.details.push_back(fmt::format("blocks of {} cells", Cells));
  candidates.works.emplace_back([=] {
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(static) nowait
      for (long long block = 0; block < conversion.cells / Cells; ++block) {
        write_as_soa<Cells, 1, 4>(conversion, block, 0, conversion.aos + block * Cells * Conversion::kDirections);
      }
      bench::finish_streaming();
    }
  });
}

Candidates on_cpu(const Testbed& bed, const Conversion& conversion) {
  Candidates candidates;
  add_on_cpu<16>(candidates, bed.threads(), conversion);
  add_on_cpu<256>(candidates, bed.threads(), conversion);
  return candidates;
}

}  // namespace

std::vector<std::vector<std::string>> conversion_builds() {
  std::vector<std::vector<std::string>> builds;
  for (const Shape& shape : kGpuShapes) builds.push_back(shape.defines());
  return builds;
}

Variant conversion_variant(const Testbed& bed, std::int64_t words) {
  constexpr std::int64_t kQ = Conversion::kDirections;
  const std::int64_t cells =
      std::max<std::int64_t>(1, words / kQ / Conversion::kCellMultiple) * Conversion::kCellMultiple;
  const bench::Array<unsigned> aos(bed, cells * kQ);
  const bench::Array<unsigned> soa(bed, cells * kQ);
  aos.fill(bench::own_index);

  const Conversion conversion{soa.data(), aos.data(), cells};
  const Candidates candidates = bed.on_gpu() ? on_gpu(bed, conversion) : on_cpu(bed, conversion);
  const std::size_t best = bed.fastest(candidates.works);
  const Work work = [aos, soa, convert = candidates.works[best]] { convert(); };  // keeps the arrays
  const auto verify = [=] {
    soa.fill([](std::int64_t) { return ~0U; });
    work();
    return soa.holds([=](std::int64_t i) { return bench::own_index(i % cells * kQ + i / cells); });
  };
  return {"aos_to_soa", 2 * aos.size() * std::int64_t{sizeof(unsigned)}, work, verify, candidates.details[best]};
}

}  // namespace lbm::probe
