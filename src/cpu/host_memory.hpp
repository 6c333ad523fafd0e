#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace lbm {

/// Zeroed, page-aligned memory on huge pages where the system gives them. A page is placed when it is first touched.
class HostBuffer {
 public:
  HostBuffer() = default;
  /// Throws SystemError.
  explicit HostBuffer(std::size_t bytes);

  void* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::shared_ptr<void> mapping_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

struct HostMemory {
  std::int64_t free_bytes = 0;  ///< within the limits of the process and its control group
  std::int64_t total_bytes = 0;
};

/// As proc/ and sys/ below `root` tell it.
HostMemory host_memory(const std::filesystem::path& root = "/");

}  // namespace lbm
