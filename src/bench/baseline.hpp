#pragma once

#include <cstdint>
#include <string>

#include "bench/array.hpp"
#include "bench/testbed.hpp"

namespace lbm::bench {

/// The fastest copy that we know on a testbed, chosen by trial.
class PlainCopy {
 public:
  /// Copies about `bytes`, and so moves twice as many.
  PlainCopy(const Testbed& bed, std::int64_t bytes);

  const Work& work() const { return work_; }
  const std::string& method() const { return method_; }
  std::int64_t bytes_moved() const { return 2 * source_.size() * std::int64_t{sizeof(unsigned)}; }
  /// Copies once into a cleared target, and checks every word.
  bool verify() const;

 private:
  Array<unsigned> source_;
  Array<unsigned> target_;
  Work work_;
  std::string method_;
};

/// A size for PlainCopy that measures main memory, and leaves most of it free.
std::int64_t bytes_beyond_cache(const Testbed& bed);

/// What a device allows any kernel.
struct Limits {
  double copy_gb_per_s = 0;  ///< read plus written
  std::string copy_method;
  double launch_seconds = 0;  ///< of an empty kernel, or an empty parallel region, when they follow each other
};

/// Throws SystemError if the copy comes out wrong.
Limits measure_limits(const Testbed& bed);

}  // namespace lbm::bench
