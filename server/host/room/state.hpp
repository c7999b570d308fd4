#pragma once

#include <cstdint>
#include <string>
#include <tickflock/detail/input_queue.hpp>
#include <vector>

#include "server/host/room/join.hpp"
#include "server/sim/simulation.hpp"

// What it takes to carry on from a moment between two ticks.
namespace tickflock::host {

struct SessionState {
  PlayerId player = 0;
  SessionKey key{};
  std::string account;
  std::uint64_t last_command = 0, notices_delivered = 0;
  /// The ServerMessages that follow those delivered.
  std::vector<std::vector<std::uint8_t>> notices;
  /// That of the room that it was saved in. A client from any other has none of the notices after `common_notice`.
  std::uint64_t epoch = 0, common_notice = 0;
  bool spectator = false, told_dropped = false;
  /// May be null.
  std::shared_ptr<const Introduction> introduction = nullptr;
  /// It is leaving or being sent away, so a restored room ends it.
  bool is_on_its_way_out = false;
};

struct RoomState {
  /// Whether its room must open when the server starts, without waiting for a player.
  [[nodiscard]] bool is_unfinished() const { return kept || closing || !simulation.match.jobs.empty(); }

  sim::State simulation;
  PlayerId last_player = 0;
  std::uint64_t last_arrival = 0;
  std::vector<SessionState> sessions;
  /// Joins and leaves that the game has not seen yet.
  detail::InputQueue inputs;
  /// As they were then.
  unsigned tick_rate = 0;
  float world_size = 0;
  Access access = Access::named;
  bool kept = false;
  /// The reason, if the room is closing.
  std::optional<std::string> closing = std::nullopt;
  std::size_t max_entities = 0;
  /// Clients may have been sent ticks up to this one, in which nothing came from outside.
  Tick shown_until = 0;
};

}  // namespace tickflock::host
