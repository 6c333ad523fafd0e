#include "bench/baseline.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "bench/device/quad.hpp"
#include "bench/timing.hpp"
#include "lbm/errors.hpp"

namespace lbm::bench {
namespace {

constexpr const char* kKernels = "bench/device/baseline.cu";
constexpr std::int64_t kQuadsPerLine = 4;
constexpr std::int64_t kLineBytes = kQuadsPerLine * sizeof(Quad);

struct CopyMethods {
  std::vector<std::string> names;
  std::vector<Work> works;
};

CopyMethods gpu_copies(const Testbed& bed, Quad* target, const Quad* source, long long quads) {
  constexpr unsigned kThreads = 256;
  const cuda::Kernel kernel = bed.load(kKernels).kernel("copy_quads");
  const cuda::LaunchShape shape{{blocks_for(quads, kThreads)}, {kThreads}};
  return {{"cudaMemcpy", "16-byte accesses"},
          {[=] { cuda::enqueue_copy(target, source, quads * sizeof(Quad)); },
           [=] { kernel.launch(shape, target, source, quads); }}};
}

CopyMethods cpu_copies(int threads, Quad* target, const Quad* source, std::int64_t quads) {
  CopyMethods methods;
  const auto add = [&](const char* name, void (*copy)(Quad*, const Quad*, std::int64_t)) {
    methods.names.emplace_back(name);
    methods.works.emplace_back([=] {
#pragma omp parallel for num_threads(threads) schedule(static)
      for (int thread = 0; thread < threads; ++thread) {
        const std::int64_t begin = quads / kQuadsPerLine * thread / threads * kQuadsPerLine;
        const std::int64_t end = quads / kQuadsPerLine * (thread + 1) / threads * kQuadsPerLine;
        copy(target + begin, source + begin, end - begin);
      }
    });
  };
  add("memcpy", [](Quad* to, const Quad* from, std::int64_t count) { std::memcpy(to, from, count * sizeof(Quad)); });
  // Four runs at once keep more reads in flight than one.
  add("streaming stores", [](Quad* to, const Quad* from, std::int64_t count) {
    const auto copy_line = [&](std::int64_t first) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < kQuadsPerLine; ++i) stream(to + first + i, from[first + i]);
    };
    constexpr std::int64_t kRuns = 4;
    const std::int64_t run = count / (kRuns * kQuadsPerLine) * kQuadsPerLine;
    for (std::int64_t i = 0; i < run; i += kQuadsPerLine) {
      for (std::int64_t r = 0; r < kRuns; ++r) copy_line(r * run + i);
    }
    for (std::int64_t i = kRuns * run; i < count; i += kQuadsPerLine) copy_line(i);
    finish_streaming();
  });
  return methods;
}

/// A limit is the best that was seen, since a disturbance only ever adds time.
double best_seconds(const Testbed& bed, const Work& work, double seconds_per_sample) {
  const Repeatable repeat = [&](std::int64_t count) { return bed.seconds(work, count); };
  repeat(1);
  const std::int64_t count = count_for(seconds_per_sample, repeat, 1, repeat(1));
  std::vector<double> samples(7);
  for (double& sample : samples) sample = repeat(count) / static_cast<double>(count);
  return spread_of(samples).min;
}

double empty_launch_seconds(const Testbed& bed) {
  constexpr double kSample = 0.005;
  if (!bed.on_gpu()) {
    const auto region = [threads = bed.threads()] {
#pragma omp parallel num_threads(threads)
      asm volatile("");
    };
    return best_seconds(bed, region, kSample);
  }
  // Recorded, as the passes over a small grid are.
  constexpr int kLaunches = 120;
  const cuda::Kernel kernel = bed.load(kKernels).kernel("do_nothing");
  const cuda::Recording recording([&] {
    for (int k = 0; k < kLaunches; ++k) kernel.launch({}, 0);
  });
  return best_seconds(
             bed, [&] { recording.replay(); }, kSample) /
         kLaunches;
}

}  // namespace

PlainCopy::PlainCopy(const Testbed& bed, std::int64_t bytes)
    : source_(bed, (bytes + kLineBytes - 1) / kLineBytes * kLineBytes / std::int64_t{sizeof(unsigned)}),
      target_(bed, source_.size()) {
  source_.fill(own_index);
  auto* const target = reinterpret_cast<Quad*>(target_.data());
  const auto* const source = reinterpret_cast<const Quad*>(source_.data());
  const std::int64_t quads = source_.size() / 4;
  const CopyMethods methods =
      bed.on_gpu() ? gpu_copies(bed, target, source, quads) : cpu_copies(bed.threads(), target, source, quads);
  const std::size_t best = bed.fastest(methods.works);
  work_ = methods.works[best];
  method_ = methods.names[best];
}

bool PlainCopy::verify() const {
  target_.fill([](std::int64_t i) { return ~own_index(i); });
  work_();
  return target_.holds(own_index);
}

std::int64_t bytes_beyond_cache(const Testbed& bed) {
  const std::int64_t least = std::int64_t{bed.on_gpu() ? 1024 : 256} << 20;
  return std::min(std::max(least, 8 * bed.info().cache_bytes), bed.info().free_bytes / 6);
}

Limits measure_limits(const Testbed& bed) {
  const PlainCopy copy(bed, bytes_beyond_cache(bed));
  if (!copy.verify()) throw SystemError("a plain copy on " + bed.info().name + " came out wrong");
  return {.copy_gb_per_s = static_cast<double>(copy.bytes_moved()) / best_seconds(bed, copy.work(), 0.03) / 1e9,
          .copy_method = copy.method(),
          .launch_seconds = empty_launch_seconds(bed)};
}

}  // namespace lbm::bench
