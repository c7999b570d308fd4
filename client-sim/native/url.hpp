#pragma once

#include <cstdint>
#include <string>

namespace tickflock::client {

struct Url {
  enum class Scheme : std::uint8_t { udp, ws, wss };

  Scheme scheme = Scheme::udp;
  /// An IPv6 address has no brackets here.
  std::string host;
  std::uint16_t port = 0;
  std::string room;

  /// Throws std::invalid_argument.
  static Url parse(const std::string& text);
  /// Without the room.
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] std::string authority() const;
};

}  // namespace tickflock::client
