#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>
#include <tickflock/goodbye.hpp>
#include <tickflock/matchmaking.hpp>
#include <variant>

#include "server/host/room/counters.hpp"
#include "server/host/room/door.hpp"

namespace tickflock::host {

inline constexpr std::string_view main_room = "main";

/// The SHA-256 of a session's secret, so that neither memory nor a save holds the secret itself.
using SessionKey = std::array<std::uint8_t, 32>;

/// What a player tells the game on joining, besides their account.
struct Introduction {
  TextMap claims;
  /// The table of join options. Empty for the defaults.
  std::vector<std::uint8_t> options;
};

struct JoinRequest {
  std::string room;
  std::string account;
  SessionKey key{};
  bool resume = false;
  std::optional<Rect> view;
  std::uint64_t last_notice = 0;
  std::uint32_t attempt = 0;
  std::uint64_t epoch = 0;
  /// What the limits for each address count it against.
  std::string address;
  /// Of the protocol: the newest that both ends speak.
  std::uint16_t version = 1;
  std::uint64_t holder = 0;

  /// The client or its token gave the room, which is otherwise `main`.
  bool names_room = false, token_names_room = false;
  std::optional<Matchmaking> match = std::nullopt;
  bool spectator = false;
  /// As the client gave them. The lobby turns them into the introduction's table.
  TextMap join_options = {};
  Introduction introduction = {};

  // Set by the lobby.
  /// If there is none, the room looks for one itself.
  Seat seat = nullptr;
  /// Not 0 for a party's member, whose seat holds even if the room has been locked since.
  std::uint64_t party = 0;
  /// For a player whom another room sends on: that room, and the last of their commands that it read.
  std::string sent_from = {};
  std::uint64_t last_command = 0;
};

/// Why a join is turned away.
struct Refused {
  Refusal why;
  Goodbye goodbye;
};

/// What a join token allows, or why it allows nothing.
struct Grant {
  std::string account;
  /// Empty for any room.
  std::string room;
  std::string error;
  TextMap claims = {};
};
/// Empty on an open server.
using CheckToken = std::function<Grant(std::string_view token)>;

Goodbye server_full(std::size_t max_clients);
Goodbye address_full(std::size_t limit, std::string_view of_what);
Goodbye session_gone();
Refused stopping(bool resumable);
Refused room_full(const std::string& room, const Door::Look& door);
/// Version 1 has fewer reasons.
Goodbye for_version(Goodbye goodbye, std::uint16_t version);

/// Reads and checks a connection's first packet.
std::variant<JoinRequest, Goodbye> read_join(Bytes packet, const CheckToken& check_token, Counters& counters);

}  // namespace tickflock::host
