#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

// The little of CUDA that lbm needs, without CUDA's headers. A failed call throws SystemError.
// In a build without the toolkit there are no GPUs, and everything else throws.
namespace lbm::cuda {

struct Gpu {
  int index = 0;
  std::string name;
  std::string driver;
  int architecture = 0;  ///< 90 for compute capability 9.0
  int multiprocessors = 0;
  int shared_per_block = 0;  ///< bytes; LBM_SHARED_MEMORY_KB lowers both
  int shared_per_multiprocessor = 0;
  std::size_t cache_bytes = 0;
  std::size_t total_bytes = 0;
  std::string uuid{};
};

struct GpuSearch {
  std::vector<Gpu> gpus;
  std::string why_none;
};

/// The GPUs that lbm can use.
const GpuSearch& find_gpus();

/// Work runs in order within a queue, and the two queues run beside each other, the urgent one first.
enum class Queue { main, urgent };

/// Directs the calling thread's work to this GPU.
void select(const Gpu& gpu);
std::size_t free_bytes();
void synchronize(Queue queue = Queue::main);

/// Device seconds taken by what `enqueue` launches.
double time_on_device(const std::function<void()>& enqueue);

/// Launches into the main queue, kept so that they can be queued again at the cost of one.
class Recording {
 public:
  /// `enqueue` may only launch kernels. They do not run until replay().
  explicit Recording(const std::function<void()>& enqueue);
  void replay() const;

 private:
  std::shared_ptr<void> graph_;
};

/// Zeroed memory on the selected GPU, or pinned on the host, where kernels can reach it too.
class Buffer {
 public:
  enum class Place { device, host };
  Buffer() = default;
  explicit Buffer(std::size_t bytes, Place place = Place::device);

  void* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// A GPU copies to and from this host memory several times as fast, until the result is destroyed.
std::shared_ptr<void> pin(std::span<std::byte> memory);

/// Copies between any two places, after the queue's earlier work, and waits.
void copy(void* target, const void* source, std::size_t bytes, Queue queue = Queue::main);
/// Queues a copy within the device.
void enqueue_copy(void* target, const void* source, std::size_t bytes);

struct Dim3 {
  unsigned x = 1, y = 1, z = 1;
};

struct LaunchShape {
  Dim3 blocks;
  Dim3 threads;
  int shared_bytes = 0;
  Queue queue = Queue::main;
  bool starts_early = false;  ///< before the kernel ahead has ended; it waits by itself. From Hopper on.
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(std::shared_ptr<void> library, const std::string& name);

  /// Queues the kernel. The arguments' types must match its parameters'.
  template <class... Arguments>
  void launch(const LaunchShape& shape, const Arguments&... arguments) const {
    const void* addresses[] = {&arguments...};
    launch_with(shape, addresses);
  }

  /// Needed before a launch with more than 48 KB of dynamic shared memory.
  void allow_shared_bytes(int bytes) const;
  int blocks_per_multiprocessor(int threads, int shared_bytes) const;

 private:
  void launch_with(const LaunchShape& shape, const void** arguments) const;

  std::shared_ptr<void> library_;
  void* handle_ = nullptr;
};

/// Machine code loaded on the GPU.
class Module {
 public:
  explicit Module(const std::string& cubin);
  /// An `extern "C" __global__` function.
  Kernel kernel(const std::string& name) const { return {library_, name}; }

 private:
  std::shared_ptr<void> library_;
};

}  // namespace lbm::cuda
