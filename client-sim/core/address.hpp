#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickflock::client {

/// The ports that an address may mean. They take turns until one has taken a connection, and that one is kept.
class Ports {
 public:
  Ports() = default;
  explicit Ports(std::vector<std::uint16_t> ports) : ports_(std::move(ports)) {}

  [[nodiscard]] std::uint16_t current() const { return ports_[at_]; }
  [[nodiscard]] bool settled() const { return ports_.size() == 1; }
  [[nodiscard]] bool is_last() const { return at_ + 1 == ports_.size(); }

  void note_opened() { *this = Ports({current()}); }
  /// Returns whether every port has now had its turn.
  bool note_failed() {
    at_ = (at_ + 1) % ports_.size();
    return at_ == 0;
  }

 private:
  std::vector<std::uint16_t> ports_;
  std::size_t at_ = 0;
};

/// What a server's address means, to every client. Each platform splits the URL with a library of its own.
struct Address {
  enum class Scheme : std::uint8_t { udp, ws, wss };

  /// An empty scheme is UDP, and port 0 is none.
  struct Parts {
    std::string_view scheme, host;
    std::uint16_t port = 0;
    std::string_view path, query;
  };

  /// Returns what is wrong with them, or nothing. The room's name is left for the caller to check.
  [[nodiscard]] std::string read(const Parts& parts);

  /// With the current port, as in a Host header.
  [[nodiscard]] std::string authority() const;
  /// For messages. It has a port only if one is settled.
  [[nodiscard]] std::string to_string() const;

  Scheme scheme = Scheme::udp;
  /// An IPv6 address has no brackets here.
  std::string host;
  Ports ports;
  /// Empty if it names none.
  std::string room;
  /// What to ask for to open a WebSocket, with the query.
  std::string socket_target;
};

}  // namespace tickflock::client
