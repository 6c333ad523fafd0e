#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lbm::probe {

struct Sizes {
  std::int64_t fields_size = 8192;
  std::int64_t fields_small = 64;
  std::int64_t abstraction_nx = 512;
  std::int64_t abstraction_ny = 512;
  std::int64_t abstraction_nz = 256;
  std::int64_t jacobi_size = 32;
  std::int64_t jacobi_sweeps = 520;
  std::int64_t transpose_size = 8192;
  std::int64_t transpose_small = 1024;
  std::int64_t threads = 0;  ///< 0: the cores allowed
};

/// The defaults, changed by each "KEY=VALUE". Throws InputError.
Sizes parse_sizes(const std::vector<std::string>& settings);

}  // namespace lbm::probe
