#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "server/host/replay/deck.hpp"
#include "server/host/room/room.hpp"
#include "server/host/scheduler/overload_meter.hpp"
#include "server/host/scheduler/tick_schedule.hpp"
#include "server/host/scheduler/totals.hpp"

namespace tickflock::host {

struct RoomStatus {
  std::string name;
  Tick tick = 0;
  /// Those connected, and with them those waiting to resume.
  std::size_t clients = 0, sessions = 0;
  std::size_t entities = 0;
  bool paused = false, overloaded = false;
  /// Whether its world is built.
  bool open = false;
  /// Until it first ticks, this is when it opened, or when the room of its name that failed last ticked.
  std::optional<Time> last_tick;
  /// Since when a thread has been in its opening or in one of its ticks, if one is.
  std::optional<Time> busy_since;
  /// Room::running_match().
  std::uint64_t running_match = 0;
};

/// A room on the real clock, and the bounded queues through which other threads reach it.
class LiveRoom {
 public:
  /// Runs on the room's thread between ticks; with null if the room ended first.
  using Task = std::function<void(LiveRoom*)>;
  using Open = std::function<std::unique_ptr<Room>(const std::string& name, const RoomPlan& plan)>;
  /// For a server that plays a recording.
  using Play = std::function<std::unique_ptr<Deck>(const std::string& name, const RoomPlan& plan)>;

  static constexpr std::size_t remembered_ticks = 1024;

  /// `last_tick` is that of a failed room whose place it takes.
  LiveRoom(std::string name, unsigned tick_rate, RoomPlan plan, std::optional<Time> last_tick);

  // From any thread.
  [[nodiscard]] bool post(Arrival& arrival);
  [[nodiscard]] bool post(Task task);
  [[nodiscard]] RoomStatus status() const;
  void add_totals_to(Totals& sum) const;
  /// Each session's account, or "ROOM/PLAYER" if it has none.
  void add_players_to(std::set<std::string>& names) const;

  // From the one thread that has the room.
  /// By `play`, unless that is empty.
  void open(const Open& open, const Play& play);
  /// One tick, with the arrivals and tasks that were waiting. Passes on the game's exceptions.
  void turn();
  /// Nothing keeps it open, and nobody waits to enter.
  [[nodiscard]] bool deserted() const;
  void close(const Goodbye& goodbye);
  /// Once nobody can post to it any more: runs the waiting tasks with null, and hands over the waiting arrivals.
  [[nodiscard]] std::deque<Arrival> turn_away_waiting();
  /// Runs the game's teardown, unless the room failed or was only replayed, and frees the world.
  void tear_down();
  [[nodiscard]] Time deadline() const { return schedule_.deadline(); }
  [[nodiscard]] Duration last_cost() const { return last_cost_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Null until it is open.
  [[nodiscard]] Room* room() const { return room_.get(); }
  /// Null unless it plays a recording.
  [[nodiscard]] Deck* deck() const { return deck_.get(); }
  /// Tells it from every other room that has had its name. Unlike the epoch, this outlasts a seek.
  [[nodiscard]] std::uint64_t life() const { return life_; }
  /// A recording that is at its end resumes from its start.
  void set_paused(bool paused);
  /// While paused, lets one more tick run.
  void step() { ++steps_; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// Starts the room's, or keeps it for a while longer.
  Profiler& profile();
  /// The last ticks' durations, oldest first.
  [[nodiscard]] std::vector<float> tick_milliseconds() const;

 private:
  void set_busy(Time since);
  void take_inbox(Time now);
  /// Says whether the recording has a tick to play now.
  bool follow_deck();
  void time_systems();
  /// What the room holds, for other threads to read. The caller has locked the mutex.
  void publish_contents();
  void publish(Time start, bool ticked);
  void sample();
  void report_overload(Duration cost) const;

  const std::string name_;
  const RoomPlan plan_;
  const std::uint64_t life_;
  std::unique_ptr<Deck> deck_;
  std::unique_ptr<Room> room_;
  TickSchedule schedule_;
  OverloadMeter overload_;
  Duration last_cost_{};
  bool paused_ = false, failed_ = false;
  unsigned steps_ = 0;
  Time next_sample_, profiled_until_, last_watched_;
  /// A ring, and how many have been put in it.
  std::vector<float> tick_milliseconds_;
  std::size_t timed_ticks_ = 0;

  mutable std::mutex mutex_;
  std::deque<Arrival> arrivals_;
  std::deque<Task> tasks_;
  RoomStatus status_;
  Totals totals_;
  std::vector<std::pair<PlayerId, std::string>> players_;
};

}  // namespace tickflock::host
