#include "cpu/processor.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <sstream>

#include "cpu/system_files.hpp"
#include "lbm/errors.hpp"

namespace lbm::cpu {
namespace {

int allowed_cores() {
  std::int64_t cores = omp_get_num_procs();
  const auto cap = [&](std::int64_t quota, std::int64_t period) {
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const auto& group : control_groups("")) {
    std::int64_t quota = 0, period = 0;
    std::istringstream(text_after(group / "cpu.max", "").value_or("")) >> quota >> period;
    cap(quota, period);
  }
  for (const auto& group : control_groups("cpu,cpuacct")) {
    cap(number_in(group / "cpu.cfs_quota_us").value_or(0), number_in(group / "cpu.cfs_period_us").value_or(0));
  }
  return static_cast<int>(cores);
}

/// The bits that are set in a mask such as "00000000,00010001".
int count_cores(const std::string& mask) {
  int count = 0;
  for (const char digit : mask) {
    if (digit != ',') count += std::popcount(static_cast<unsigned>(digit <= '9' ? digit - '0' : digit - 'a' + 10));
  }
  return std::max(count, 1);
}

Processor inspect() {
  // The C library's figures serve where /sys is missing, as in a chroot. Only /sys tells who shares a cache.
  const std::int64_t second_level = std::max<std::int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10);
  Processor found{"CPU", allowed_cores(), second_level,
                  std::max<std::int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), second_level)};
  if (const auto line = text_after("/proc/cpuinfo", "model name")) found.name = line->substr(line->find(':') + 2);
  for (int index = 0;; ++index) {
    const std::filesystem::path cache = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}", index);
    const auto kilobytes = number_in(cache / "size");
    if (!kilobytes) break;
    if (number_in(cache / "level") == 2) {
      found.private_cache_bytes =
          *kilobytes * 1024 / count_cores(text_after(cache / "shared_cpu_map", "").value_or(""));
    }
    found.last_cache_bytes = *kilobytes * 1024;  // they are listed by level
  }
#ifdef __x86_64__
  found.has_slow_last_cache = __builtin_cpu_is("intel");
#endif
  return found;
}

}  // namespace

const Processor& processor() {
  static const Processor kFound = inspect();
  return kFound;
}

std::vector<const InstructionSet*> supported_instruction_sets() {
  std::vector<const InstructionSet*> sets;
#ifdef __x86_64__
  // Every processor with AVX2 and FMA has F16C.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    sets.push_back(&kAvx512);
  }
  if (avx2) sets.push_back(&kAvx2);
#endif
  sets.push_back(&kBaseline);
  return sets;
}

const InstructionSet& instruction_set() {
  const char* const wanted = std::getenv("LBM_INSTRUCTION_SET");
  std::string names;
  for (const InstructionSet* set : supported_instruction_sets()) {
    if (wanted == nullptr || strcasecmp(wanted, set->name) == 0) return *set;
    names += (names.empty() ? "" : ", ") + std::string(set->name);
  }
  throw SystemError(fmt::format("LBM_INSTRUCTION_SET is '{}', but this processor has {}", wanted, names));
}

std::string device_name() { return processor().name + ", " + instruction_set().name; }

}  // namespace lbm::cpu
