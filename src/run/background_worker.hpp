#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace lbm {

/// Does jobs in order on a thread of its own. Once one has thrown, the rest are dropped and every call rethrows.
class BackgroundWorker {
 public:
  BackgroundWorker();
  BackgroundWorker(const BackgroundWorker&) = delete;
  BackgroundWorker& operator=(const BackgroundWorker&) = delete;
  /// Finishes the jobs first.
  ~BackgroundWorker();

  void submit(std::function<void()> job);
  /// Until at most `unfinished` jobs are left. Returns how many are.
  std::size_t wait(std::size_t unfinished = 0);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  ///< the first is being done
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace lbm
