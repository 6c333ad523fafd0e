#pragma once

#include <sched.h>

#include <atomic>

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

/// OpenMP's own barrier spins for milliseconds, even while the thread that it waits for needs the same core.
/// On a busy machine that makes a small grid a hundred times slower.
class YieldingBarrier {
 public:
  void wait(int threads) {
#ifdef __SSE__
    _mm_sfence();  // streaming stores are not ordered otherwise
#endif
    const unsigned round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == threads) {
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1, std::memory_order_release);
      return;
    }
    constexpr int kSpins = 2000;
    for (int spins = 0; round_.load(std::memory_order_acquire) == round;) {
      if (spins < kSpins) {
        ++spins;
      } else {
        sched_yield();
      }
    }
  }

 private:
  alignas(64) std::atomic<int> arrived_ = 0;
  alignas(64) std::atomic<unsigned> round_ = 0;
};

}  // namespace lbm::cpu
