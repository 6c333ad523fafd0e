#include "cuda/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "cpu/processor.hpp"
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
    return fmt::format("lbm {}, sources {:016x}, NVRTC {}", LBM_VERSION, std::hash<std::string>{}(all), nvrtc_version());
  }();
  return kFingerprint;
}

Binary compile(const Program& program, int architecture) {
  const std::string text = text_of(program);
  std::string key = fmt::format("kernel for sm_{}, {}\n{}", architecture, source_fingerprint(), text);
  for (const auto& header : program.extra_headers) key += header.second;
  if (const auto cached = find_cached(key)) {
    return {cached->substr(cached->find('\n') + 1), std::atoi(cached->c_str()),
            std::atoi(cached->c_str() + cached->find(' '))};
  }
  Sources headers = program.extra_headers;
  headers.insert(embedded_sources().begin(), embedded_sources().end());
  Binary binary = run_nvrtc(text, headers, architecture);
  put_in_cache(key, fmt::format("{} {}\n", binary.registers, binary.spilled_bytes) + binary.cubin);
  return binary;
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
