#pragma once

#include <sched.h>

#include <atomic>
#include <span>
#include <vector>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace lbm::cpu {

/// The front of a disturbance fades through the subnormal numbers, which are a hundred times slower than the others.
class SubnormalsFlushed {
#ifdef __SSE__
 public:
  SubnormalsFlushed() { _mm_setcsr(saved_ | kFlushResults | kFlushArguments); }
  ~SubnormalsFlushed() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000, kFlushArguments = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

/// OpenMP's own barrier spins for milliseconds, even while the thread that it waits for needs the same core: on a busy
/// machine a small grid is then 100 times slower.
template <class Condition>
void wait_until(const Condition& holds) {
  for (int spins_left = 200; !holds();) {
    if (spins_left == 0) {
      sched_yield();
      continue;
    }
    --spins_left;
#ifdef __SSE__
    _mm_pause();
#endif
  }
}

/// How many passes each thread has finished, so that it need not wait for all others.
class Progress {
 public:
  explicit Progress(int threads) : finished_(threads) {}

  /// Counts a pass of `thread`, and waits until the `others` have finished it too.
  void finish_pass(int thread, std::span<const int> others) {
#ifdef __SSE__
    _mm_sfence();  // streaming stores are not ordered otherwise
#endif
    const int passes = finished_[thread].passes.load(std::memory_order_relaxed) + 1;
    finished_[thread].passes.store(passes, std::memory_order_release);
    for (const int other : others) {
      wait_until([&] { return finished_[other].passes.load(std::memory_order_acquire) >= passes; });
    }
  }

 private:
  struct alignas(128) Count {
    std::atomic<int> passes = 0;
  };
  std::vector<Count> finished_;
};

}  // namespace lbm::cpu
