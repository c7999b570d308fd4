#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>
#include <tickflock/goodbye.hpp>
#include <variant>

#include "server/host/room/counters.hpp"

namespace tickflock::host {

inline constexpr std::string_view main_room = "main";

/// The SHA-256 of a session's secret, so that neither memory nor a save holds the secret itself.
using SessionKey = std::array<std::uint8_t, 32>;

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
};

/// What a join token allows, or why it allows nothing.
struct Grant {
  std::string account;
  /// Empty for any room.
  std::string room;
  std::string error;
};
/// Empty on an open server.
using CheckToken = std::function<Grant(std::string_view token)>;

Goodbye server_full(std::size_t max_clients);
Goodbye address_full(std::size_t limit, std::string_view of_what);
Goodbye session_gone();

/// Reads and checks a connection's first packet.
std::variant<JoinRequest, Goodbye> read_join(Bytes packet, const CheckToken& check_token, Counters& counters);

}  // namespace tickflock::host
