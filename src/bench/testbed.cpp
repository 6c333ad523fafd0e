#include "bench/testbed.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>

#include "bench/timing.hpp"
#include "cpu/host_memory.hpp"
#include "cuda/compiler.hpp"
#include "lbm/errors.hpp"

namespace lbm::bench {

Testbed::Testbed(std::optional<int> gpu_index, int threads) : threads_(threads) {
  const Devices devices = list_devices();
  info_ = devices.cpu;
  if (!gpu_index) return;
  const std::vector<cuda::Gpu>& gpus = cuda::find_gpus().gpus;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (gpus[i].index != *gpu_index) continue;
    gpu_ = &gpus[i];
    info_ = devices.gpus[i];
    return;
  }
  throw SystemError(fmt::format("there is no gpu:{}: {}", *gpu_index,
                                gpus.empty() ? devices.why_no_gpu : "`lbm devices` lists those there are"));
}

std::string Testbed::driver() const {
  if (on_gpu()) return gpu_->driver;
  utsname system{};
  uname(&system);
  return fmt::format("{} {}", system.sysname, system.release);
}

std::string Testbed::compiler() const { return on_gpu() ? LBM_DEVICE_COMPILER : LBM_HOST_COMPILER; }

void Testbed::select() const {
  if (on_gpu()) cuda::select(*gpu_);
}

std::shared_ptr<void> Testbed::allocate(std::size_t bytes) const {
  select();
  const auto share = [](const auto& owner) { return std::shared_ptr<void>(owner, owner->data()); };
  return on_gpu() ? share(std::make_shared<cuda::Buffer>(bytes)) : share(std::make_shared<HostBuffer>(bytes));
}

cuda::Module Testbed::load(const std::string& file, const std::vector<std::string>& defines) const {
  select();
  return cuda::Module(cuda::compile({file, defines, {}}, gpu_->architecture).cubin);
}

double Testbed::seconds(const Work& work, std::int64_t count) const {
  select();
  const auto all = [&] {
    for (std::int64_t i = 0; i < count; ++i) work();
  };
  return on_gpu() ? cuda::time_on_device(all) : wall_seconds(all);
}

std::size_t Testbed::fastest(const std::vector<Work>& ways) const {
  if (ways.size() == 1) return 0;
  // The best of each: a first run also pays for loading its kernel or touching its pages.
  std::vector<double> best(ways.size(), INFINITY);
  interleave(ways.size(), 3, [&](std::size_t i) { best[i] = std::min(best[i], seconds(ways[i], on_gpu() ? 8 : 1)); });
  return std::min_element(best.begin(), best.end()) - best.begin();
}

}  // namespace lbm::bench
