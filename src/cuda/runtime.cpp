#include "cuda/runtime.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>
#include <mutex>

#include "cuda/nvrtc.hpp"
#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

constexpr int kOldestArchitecture = 75;  // Turing

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that an error which is not fatal does not haunt the next call
  throw SystemError(fmt::format("the GPU failed to {}: {}", action, cudaGetErrorString(status)));
}

Gpu describe(int index) {
  cudaDeviceProp properties{};
  int driver = 0;
  check(cudaGetDeviceProperties(&properties, index), "describe itself");
  check(cudaDriverGetVersion(&driver), "name its driver");
  Gpu gpu{index,
          properties.name,
          fmt::format("CUDA {}.{}", driver / 1000, driver % 1000 / 10),
          10 * properties.major + properties.minor,
          properties.multiProcessorCount,
          static_cast<int>(properties.sharedMemPerBlockOptin),
          static_cast<int>(properties.sharedMemPerMultiprocessor),
          static_cast<std::size_t>(properties.l2CacheSize),
          properties.totalGlobalMem,
          std::string(properties.uuid.bytes, sizeof properties.uuid.bytes)};
  if (const char* const kilobytes = std::getenv("LBM_SHARED_MEMORY_KB")) {
    const int cap = 1024 * std::clamp(std::atoi(kilobytes), 0, 1024);
    gpu.shared_per_block = std::min(gpu.shared_per_block, cap);
    gpu.shared_per_multiprocessor = std::min(gpu.shared_per_multiprocessor, cap + 1024);
  }
  return gpu;
}

GpuSearch search() {
  int driver = 0, count = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return {{}, "no NVIDIA driver is installed"};
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, cudaGetErrorString(status)};
  }
  if (!can_compile()) return {{}, fmt::format("NVRTC of CUDA {} is not installed", CUDART_VERSION / 1000)};
  GpuSearch found;
  for (int index = 0; index < count; ++index) {
    const Gpu gpu = describe(index);
    if (gpu.architecture >= kOldestArchitecture && nvrtc_target(gpu.architecture) != 0) {
      found.gpus.push_back(gpu);
    } else {
      found.why_none =
          gpu.name + (gpu.architecture < kOldestArchitecture ? " is older than Turing" : " needs a newer CUDA toolkit");
    }
  }
  if (!found.gpus.empty()) found.why_none.clear();
  return found;
}

/// The default stream, except during a recording, which that one does not allow.
thread_local cudaStream_t main_stream = nullptr;

cudaStream_t stream_of(Queue queue) {
  if (queue == Queue::main) return main_stream;
  static std::mutex mutex;
  static std::map<int, cudaStream_t> streams;
  int device = 0;
  check(cudaGetDevice(&device), "identify itself");
  const std::lock_guard lock(mutex);
  cudaStream_t& stream = streams[device];
  // A priority beyond the range is clamped to the highest.
  if (stream == nullptr) check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100), "open a queue");
  return stream;
}

std::shared_ptr<CUevent_st> record_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "create a timer");
  std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event), "start a timer");
  return owner;
}

}  // namespace

const GpuSearch& find_gpus() {
  static const GpuSearch kFound = search();
  return kFound;
}

void select(const Gpu& gpu) { check(cudaSetDevice(gpu.index), "start"); }

std::size_t free_bytes() {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "report its memory");
  return free;
}

void synchronize(Queue queue) { check(cudaStreamSynchronize(stream_of(queue)), "run a kernel"); }

double time_on_device(const std::function<void()>& enqueue) {
  const auto start = record_event();
  enqueue();
  const auto stop = record_event();
  check(cudaEventSynchronize(stop.get()), "run a kernel");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "read a timer");
  return milliseconds / 1e3;
}

Recording::Recording(const std::function<void()>& enqueue) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "open a queue");
  const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "record launches");
  std::exception_ptr failure;
  main_stream = stream;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();  // the capture must end in any case
  }
  main_stream = nullptr;
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph_owner(graph, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  check(status, "record launches");
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0), "record launches");
  graph_.reset(ready, cudaGraphExecDestroy);
}

void Recording::replay() const {
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_.get()), main_stream), "launch recorded kernels");
}

Buffer::Buffer(std::size_t bytes, Place place) : size_(bytes) {
  if (bytes == 0) return;
  const std::string action = fmt::format("allocate {} MB", (bytes + 999999) / 1000000);
  void* memory = nullptr;
  if (place == Place::host) {
    check(cudaMallocHost(&memory, bytes), action.c_str());
    memory_.reset(memory, cudaFreeHost);
    std::memset(memory, 0, bytes);
  } else {
    check(cudaMalloc(&memory, bytes), action.c_str());
    memory_.reset(memory, cudaFree);
    check(cudaMemset(memory, 0, bytes), "clear memory");
    synchronize();
  }
}

std::shared_ptr<void> pin(std::span<std::byte> memory) {
  if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault) == cudaSuccess)
    return {memory.data(), cudaHostUnregister};
  cudaGetLastError();  // clears it: copies are only slower
  return nullptr;
}

void copy(void* target, const void* source, std::size_t bytes, Queue queue) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_of(queue)), "copy");
  synchronize(queue);
}

void enqueue_copy(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice), "copy");
}

Kernel::Kernel(std::shared_ptr<void> library, const std::string& name) : library_(std::move(library)) {
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, static_cast<cudaLibrary_t>(library_.get()), name.c_str()), "find a kernel");
  handle_ = kernel;
  // Asking for its attributes loads it now, and not in the middle of a timing.
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, handle_), "load a kernel");
}

void Kernel::allow_shared_bytes(int bytes) const {
  check(cudaFuncSetAttribute(handle_, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), "reserve shared memory");
}

int Kernel::blocks_per_multiprocessor(int threads, int shared_bytes) const {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle_, threads, shared_bytes), "place a kernel");
  return blocks;
}

void Kernel::launch_with(const LaunchShape& shape, const void** arguments) const {
  const auto convert = [](const Dim3& size) { return dim3(size.x, size.y, size.z); };
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{convert(shape.blocks),
                                         convert(shape.threads),
                                         static_cast<std::size_t>(shape.shared_bytes),
                                         stream_of(shape.queue),
                                         &early,
                                         shape.starts_early ? 1U : 0U};
  check(cudaLaunchKernelExC(&configuration, handle_, const_cast<void**>(arguments)), "launch a kernel");
}

Module::Module(const std::string& cubin) {
  // The driver may read the code again when it loads a kernel lazily.
  const auto code = std::make_shared<std::string>(cubin);
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, code->data(), nullptr, nullptr, 0, nullptr, nullptr, 0), "load its code");
  library_.reset(library, [code](cudaLibrary_t loaded) { cudaLibraryUnload(loaded); });
}

}  // namespace lbm::cuda
