#pragma once

#include <functional>
#include <vector>

#include "cuda/compiler.hpp"
#include "cuda/launches.hpp"

namespace lbm::cuda {

struct PassKernel {
  Launch launch;
  Kernel kernel;
};

struct Tuning {
  PassKernel single;
  PassKernel best;
};

/// Finds the fastest launches by timing the most promising ones, and remembers them on disk.
class Tuner {
 public:
  /// The arguments are those of Engine::tune.
  Tuner(const EngineSetup& setup, const Gpu& gpu, const Pass& trial, bool or_fewer);

  /// What tune() will compile. It needs no GPU.
  std::vector<Program> programs() const;

  /// `enqueue` queues the trial pass with a kernel.
  Tuning tune(const std::function<void(const PassKernel&)>& enqueue) const;

 private:
  struct Timed {
    PassKernel pass;
    double seconds_per_step;
  };

  Kernel load(const Launch& launch, const Binary& binary) const;
  void try_out(const PassKernel& pass, const Binary& binary, const std::function<void(const PassKernel&)>& enqueue,
               Timed& best) const;

  const EngineSetup& setup_;
  const Gpu& gpu_;
  int planes_;
  bool or_fewer_;
  std::string key_;
  std::vector<Launch> remembered_;  ///< the single and the best launch, if they are known
  std::vector<Launch> candidates_;  ///< fused
};

}  // namespace lbm::cuda
