#pragma once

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
  /// Make it before any other thread. Once asked to stop, the process has `grace` to let players finish, unless a
  /// second signal cuts that short, and then a fixed time to end.
  explicit Signals(Duration grace);

  /// As SIGTERM does, but it is no first signal.
  void request_stop();
  void wait_for_stop();
  /// No more than this is needed of what is left of the grace.
  void shorten_grace(Duration left);
  /// Whether a second SIGINT or SIGTERM has come, waiting up to `timeout` for it.
  [[nodiscard]] bool wait_for_second_signal(Duration timeout);
  /// Whether there was a SIGHUP since the last call.
  [[nodiscard]] static bool take_hangup();
  /// All that is left is to write the log. If that takes too long, the process ends with this status.
  void finishing(int status);

 private:
  void run(const std::stop_token& stop);
  // With the lock held.
  void end_within(Duration time);
  void end_if_overdue() const;

  const Duration grace_;
  sigset_t signals_{};

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned stop_signals_ = 0;
  Time deadline_ = Time::max();
  std::optional<int> status_;
  std::jthread thread_;
};

}  // namespace tickflock::host
