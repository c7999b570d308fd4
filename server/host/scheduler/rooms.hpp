#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/host/lobby/lobby.hpp"
#include "server/host/scheduler/live_room.hpp"
#include "server/host/scheduler/scheduler.hpp"
#include "server/host/scheduler/workers.hpp"

namespace tickflock::host {

/// Runs the rooms that the lobby asks for, from their opening to their teardown.
///
/// One thread at a time has a room: first an opener, which builds its world, then the scheduler's, and last a closer,
/// which tears it down. Building and tearing down take as long as the game likes, so they are kept from the ticks.
class Rooms {
 public:
  struct Options {
    const Schema& schema;
    RoomSettings settings;
    Lobby::Limits limits;
    unsigned threads;
    /// Makes a room's world. It may throw.
    LiveRoom::Open open;
    /// As Lobby::Host has them.
    std::function<bool(const JoinRequest&)> has_saved_session = [](const JoinRequest&) { return false; };
    std::function<bool(const std::string&)> has_save = [](const std::string&) { return false; };
    /// Unless it is empty, this is called in place of `open`.
    LiveRoom::Play play = nullptr;
  };

  /// Opens `main` on this thread, so that a failure stops the server from starting.
  Rooms(Options options, Counters& counters);
  ~Rooms();

  // From any thread.

  /// Hands it to the lobby.
  void admit(JoinRequest request, std::unique_ptr<Transport> transport);
  /// For the operator. Throws BadValue for the options.
  [[nodiscard]] std::optional<Refused> open(const std::string& name, const TextMap& options, Access access);
  /// A saved room that is not open, whatever the limits are.
  void reopen(const std::string& name);
  /// Runs the task between two ticks of a room; with null if it has too many waiting. False if there is no such room.
  [[nodiscard]] bool post(const std::string& name, const LiveRoom::Task& task);

  [[nodiscard]] std::vector<RoomStatus> statuses() const;
  /// Nothing unless that room is open.
  [[nodiscard]] std::optional<RoomSummary> summary(const std::string& name) const;
  /// Those of rooms that are gone too.
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] std::set<std::string> players() const;
  /// When the oldest teardown that is under way began.
  [[nodiscard]] std::optional<Time> tearing_down_since() const { return closers_.busy_since(); }
  [[nodiscard]] bool draining() const;
  /// A room has sent players on so lately that they may be in neither room now.
  [[nodiscard]] bool may_have_travellers() const;
  /// Takes no new players from now on. Those in a room play on, and can resume.
  void drain();

  // Stopping, in this order and from one thread.

  /// Closes each room as soon as it is between two ticks, which saves it and tells its players. Returns when all are
  /// closed, or after `patience`; a room that is late still closes when it can.
  void close(const Goodbye& goodbye, Duration patience);
  /// Waits for the late rooms too, however long that takes.
  void tear_down();

 private:
  using Shared = std::shared_ptr<LiveRoom>;
  using Phase = Lobby::Phase;

  // With the lock held.
  LiveRoom& add(const std::string& name, const RoomPlan& plan, std::optional<Time> last_tick = std::nullopt);
  void open_soon(LiveRoom& room);
  [[nodiscard]] std::optional<Refused> why_no_room() const;
  /// Lets go of the lock, and sends what the lobby has to say.
  void send_replies(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::vector<Shared> all() const;
  void dispose_of(Shared room);

  // On the thread that has the room.
  void build(LiveRoom& room);
  void begin_ticking(LiveRoom& room);
  /// False if that was its last.
  bool take_turn(LiveRoom& room);
  void fail(LiveRoom& room, const std::string& error);
  void retire(LiveRoom& room, const Goodbye& goodbye);

  /// So that reading many rooms holds up nobody who needs the lock.
  [[nodiscard]] std::vector<Shared> snapshot() const;

  Options options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Lobby lobby_;
  std::map<std::string, Shared, std::less<>> rooms_;
  /// Closed by the stop, and kept whole until all are saved.
  std::vector<Shared> closed_;
  std::size_t awaiting_teardown_ = 0;
  Totals retired_;
  Time travelling_until_;
  bool tearing_down_ = false;
  Goodbye last_goodbye_;

  Workers closers_, openers_;
  Scheduler scheduler_;
};

}  // namespace tickflock::host
