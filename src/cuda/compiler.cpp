#include "cuda/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "cpu/processor.hpp"
#include "cuda/child_process.hpp"
#include "cuda/disk_cache.hpp"
#include "cuda/nvrtc.hpp"

namespace lbm::cuda {
namespace {

std::string text_of(const Program& program) {
  std::string text;
  for (std::string define : program.defines) {
    if (const std::size_t sign = define.find('='); sign != std::string::npos) define[sign] = ' ';
    text += "#define " + define + "\n";
  }
  for (const auto& header : program.extra_headers) text += fmt::format("#include \"{}\"\n", header.first);
  return text + fmt::format("#include \"{}\"\n", program.file);
}

}  // namespace

std::string source_fingerprint() {
  static const std::string kFingerprint = [] {
    std::string all;
    for (const auto& [name, text] : embedded_sources()) all.append(name).append(text);
    return fmt::format("lbm {}, sources {:016x}, NVRTC {}", LBM_VERSION, std::hash<std::string>{}(all),
                       nvrtc_version());
  }();
  return kFingerprint;
}

Binary compile(const Program& program, int architecture) {
  const std::string text = text_of(program);
  std::string key = fmt::format("kernel for sm_{}, {}\n{}", architecture, source_fingerprint(), text);
  for (const auto& header : program.extra_headers) key += header.second;
  std::optional<std::string> packed = find_cached(key);
  if (!packed) {
    Sources headers = program.extra_headers;
    headers.insert(embedded_sources().begin(), embedded_sources().end());
    // NVRTC takes a process-wide lock for each of its stages, so threads alone would mostly wait.
    packed = in_child_process([&] {
      const Binary binary = run_nvrtc(text, headers, architecture);
      return fmt::format("{} {}\n", binary.registers, binary.spilled_bytes) + binary.cubin;
    });
    put_in_cache(key, *packed);
  }
  return {packed->substr(packed->find('\n') + 1), std::atoi(packed->c_str()), std::atoi(&(*packed)[packed->find(' ')])};
}

std::vector<Binary> compile_all(const std::vector<Program>& programs, int architecture) {
  std::vector<Binary> binaries(programs.size());
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(cpu::processor().cores)
  for (std::size_t k = 0; k < programs.size(); ++k) {
    try {
      binaries[k] = compile(programs[k], architecture);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return binaries;
}

}  // namespace lbm::cuda
