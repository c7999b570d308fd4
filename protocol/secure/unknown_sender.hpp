#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <tickflock/basics.hpp>

// A server knows a DTLS connection by its client's address. When a router gives the client another port, or the server
// restarts, the client's datagrams come from a stranger. The server answers each with a plain datagram of 12 bytes:
//
//   "TFu1"   the last 8 bytes of the client's datagram
//
// The client then resumes at once, instead of after seconds of silence. Those 8 bytes are part of an authentication
// tag, so nobody off the path can forge the answer. It is shorter than what it answers, so it amplifies nothing.
namespace tickflock::protocol {

using UnknownSender = std::array<std::uint8_t, 12>;

/// The answer to a datagram, if that is encrypted data of a DTLS 1.2 connection.
inline std::optional<UnknownSender> unknown_sender_for(Bytes datagram) {
  constexpr std::array<std::uint8_t, 5> data_in_first_epoch{23, 0xFE, 0xFD, 0, 1};
  constexpr std::size_t header_and_tag_bytes = 13 + 16;
  if (datagram.size() < header_and_tag_bytes || !std::ranges::equal(datagram.first(5), data_in_first_epoch))
    return std::nullopt;
  UnknownSender answer{'T', 'F', 'u', '1'};
  std::ranges::copy(datagram.last(8), answer.begin() + 4);
  return answer;
}

}  // namespace tickflock::protocol
