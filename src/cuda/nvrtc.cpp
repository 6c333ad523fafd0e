#include "cuda/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

/// NVRTC is loaded on demand, so that lbm also starts where it is missing.
void* library() {
  static void* const kHandle = [] {
    const std::string name = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
    void* const on_path = dlopen(name.c_str(), RTLD_LAZY);
    return on_path != nullptr ? on_path : dlopen((LBM_CUDA_LIBRARY_FOLDER "/" + name).c_str(), RTLD_LAZY);
  }();
  return kHandle;
}

#define LBM_NVRTC(function) reinterpret_cast<decltype(&(function))>(dlsym(library(), #function))

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw SystemError(fmt::format("NVRTC: {}", LBM_NVRTC(nvrtcGetErrorString)(status)));
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

/// The largest number that stands just before `unit` in the assembler's report.
int most(const std::string& log, const std::string& unit) {
  int largest = 0;
  for (std::size_t at = log.find(unit); at != std::string::npos; at = log.find(unit, at + 1)) {
    largest = std::max(largest, std::atoi(&log[log.find_last_not_of("0123456789", at - 1) + 1]));
  }
  return largest;
}

}  // namespace

bool can_compile() { return library() != nullptr; }

int nvrtc_version() {
  int major = 0, minor = 0;
  if (can_compile()) check(LBM_NVRTC(nvrtcVersion)(&major, &minor));
  return 100 * major + minor;
}

int nvrtc_target(int architecture) {
  int count = 0, target = 0;
  check(LBM_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  check(LBM_NVRTC(nvrtcGetSupportedArchs)(known.data()));
  for (const int other : known) {
    if (other / 10 == architecture / 10 && other <= architecture) target = std::max(target, other);
  }
  return target;
}

Binary run_nvrtc(const std::string& text, const Sources& headers, int architecture) {
  if (!can_compile()) throw SystemError("NVRTC is not installed");
  std::vector<const char*> names, texts;
  for (const auto& [name, header] : headers) {
    names.push_back(name.c_str());
    texts.push_back(header.c_str());
  }
  nvrtcProgram program = nullptr;
  check(LBM_NVRTC(nvrtcCreateProgram)(&program, text.c_str(), "lbm.cu", static_cast<int>(names.size()), texts.data(),
                                      names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, LBM_NVRTC(nvrtcDestroyProgram));

  const std::string target = fmt::format("--gpu-architecture=sm_{}", nvrtc_target(architecture));
  std::vector<const char*> options = {target.c_str(), "-std=c++20", "-default-device", "-fmad=false",
                                      "--ptxas-options=-v"};
  if (nvrtc_version() >= 1209) options.push_back("--no-cache");  // a hit in its own cache has no report of spills
  const nvrtcResult status = LBM_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  const std::string log = fetch(program, LBM_NVRTC(nvrtcGetProgramLogSize), LBM_NVRTC(nvrtcGetProgramLog));
  if (status != NVRTC_SUCCESS) throw SystemError("NVRTC could not build a kernel:\n" + log);
  return {fetch(program, LBM_NVRTC(nvrtcGetCUBINSize), LBM_NVRTC(nvrtcGetCUBIN)), most(log, " registers"),
          most(log, " bytes stack frame")};
}

}  // namespace lbm::cuda
