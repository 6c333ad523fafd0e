// Stands in for runtime.cpp and nvrtc.cpp in a build without the CUDA toolkit.
#include "cuda/compiler.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/runtime.hpp"
#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

constexpr const char* kReason = "this build of lbm has no CUDA";
[[noreturn]] void refuse() { throw SystemError(kReason); }

}  // namespace

const GpuSearch& find_gpus() {
  static const GpuSearch kNone{{}, kReason};
  return kNone;
}

bool can_compile() { return false; }
int nvrtc_version() { return 0; }
Binary run_nvrtc(const std::string&, const Sources&, int) { refuse(); }

void select(const Gpu&) { refuse(); }
std::size_t free_bytes() { refuse(); }
void synchronize(Queue) { refuse(); }
double time_on_device(const std::function<void()>&) { refuse(); }
Recording::Recording(const std::function<void()>&) { refuse(); }
void Recording::replay() const { refuse(); }
std::shared_ptr<void> pin(std::span<std::byte>) { refuse(); }
void copy(void*, const void*, std::size_t, Queue) { refuse(); }
void enqueue_copy(void*, const void*, std::size_t) { refuse(); }
Buffer::Buffer(std::size_t, Place) { refuse(); }
Kernel::Kernel(std::shared_ptr<void> library, const std::string&) : library_(std::move(library)) { refuse(); }
void Kernel::allow_shared_bytes(int) const { refuse(); }
int Kernel::blocks_per_multiprocessor(int, int) const { refuse(); }
void Kernel::launch_with(const LaunchShape&, const void**) const { refuse(); }
Module::Module(const std::string&) { refuse(); }

}  // namespace lbm::cuda
