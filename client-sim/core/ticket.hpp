#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "client-sim/core/command_queue.hpp"

namespace tickflock::client {

/// What a client must present to resume its session. With the waiting commands, it is what an export holds.
struct Ticket {
  std::array<std::uint8_t, protocol::min_secret_bytes> secret{};
  std::string room;
  /// 0 until the first welcome.
  PlayerId player = 0;
  std::uint64_t epoch = 0, last_notice = 0;
  /// Counts the connections, so that the server can tell a late join from the newest.
  std::uint32_t attempt = 0;
  /// The server's, as of the last welcome.
  std::shared_ptr<const Schema> schema;
};

std::vector<std::uint8_t> export_session(const Ticket& ticket, const CommandQueue& commands);
/// Fills in a ticket and an empty queue. Returns what is wrong with the bytes, or nothing.
std::string import_session(const std::vector<std::uint8_t>& bytes, Ticket& ticket, CommandQueue& commands);

}  // namespace tickflock::client
