#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tickflock/basics.hpp>
#include <vector>

#include "server/replication/encoder.hpp"

namespace tickflock::host {

/// What a room has sent one player while it was profiled. Only the thread that sends to them adds to it.
struct ClientProfile {
  static constexpr std::size_t max_recent_events = 30;
  static constexpr std::size_t max_kept_event_bytes = 1024;

  struct Event {
    Tick tick;
    std::size_t type;
    /// Empty if it is too large to keep.
    std::vector<std::uint8_t> table;
  };

  void note_event(Tick tick, std::size_t type, Bytes table, std::size_t message_bytes);
  /// Of the counts of bytes alone.
  void operator+=(const ClientProfile& other);

  /// Of whole packets, and so of all that follows.
  std::uint64_t bytes = 0;
  replication::BlockSplit blocks;
  std::uint64_t predicted_bytes = 0;
  /// By the event's place among the types. Each counts once, however often it is repeated.
  std::map<std::size_t, std::uint64_t> event_bytes;

  bool keeps_events = false;
  /// Oldest first.
  std::deque<Event> recent_events;

  /// In this tick: all the time that sending to them took, and how much of that the connection took.
  Duration busy{}, in_transport{};
};

}  // namespace tickflock::host
