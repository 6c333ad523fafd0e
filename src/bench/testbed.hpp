#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime.hpp"
#include "lbm/devices.hpp"

namespace lbm::bench {

/// One piece of work: done on the spot on the CPU, queued on a GPU.
using Work = std::function<void()>;

/// The memory and the clock of the CPU or of one GPU.
class Testbed {
 public:
  /// No index means the CPU. Throws SystemError if that GPU is missing.
  Testbed(std::optional<int> gpu_index, int threads);

  bool on_gpu() const { return gpu_ != nullptr; }
  int threads() const { return threads_; }  ///< on the host
  const DeviceInfo& info() const { return info_; }
  /// The GPU's driver, or the operating system's kernel.
  std::string driver() const;
  std::string compiler() const;

  /// Aligned to 256 bytes or more. On the CPU it has huge pages, and is placed by whichever thread first touches it.
  std::shared_ptr<void> allocate(std::size_t bytes) const;
  /// Builds device code for this GPU.
  cuda::Module load(const std::string& file, const std::vector<std::string>& defines = {}) const;

  /// The time that `work` takes to run `count` times in a row.
  double seconds(const Work& work, std::int64_t count = 1) const;
  /// The index of the fastest of several ways to do the same thing.
  std::size_t fastest(const std::vector<Work>& ways) const;

 private:
  void select() const;

  const cuda::Gpu* gpu_ = nullptr;
  int threads_;
  DeviceInfo info_;
};

/// Blocks of `threads` that cover `items`.
inline unsigned blocks_for(std::int64_t items, unsigned threads) {
  return static_cast<unsigned>((items + threads - 1) / threads);
}

}  // namespace lbm::bench
