#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/host/net/live_room.hpp"

namespace tickflock::host {

/// All of a server's rooms, and the threads that tick them. Whichever thread is free takes the room due next.
class Rooms {
 public:
  struct Options {
    unsigned tick_rate;
    std::size_t max_rooms, max_clients;
    unsigned threads;
    /// Makes a room's world. It may throw.
    std::function<std::unique_ptr<Room>(const std::string& name)> open;
    /// Those that are open from the start, besides `main`.
    std::vector<std::string> first_rooms;
  };

  /// Opens the first rooms on this thread, so that a failure stops the server from starting.
  Rooms(Options options, Counters& counters);
  ~Rooms();

  // All from any thread.

  /// Makes the room if there is none by that name.
  void admit(JoinRequest request, std::unique_ptr<Transport> transport);
  /// Runs the task between two ticks of a room; with null if it has too many waiting. False if there is no such room.
  [[nodiscard]] bool post(const std::string& name, const LiveRoom::Task& task);

  [[nodiscard]] std::vector<RoomStatus> statuses() const;
  /// Those of rooms that are gone too.
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] std::set<std::string> players() const;
  /// The name of a room whose ticks have stopped, or nothing. Of paused rooms only `main` counts.
  [[nodiscard]] std::string stuck_room(Time now) const;
  [[nodiscard]] bool draining() const;

  /// Takes no new players from now on. Those in a room play on, and can resume.
  void drain();
  /// Finishes the ticks under way, tells every client, and tears the rooms down.
  void stop(const Goodbye& goodbye);

 private:
  LiveRoom& add(const std::string& name, Time first_turn, std::optional<Time> last_tick = std::nullopt);
  void schedule(LiveRoom& room, Time deadline);
  void work();
  void take_turn(LiveRoom& room, std::unique_lock<std::mutex>& lock);
  void retire(LiveRoom& room, const Goodbye& goodbye, std::unique_lock<std::mutex>& lock);
  void close_idle(const Goodbye& goodbye);

  Options options_;
  Counters& counters_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::map<std::string, std::unique_ptr<LiveRoom>, std::less<>> rooms_;
  /// A heap, earliest first, of the rooms that no thread has.
  std::vector<std::pair<Time, LiveRoom*>> due_;
  Totals retired_;
  Time next_opening_;
  bool draining_ = false, stopping_ = false, timekeeper_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::host
