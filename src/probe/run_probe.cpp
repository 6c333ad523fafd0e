#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "bench/records.hpp"
#include "case/text.hpp"
#include "lbm/errors.hpp"
#include "lbm/probe.hpp"
#include "probe/probes.hpp"
#include "probe/report.hpp"

namespace lbm {
namespace probe {
namespace {

std::vector<Probe> choose_probes(const std::vector<std::string>& names) {
  std::vector<Probe> all{fields_probe(), abstraction_probe(), jacobi_probe(), transpose_probe()};
  if (names.empty()) return all;
  std::vector<std::string> known;
  known.reserve(all.size());
  for (const Probe& probe : all) known.push_back(probe.name);

  std::vector<Probe> chosen;
  for (const std::string& name : names) {
    const auto is_named = [wanted = reader::lower_case(name)](const Probe& probe) { return probe.name == wanted; };
    const auto found = std::find_if(all.begin(), all.end(), is_named);
    if (found == all.end()) {
      throw InputError(fmt::format("there is no probe called '{}': choose from {}", name, reader::joined(known)));
    }
    if (std::none_of(chosen.begin(), chosen.end(), is_named)) chosen.push_back(*found);
  }
  return chosen;
}

/// No index means the CPU.
std::optional<int> choose_gpu(const std::string& device) {
  const std::string name = reader::lower_case(device);
  if (name == "cpu") return {};
  if (name == "auto" || name == "gpu") {
    const std::vector<cuda::Gpu>& gpus = cuda::find_gpus().gpus;
    if (!gpus.empty()) return gpus.front().index;
    return name == "gpu" ? std::optional(0) : std::nullopt;
  }
  constexpr std::string_view kPrefix = "gpu:";
  int index = -1;
  const char* const end = name.data() + name.size();
  if (name.starts_with(kPrefix) && std::from_chars(name.data() + kPrefix.size(), end, index).ptr == end && index >= 0) {
    return index;
  }
  throw InputError(fmt::format("--device {}: choose auto, cpu, gpu or gpu:N", device));
}

}  // namespace
}  // namespace probe

StudyOutcome run_probe(const ProbeOptions& options) {
  const std::vector<probe::Probe> probes = probe::choose_probes(options.probes);
  const probe::Sizes sizes = probe::parse_sizes(options.sizes);
  if (options.repeats) bench::check_repeats(*options.repeats);
  const int threads = sizes.threads > 0 ? static_cast<int>(sizes.threads) : list_devices().cpu.cores;
  const probe::Lab lab{bench::Testbed(probe::choose_gpu(options.device), threads), options.repeats};
  for (const probe::Probe& probe : probes) {
    const probe::MemoryNeed need = probe.memory(sizes);
    lab.require_memory(need.bytes, need.size_key);
  }
  bench::StudyFolder folder("probe", options);

  std::vector<probe::Findings> findings;
  for (const probe::Probe& probe : probes) {
    if (options.progress) options.progress(fmt::format("{} on {}", probe.name, lab.bed.info().name));
    findings.push_back({probe, probe.run(lab, sizes)});
  }
  return probe::report(findings, lab.bed, folder);
}

}  // namespace lbm
