#pragma once

#include <cstdint>
#include <string>

#include "backend/storage_plan.hpp"
#include "lbm/case.hpp"

namespace lbm {

/// Where a case will run, and what it will take there.
struct Placement {
  bool on_gpu = false;
  int gpu_index = 0;
  int threads = 1;  ///< host threads of this process; set-up and output may use them too
  int ranks = 1;
  std::string device;
  std::string reason;     ///< why `auto` chose this device; empty if the case named it
  std::string shortfall;  ///< why the grid does not fit, which only --check lets pass
  std::int64_t bytes = 0;
  std::int64_t free_bytes = 0;
  StoragePlan storage;  ///< of this process
};

/// This process among those that share a run.
struct Share {
  int rank = 0;
  int ranks = 1;
  int rank_on_node = 0;
  int ranks_on_node = 1;
  int ranks_on_cores = 1;  ///< those that may run on this one's cores, itself included
  int ranks_on_gpu = 1;
};

/// Tells apart the GPUs that ranks would use, whatever their numbers; empty for none.
std::string gpu_identity(const Case& setup, const Share& share);

/// As place(), for one process's share of the planes.
Placement place_share(const Case& setup, const Share& share, bool may_use_gpu);

}  // namespace lbm
