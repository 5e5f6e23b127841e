#include "solver/io/writer_thread.hpp"

namespace millrace {

WriterThread::~WriterThread() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::size_t WriterThread::submit(std::function<void()> job) {
  constexpr std::size_t longest_queue = 32;
  wait_for(submitted_ > longest_queue ? submitted_ - longest_queue : 0);
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
  return ++submitted_;
}

bool WriterThread::is_done(std::size_t ticket) {
  const std::scoped_lock lock(mutex_);
  return done_ >= ticket;
}

void WriterThread::wait_for(std::size_t ticket) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return done_ >= ticket || error_; });
  if (error_) std::rethrow_exception(error_);
}

void WriterThread::work() {
  std::unique_lock lock(mutex_);
  while (!error_) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exception_ptr error;
    try {
      job();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    error_ = error;
    ++done_;
    changed_.notify_all();
  }
}

}  // namespace millrace
