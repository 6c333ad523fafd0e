#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "bench/testbed.hpp"

namespace lbm::bench {

/// Values in a testbed's memory, which the host sets and checks. Copies share the memory.
template <class T>
class Array {
 public:
  Array(const Testbed& bed, std::int64_t size)
      : memory_(bed.allocate(size * sizeof(T))), size_(size), threads_(bed.threads()), on_gpu_(bed.on_gpu()) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::int64_t size() const { return size_; }

  /// Sets element i to value_at(i).
  template <class ValueAt>
  void fill(ValueAt value_at) const {
    in_pieces([&](T* values, std::int64_t first, std::int64_t count) {
#pragma omp parallel for num_threads(threads_) schedule(static)
      for (std::int64_t i = 0; i < count; ++i) values[i] = value_at(first + i);
      if (on_gpu_) cuda::copy(data() + first, values, count * sizeof(T));
    });
  }

  /// Whether every element i equals value_at(i).
  template <class ValueAt>
  bool holds(ValueAt value_at) const {
    std::int64_t wrong = 0;
    in_pieces([&](T* values, std::int64_t first, std::int64_t count) {
      if (on_gpu_) cuda::copy(values, data() + first, count * sizeof(T));
      std::int64_t wrong_here = 0;
#pragma omp parallel for num_threads(threads_) schedule(static) reduction(+ : wrong_here)
      for (std::int64_t i = 0; i < count; ++i) wrong_here += values[i] != value_at(first + i);
      wrong += wrong_here;
    });
    return wrong == 0;
  }

 private:
  /// Calls visit(host memory, first, count), on a GPU for one piece after another.
  template <class Visit>
  void in_pieces(Visit visit) const {
    if (!on_gpu_) return visit(data(), 0, size_);
    const std::int64_t piece = std::min<std::int64_t>(size_, (std::int64_t{32} << 20) / sizeof(T));
    const cuda::Buffer staging(piece * sizeof(T), cuda::Buffer::Place::host);
    for (std::int64_t first = 0; first < size_; first += piece) {
      visit(static_cast<T*>(staging.data()), first, std::min(piece, size_ - first));
    }
  }

  std::shared_ptr<void> memory_;
  std::int64_t size_;
  int threads_;
  bool on_gpu_;
};

/// A value to fill with that tells any two of 2^32 places apart.
inline unsigned own_index(std::int64_t i) { return static_cast<unsigned>(i); }

}  // namespace lbm::bench
