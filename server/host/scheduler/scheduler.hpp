#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/host/scheduler/turn_queue.hpp"

namespace tickflock::host {

class LiveRoom;

/// The threads that tick rooms. Whichever is free takes the room whose turn it is.
class Scheduler {
 public:
  struct Handlers {
    /// Runs on one of the threads, and returns whether the room wants another turn.
    std::function<bool(LiveRoom&)> take_turn;
    /// Is handed each room that will get no more turns, as soon as no thread has it.
    std::function<void(LiveRoom&)> stopped;
  };

  Scheduler(unsigned threads, Handlers handlers);
  ~Scheduler();

  /// From any thread.
  void add(LiveRoom& room);
  /// Begins no more turns.
  void stop();
  /// After stop(), waits for the turns under way.
  void join() { threads_.clear(); }

 private:
  using Turns = TurnQueue<LiveRoom*>;

  void queue(const Turns::Account& account, std::unique_lock<std::mutex>& lock);
  void work();

  Handlers handlers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  Turns turns_;
  bool stopped_ = false;
  /// What one idle thread is waiting for, if any is. The others sleep, so that a tick wakes only one.
  std::optional<Time> awaited_;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::host
