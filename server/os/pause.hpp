#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <tickflock/basics.hpp>

namespace tickflock::os {

/// For a thread that works now and then: sleeps this long, or returns false as soon as a stop is requested.
inline bool pause(const std::stop_token& stop, Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace tickflock::os
