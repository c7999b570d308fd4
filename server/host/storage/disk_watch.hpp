#pragma once

#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <tickflock/basics.hpp>

#include "server/host/room/counters.hpp"

namespace tickflock::storage {

/// Raises the alarm while the disk hangs. A thread that is stuck in a system call can say nothing, so each notes here
/// what it is about to wait for, and a thread that never touches the disk keeps an eye on the oldest.
class DiskWatch {
  struct Entry {
    std::string path;
    Time since;
  };

 public:
  /// Keep one for as long as a thread uses the disk.
  class Wait {
   public:
    Wait(DiskWatch& watch, std::string path);
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

   private:
    DiskWatch& watch_;
    std::list<Entry>::iterator entry_;
  };

  explicit DiskWatch(host::Counters& counters);

 private:
  void run(const std::stop_token& stop);

  host::Counters& counters_;
  std::mutex mutex_;
  std::list<Entry> oldest_first_;
  std::jthread thread_;
};

}  // namespace tickflock::storage
