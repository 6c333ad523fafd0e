#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <vector>

#include "lbm/grid.hpp"

namespace lbm::geometry {

/// Calls work(part) for consecutive parts of a range, on several threads. Rethrows the first part's failure.
template <class Work>
void for_parts(PlaneRange range, int threads, Work work) {
  const std::int64_t parts = std::min<std::int64_t>(range.size(), threads > 1 ? 4 * threads : 1);
  std::vector<std::exception_ptr> failures(parts);
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (parts > 1)
  for (std::int64_t k = 0; k < parts; ++k) {
    try {
      work(PlaneRange{range.begin + range.size() * k / parts, range.begin + range.size() * (k + 1) / parts});
    } catch (...) {
      failures[k] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace lbm::geometry
