#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lbm {

struct DeviceInfo {
  std::string id;  ///< as for compute.device: "cpu", "gpu:0"
  std::string name;
  std::string details;  ///< instruction set, or compute capability and driver
  int cores = 0;        ///< allowed cores, or multiprocessors
  std::int64_t free_bytes = 0;
  std::int64_t total_bytes = 0;
  std::int64_t cache_bytes = 0;  ///< last level
};

struct Devices {
  DeviceInfo cpu;
  std::vector<DeviceInfo> gpus;
  std::string why_no_gpu;  ///< set when `gpus` is empty
};

Devices list_devices();

}  // namespace lbm
