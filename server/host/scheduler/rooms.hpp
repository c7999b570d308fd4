#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/host/scheduler/live_room.hpp"
#include "server/host/scheduler/scheduler.hpp"
#include "server/host/scheduler/workers.hpp"

namespace tickflock::host {

/// All of a server's rooms, from the join that opens one to its teardown.
///
/// One thread at a time has a room: first an opener, which builds its world, then the scheduler's, and last a closer,
/// which tears it down. Building and tearing down take as long as the game likes, so they are kept from the ticks.
class Rooms {
 public:
  struct Options {
    unsigned tick_rate;
    std::size_t max_rooms, max_clients;
    unsigned threads;
    /// Makes a room's world. It may throw.
    std::function<std::unique_ptr<Room>(const std::string& name)> open;
    /// Whether a room that is not open has a save in which this session waits. It must be quick.
    std::function<bool(const JoinRequest&)> is_saved_session = [](const JoinRequest&) { return false; };
    /// 0 is no limit.
    std::size_t max_rooms_per_address = 0;
  };

  /// Opens `main` on this thread, so that a failure stops the server from starting.
  Rooms(Options options, Counters& counters);
  ~Rooms();

  // From any thread.

  /// Opens the room if there is none by that name.
  void admit(JoinRequest request, std::unique_ptr<Transport> transport);
  /// Runs the task between two ticks of a room; with null if it has too many waiting. False if there is no such room.
  [[nodiscard]] bool post(const std::string& name, const LiveRoom::Task& task);

  [[nodiscard]] std::vector<RoomStatus> statuses() const;
  /// Those of rooms that are gone too.
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] std::set<std::string> players() const;
  /// When the oldest teardown that is under way began.
  [[nodiscard]] std::optional<Time> tearing_down_since() const { return closers_.busy_since(); }
  [[nodiscard]] bool draining() const;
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
  struct Refused {
    Refusal why;
    Goodbye goodbye;
  };
  enum class Phase : std::uint8_t { running, draining, closing, tearing_down };

  // With the lock held.
  [[nodiscard]] std::optional<Refused> enter(JoinRequest& request, std::unique_ptr<Transport>& transport);
  [[nodiscard]] std::optional<Refused> make_room_for(const JoinRequest& request);
  LiveRoom& add(const std::string& name, std::optional<Time> last_tick, AddressLimit::Claim claim = {});
  [[nodiscard]] std::vector<Shared> all() const;
  void dispose_of(Shared room);

  // On the thread that has the room.
  void open(LiveRoom& room);
  /// False if that was its last.
  bool take_turn(LiveRoom& room);
  void fail(LiveRoom& room, const std::string& error);
  void retire(LiveRoom& room, const Goodbye& goodbye);

  /// So that reading many rooms holds up nobody who needs the lock.
  [[nodiscard]] std::vector<Shared> snapshot() const;

  Options options_;
  Counters& counters_;
  AddressLimit rooms_by_address_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Shared, std::less<>> rooms_;
  /// Closed by the stop, and kept whole until all are saved.
  std::vector<Shared> closed_;
  std::size_t awaiting_teardown_ = 0;
  Totals retired_;
  Phase phase_ = Phase::running;
  Goodbye last_goodbye_;

  Workers closers_, openers_;
  Scheduler scheduler_;
};

}  // namespace tickflock::host
