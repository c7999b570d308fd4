#pragma once

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// Takes the process' signals, and sees that it ends in time once it has been asked to stop.
///
/// Any other thread can hang for good: in a system, on the disk, or writing to a log that nobody reads. This one's
/// thread waits only for signals and the clock, so it can end the process whatever they do. Waiting for signals, and
/// not handling them, also works as PID 1.
class Signals {
 public:
  /// Make it before any other thread. After a first request to stop, the process has `grace` more than after a second.
  explicit Signals(Duration grace);

  /// As SIGTERM does.
  void request_stop();
  /// Whether there have been that many requests to stop, waiting up to `timeout` for them.
  [[nodiscard]] bool wait_for_stop(unsigned requests, Duration timeout);
  /// Whether there was a SIGHUP since the last call.
  [[nodiscard]] bool take_hangup() { return hangup_.exchange(false); }
  /// All that is left is to write the log. If that takes too long, the process ends with this status.
  void finishing(int status);

 private:
  void run(const std::stop_token& stop);
  void end_if_overdue();

  const Duration grace_;
  sigset_t signals_{};
  std::atomic<bool> hangup_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned stop_requests_ = 0;
  Time deadline_ = Time::max();
  std::optional<int> status_;
  std::jthread thread_;
};

}  // namespace tickflock::host
