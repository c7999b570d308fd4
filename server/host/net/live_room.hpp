#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "server/host/net/tick_schedule.hpp"
#include "server/host/net/totals.hpp"
#include "server/host/room/room.hpp"

namespace tickflock::host {

struct RoomStatus {
  std::string name;
  Tick tick = 0;
  /// Those connected, and with them those waiting to resume.
  std::size_t clients = 0, sessions = 0;
  std::size_t entities = 0;
  bool paused = false;
  Time last_tick;
};

/// A room on the real clock, and the bounded queues through which other threads reach it.
class LiveRoom {
 public:
  /// Runs on the room's thread between ticks; with null if the room ended first.
  using Task = std::function<void(LiveRoom*)>;
  using Open = std::function<std::unique_ptr<Room>()>;

  static constexpr std::size_t remembered_ticks = 1024;

  /// `last_tick` is what its health is judged by until it ticks.
  LiveRoom(std::string name, unsigned tick_rate, Open open, Time last_tick);
  ~LiveRoom();

  // From any thread.
  [[nodiscard]] bool post(JoinRequest request, std::unique_ptr<Transport>& transport);
  [[nodiscard]] bool post(Task task);
  [[nodiscard]] RoomStatus status() const;
  void add_totals_to(Totals& sum) const;
  /// Each session's account, or "ROOM/PLAYER" if it has none.
  void add_players_to(std::set<std::string>& names) const;
  [[nodiscard]] bool deserted() const;

  // From the one thread that has the room.
  void open();
  /// One tick, with the arrivals and tasks that were waiting. Passes on the game's exceptions.
  void turn();
  /// Also turns away those who were waiting.
  void close(const Goodbye& goodbye);
  [[nodiscard]] Time deadline() const { return schedule_.deadline(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Null until it is open.
  [[nodiscard]] Room* room() const { return room_.get(); }
  void set_paused(bool paused);
  /// While paused, lets one more tick run.
  void step() { ++steps_; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// The last ticks' durations, oldest first.
  [[nodiscard]] std::vector<float> tick_milliseconds() const;

 private:
  struct Arrival {
    JoinRequest request;
    std::unique_ptr<Transport> transport;
  };

  void take_inbox(Time now);
  void publish(Time start, bool ticked);
  void sample();

  const std::string name_;
  Open open_;
  std::unique_ptr<Room> room_;
  TickSchedule schedule_;
  bool paused_ = false;
  unsigned steps_ = 0;
  Time next_sample_;
  std::vector<float> tick_milliseconds_;

  mutable std::mutex mutex_;
  std::deque<Arrival> arrivals_;
  std::deque<Task> tasks_;
  RoomStatus status_;
  Totals totals_;
  std::vector<std::pair<PlayerId, std::string>> players_;
};

}  // namespace tickflock::host
