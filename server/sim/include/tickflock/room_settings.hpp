#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tickflock/basics.hpp>
#include <tickflock/session_policy.hpp>

namespace tickflock {

/// What every room of a server is given. docs/operations.md explains them, by their flags.
struct RoomSettings {
  unsigned tick_rate = 30;
  float world_size = 64;
  std::uint64_t seed = 1;

  float cell_size = 32;
  /// The longest side of a view; 0 is no limit.
  float max_view = 0;

  std::size_t max_clients = 4096;
  std::size_t max_room_players = 4096;
  std::size_t max_entities = 1'000'000;
  Duration resume_time = std::chrono::seconds(30);

  // For each client.
  double max_commands_per_second = 1000;
  std::size_t max_message_bytes = 4096;
  std::size_t max_queued_bytes = std::size_t{512} * 1024;
  double max_bytes_per_second = 4.0 * 1024 * 1024;
  /// How far into the past a History is read for a player, at most.
  Duration max_rewind = std::chrono::milliseconds(400);

  /// How long seats are held for the members of a party.
  Duration reservation_time = std::chrono::seconds(15);
  /// In place of the game's own choice.
  std::optional<SecondLogin> second_login = std::nullopt;

  /// How many ticks in a second clients are sent; 0 is all of them.
  unsigned send_rate = 0;
};

}  // namespace tickflock
