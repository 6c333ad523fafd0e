#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/compiler.hpp"
#include "cuda/pass_queue.hpp"

namespace lbm::cuda {

struct Tuning {
  PassKernel single;
  PassKernel best;
};

/// What the tuner needs of an engine.
class TestTrack {
 public:
  virtual ~TestTrack() = default;
  virtual void enqueue(const PassKernel& kernel, const Pass& pass) = 0;
  virtual void scramble(const Planes& planes) = 0;
  virtual std::uint64_t checksum(const Planes& planes) = 0;
};

/// Finds the fastest launches by timing the most promising ones, and remembers them on disk.
class Tuner {
 public:
  /// The arguments are those of Engine::tune.
  Tuner(const EngineSetup& setup, const Gpu& gpu, const Pass& trial, bool or_fewer);

  /// What tune() will compile. It needs no GPU.
  std::vector<Program> programs() const;

  /// Loads or builds the kernels.
  std::vector<Binary> build() const { return compile_all(programs(), gpu_.architecture); }
  Tuning tune(const std::vector<Binary>& binaries, TestTrack& track) const;

 private:
  struct Timed {
    PassKernel pass;
    double seconds_per_step;
  };

  Kernel load(const Launch& launch, const Binary& binary) const;
  double seconds_per_step(const PassKernel& pass, TestTrack& track) const;
  Timed time(const PassKernel& pass, const Binary& binary, TestTrack& track) const;
  void rank(std::vector<Timed>& timed, TestTrack& track) const;
  Timed fastest_single(const Binary& binary, TestTrack& track) const;
  bool agrees(const PassKernel& fused, const PassKernel& single, TestTrack& track) const;

  const EngineSetup& setup_;
  const Gpu& gpu_;
  const Pass& trial_;
  int planes_;
  bool or_fewer_;
  std::string single_key_;
  std::string best_key_;
  std::optional<Launch> known_single_;
  std::optional<Launch> known_best_;
  std::vector<Launch> candidates_;  ///< fused
};

}  // namespace lbm::cuda
