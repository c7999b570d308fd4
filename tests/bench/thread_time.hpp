#pragma once

#include <ctime>

namespace tickflock::bench {

/// The CPU time that this thread has used.
inline double thread_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (static_cast<double>(now.tv_sec) * 1e3) + (static_cast<double>(now.tv_nsec) / 1e6);
}

}  // namespace tickflock::bench
