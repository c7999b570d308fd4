#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "client-sim/core/replica_data.hpp"

namespace tickflock::client {

/// An event, or a refusal.
struct Notice {
  /// Of the server's schema; null for a refusal.
  const Type* type = nullptr;
  /// A verified table, or a refusal's reason.
  std::vector<std::uint8_t> bytes;
  /// That sent it; 0 if the server does not say.
  Tick tick = 0;
  /// For an effect, the player who may have predicted it.
  PlayerId cause = 0;
  /// For a refusal.
  std::uint64_t command = 0;
};

/// Holds each event back until the replica has caught up with the tick that sent it, so that its handler finds the
/// entities that it names. Refusals wait their turn behind them.
///
/// A whole tick settles that at once, and nearly always comes in the same packet. On a slow link none may come. There
/// an event waits until each entity in its `entity` fields has arrived, or the server has said that it will not.
class NoticeQueue {
 public:
  explicit NoticeQueue(const detail::ReplicaData& data) : data_(data) {}

  void push(Notice notice, Time arrival);
  /// The oldest, if it need not wait any longer.
  std::optional<Notice> take_ready(Time now);
  /// The oldest, whatever it waits for.
  std::optional<Notice> take();
  [[nodiscard]] bool empty() const { return held_.empty(); }
  void clear() {
    held_.clear();
    bytes_ = 0;
  }

  /// Adds the entities that the oldest is waiting for, as far as there is room, if it is time to ask about them.
  void add_missing(std::vector<std::uint64_t>& ids, Time now);
  /// The server says that the client could not see this entity at that tick.
  void note_gone(ecs::EntityId id, Tick tick);

 private:
  struct Held {
    Notice notice;
    Time arrival;
    /// The entities that it names, and that the client may be going to get.
    std::vector<ecs::EntityId> awaited;
  };

  const detail::ReplicaData& data_;
  std::deque<Held> held_;
  std::size_t bytes_ = 0;
  Time next_question_;
};

}  // namespace tickflock::client
