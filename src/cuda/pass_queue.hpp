#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cuda/launches.hpp"

namespace lbm::cuda {

struct PassKernel {
  Launch launch;
  Kernel kernel;
};

/// Hands passes to the GPU's main queue.
///
/// A pass over a small grid is over sooner than the host can launch the next. Such passes are collected, and a series
/// that comes round again is recorded and then launched as one.
class PassQueue {
 public:
  PassQueue(const EngineSetup& setup, const Gpu& gpu, const Arrays& arrays);

  void launch(const PassKernel& kernel, const Pass& pass) const;

  /// It may wait for flush(). The kernel must stay as it is until forget().
  void add(const PassKernel& kernel, const Pass& pass);
  void flush();
  void forget() { recent_.clear(); }

 private:
  struct Entry {
    const PassKernel* kernel;
    Pass pass;

    bool operator==(const Entry& other) const;
  };
  struct Series {
    std::vector<Entry> entries;
    std::optional<Recording> recording;
  };

  template <class Real>
  void launch_as(const PassKernel& kernel, const Pass& pass) const;

  const EngineSetup& setup_;
  const Gpu& gpu_;
  const Arrays& arrays_;
  bool collects_;  ///< not with ghost planes: a pass must be under way while they are exchanged
  std::vector<Entry> collected_;
  std::deque<Series> recent_;
};

}  // namespace lbm::cuda
