#include "lbm/devices.hpp"

#include <fmt/core.h>

#include "cpu/host_memory.hpp"
#include "cpu/processor.hpp"
#include "cuda/runtime.hpp"
#include "lbm/errors.hpp"

namespace lbm {

namespace {

std::int64_t free_bytes_of(const cuda::Gpu& gpu) {
  try {
    cuda::select(gpu);
    return static_cast<std::int64_t>(cuda::free_bytes());
  } catch (const SystemError&) {
    return 0;  // it is full, or another process has it to itself
  }
}

}  // namespace

Devices list_devices() {
  const cpu::Processor& processor = cpu::processor();
  const HostMemory memory = host_memory();
  Devices devices{{"cpu", processor.name, cpu::instruction_set().name, processor.cores, memory.free_bytes,
                   memory.total_bytes, processor.last_cache_bytes},
                  {},
                  cuda::find_gpus().why_none};
  for (const cuda::Gpu& gpu : cuda::find_gpus().gpus) {
    devices.gpus.push_back({fmt::format("gpu:{}", gpu.index), gpu.name,
                            fmt::format("compute capability {}.{}, driver for {}", gpu.architecture / 10,
                                        gpu.architecture % 10, gpu.driver),
                            gpu.multiprocessors, free_bytes_of(gpu), static_cast<std::int64_t>(gpu.total_bytes),
                            static_cast<std::int64_t>(gpu.cache_bytes)});
  }
  return devices;
}

}  // namespace lbm
