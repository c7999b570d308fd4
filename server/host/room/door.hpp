#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::host {

/// How players find a room.
enum class Access : std::uint8_t {
  /// By the name that its first player, a token or the operator gave it.
  named,
  /// A public room, which matchmaking fills.
  matched,
  /// A private room, whose name is its code. No list has it.
  secret
};

/// One of a room's seats. It is taken for as long as a copy of this exists.
using Seat = std::shared_ptr<const void>;

/// What a room and the lobby share, each from its own thread.
///
/// A seat is counted from the moment that someone takes it, whether it then waits for a party's member, travels with a
/// join or belongs to a session. So however many ask at once, no more get one than there are.
class Door : public std::enable_shared_from_this<Door> {
 public:
  /// What the room says of itself.
  struct Sign {
    std::vector<std::uint8_t> options;
    Access access = Access::named;
    std::size_t capacity = 0;
    /// A room that is closing is locked too.
    bool locked = false, closing = false;
    TextMap listing;
  };

  struct Look {
    std::size_t taken, capacity;
    bool locked, closing;
    /// The room has a session of that account, and lets it have only one.
    bool has_account;

    [[nodiscard]] bool has_room_for(std::size_t count) const { return !locked && taken + count <= capacity; }
  };

  /// All of them, or none if the room is locked or has too few left.
  [[nodiscard]] std::vector<Seat> take(std::size_t count);
  /// For a session from a save, which no limit keeps out.
  [[nodiscard]] Seat take_anyway();
  [[nodiscard]] Look look(const std::string& account = {}) const;

  [[nodiscard]] Sign sign() const;
  void post(Sign sign);
  /// The account is in the room for as long as a copy of the result exists.
  [[nodiscard]] std::shared_ptr<const void> note_account(const std::string& account);

 private:
  /// With the lock held.
  Seat make_seat();

  mutable std::mutex mutex_;
  Sign sign_;
  std::size_t taken_ = 0;
  std::multiset<std::string> accounts_;
};

/// What the lobby has decided of a room that is to open. A save's own values count in place of the first three.
struct RoomPlan {
  /// Empty for the defaults.
  std::vector<std::uint8_t> options = {};
  Access access = Access::named;
  /// It stays open while it is empty.
  bool kept = false;
  std::shared_ptr<Door> door = std::make_shared<Door>();
};

}  // namespace tickflock::host
