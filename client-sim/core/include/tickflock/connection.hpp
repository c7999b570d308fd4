#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tickflock/basics.hpp>
#include <tickflock/goodbye.hpp>

namespace tickflock {

/// A client's end of one attempt to reach a server. It may lose, repeat and reorder packets.
/// Network provides UDP and WebSocket; implement this to carry packets some other way.
class Connection {
 public:
  /// Called with each packet, aligned to 8, and when it arrived.
  using Receive = std::function<void(Bytes, Time)>;

  struct Status {
    bool open = false;
    /// The server is who it should be, or the user does not mind, so it may be sent a token.
    bool trusted = false;
    /// Set once the connection is over. If it is resumable, another attempt may work.
    std::optional<Goodbye> failure;
  };

  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// Runs its timers.
  virtual const Status& update(Time now) = 0;
  virtual void send(Bytes packet, Time now) = 0;
};

/// How to reach a server, again and again.
struct Endpoint {
  /// For messages.
  std::string address;
  /// Empty for the token's room, or "main".
  std::string room;
  std::function<std::unique_ptr<Connection>(Connection::Receive)> dial;
};

}  // namespace tickflock
