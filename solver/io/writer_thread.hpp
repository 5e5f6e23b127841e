// The one thread that writes a run's files while the steps go on.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace millrace {

/// Jobs run in order. After one has thrown, the rest are dropped and every wait rethrows its error.
class WriterThread {
 public:
  WriterThread() : thread_([this] { work(); }) {}
  /// Finishes the jobs that are queued.
  ~WriterThread();
  WriterThread(const WriterThread&) = delete;
  WriterThread& operator=(const WriterThread&) = delete;

  /// Returns the job's ticket. Waits while the queue is full, so a slow disk slows the run and memory stays bounded.
  std::size_t submit(std::function<void()> job);

  bool is_done(std::size_t ticket);
  void wait_for(std::size_t ticket);
  void wait_for_all() { wait_for(submitted_); }

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::size_t submitted_ = 0;
  std::size_t done_ = 0;
  bool closing_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace millrace
