#include "run/background_worker.hpp"

namespace lbm {

BackgroundWorker::BackgroundWorker() : thread_([this] { work(); }) {}

BackgroundWorker::~BackgroundWorker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundWorker::submit(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

std::size_t BackgroundWorker::wait(std::size_t unfinished) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.size() <= unfinished; });
  if (failure_) std::rethrow_exception(failure_);
  return jobs_.size();
}

void BackgroundWorker::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    try {
      const std::function<void()> job = std::move(jobs_.front());
      lock.unlock();
      job();
      lock.lock();
      jobs_.pop_front();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      jobs_.clear();
    }
    changed_.notify_all();
  }
}

}  // namespace lbm
