#pragma once

#include <map>
#include <string>
#include <vector>

namespace lbm::cuda {

/// Device code to build with NVRTC. The binary embeds include/lbm/physics/*.hpp and src/*/device/*, which device code
/// includes by the names that host code would use: "lbm/physics/layout.hpp", "cuda/device/march.cu".
struct Program {
  std::string file;
  std::vector<std::string> defines;                  ///< "NAME=value"
  std::map<std::string, std::string> extra_headers;  ///< name and text; each is included ahead of `file`
};

struct Binary {
  std::string cubin;
  int registers = 0;  ///< the most of any kernel in it
  int spilled_bytes = 0;
};

/// Whether this build has CUDA and NVRTC is installed. Compiling needs no GPU.
bool can_compile();

/// Compiles for an architecture such as 90, or takes the result from the disk cache. Thread-safe.
Binary compile(const Program& program, int architecture);

/// Compiles on all cores.
std::vector<Binary> compile_all(const std::vector<Program>& programs, int architecture);

/// Changes whenever the embedded sources or the compiler do.
std::string source_fingerprint();

}  // namespace lbm::cuda
