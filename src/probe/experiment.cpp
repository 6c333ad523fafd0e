#include "probe/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "backend/byte_count.hpp"
#include "bench/baseline.hpp"
#include "lbm/errors.hpp"

namespace lbm::probe {

const Result& Comparison::operator[](const std::string& variant) const {
  for (const Result& result : results) {
    if (result.variant == variant) return result;
  }
  throw std::logic_error("no variant is called " + variant);
}

bool Comparison::verified() const {
  return std::all_of(results.begin(), results.end(), [](const Result& result) { return result.verified; });
}

std::string Comparison::times_as_long(const std::string& variant, const std::string& other) const {
  return bench::figure_text((*this)[variant].seconds().mean / (*this)[other].seconds().mean) + " times as long as";
}

Comparison Lab::compare(const bench::Extent& size, std::vector<Variant> variants) const {
  // As much traffic as the job, so that a job in cache is compared with a copy in cache.
  const bench::PlainCopy copy(bed, std::min(variants.front().bytes / 2, bench::bytes_beyond_cache(bed)));
  variants.insert(variants.begin(),
                  {kPlainCopy, copy.bytes_moved(), copy.work(), [&] { return copy.verify(); }, copy.method()});

  Comparison comparison{size, {}};
  std::vector<std::int64_t> counts;
  double round_seconds = 0;
  for (const Variant& variant : variants) {
    comparison.results.push_back({variant.name, variant.detail, variant.bytes, variant.verify(), {}});
    const bench::Repeatable repeat = [&](std::int64_t count) { return bed.seconds(variant.work, count); };
    const double once = repeat(1);
    counts.push_back(bench::count_for(seconds_per_sample, repeat, 1, once));
    round_seconds += std::max(once, seconds_per_sample);
  }

  constexpr double kSecondsForRounds = 2;
  const int rounds = repeats.value_or(static_cast<int>(std::clamp(kSecondsForRounds / round_seconds, 5.0, 25.0)));
  bench::interleave(variants.size(), rounds, [&](std::size_t i) {
    Result& result = comparison.results[i];
    if (result.verified)
      result.samples.push_back(bed.seconds(variants[i].work, counts[i]) / static_cast<double>(counts[i]));
  });
  return comparison;
}

void Lab::require_memory(std::int64_t bytes, const std::string& size_key) const {
  const std::int64_t needed = bytes + std::min(bytes, 2 * bench::bytes_beyond_cache(bed));
  if (needed <= bed.info().free_bytes) return;
  throw SystemError(fmt::format("this probe needs {}, and {} has {} free: choose a smaller size with --set {}=...",
                                readable_bytes(needed), bed.info().name, readable_bytes(bed.info().free_bytes),
                                size_key));
}

}  // namespace lbm::probe
