#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cpu/row_kernels.hpp"

namespace lbm::cpu {

struct Processor {
  std::string name;
  int cores = 1;                         ///< that this process may use: by its affinity and its control group's quota
  std::int64_t private_cache_bytes = 0;  ///< one thread's share of the second level
  std::int64_t last_cache_bytes = 0;
  bool has_slow_last_cache = false;  ///< one that spans the chip; AMD gives every few cores their own
};

const Processor& processor();

/// Those that this processor runs, the widest first.
std::vector<const InstructionSet*> supported_instruction_sets();

/// The widest, or the one that LBM_INSTRUCTION_SET names. Throws SystemError if this processor lacks that one.
const InstructionSet& instruction_set();

/// "AMD EPYC 9654, AVX-512"
std::string device_name();

}  // namespace lbm::cpu
