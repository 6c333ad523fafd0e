#include "cpu/host_memory.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

#include "cpu/processor.hpp"
#include "cpu/system_files.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

/// What the limit in one control group leaves. Its file cache counts as free, since the kernel drops it on demand.
std::optional<std::int64_t> room_in(const std::filesystem::path& group, const char* limit_file, const char* usage_file,
                                    const char* cache_prefix) {
  const auto limit = number_in(group / limit_file);
  if (!limit) return std::nullopt;
  const auto cached = [&](const char* kind) {
    return number_after(group / "memory.stat", std::string(cache_prefix) + kind).value_or(0);
  };
  const std::int64_t used = number_in(group / usage_file).value_or(0) - cached("inactive_file") - cached("active_file");
  return *limit - std::clamp<std::int64_t>(used, 0, *limit);
}

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes) : size_(bytes) {
  // A small buffer is not worth clearing a whole huge page for.
  const bool is_large = bytes >= kHugePage / 8;
  const std::size_t mapped = bytes + (is_large ? 2 * kHugePage : 1);
  void* const start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the macro's cast
    throw SystemError(
        fmt::format("cannot allocate {} MB of memory: {}", (bytes + 999999) / 1000000, std::strerror(errno)));
  }
  mapping_.reset(start, [mapped](void* memory) { munmap(memory, mapped); });
  data_ = start;
  if (!is_large) return;
  std::size_t room = mapped;
  std::align(kHugePage, bytes, data_, room);
  madvise(data_, room, MADV_HUGEPAGE);  // only a hint
}

HostMemory host_memory(const std::filesystem::path& root) {
  HostMemory memory;
  memory.total_bytes = 1024 * number_after(root / "proc/meminfo", "MemTotal:").value_or(0);
  memory.free_bytes = 1024 * number_after(root / "proc/meminfo", "MemAvailable:").value_or(0);
  const auto cap = [&](std::optional<std::int64_t> room) {
    if (room) memory.free_bytes = std::min(memory.free_bytes, *room);
  };
  for (const auto& group : control_groups("", root)) cap(room_in(group, "memory.max", "memory.current", ""));
  for (const auto& group : control_groups("memory", root)) {
    cap(room_in(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"));
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    // Each thread will map a stack, and would map 64 MB for a heap of its own.
    mallopt(M_ARENA_MAX, 1);
    const std::int64_t stacks = std::int64_t{10 << 20} * (cpu::processor().cores + 1);
    const std::int64_t mapped = 1024 * number_after(root / "proc/self/status", "VmSize:").value_or(0) + stacks;
    cap(std::max<std::int64_t>(0, static_cast<std::int64_t>(limit.rlim_cur) - mapped));
  }
  return memory;
}

}  // namespace lbm
