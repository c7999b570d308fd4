#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <tickflock/basics.hpp>
#include <tickflock/goodbye.hpp>

namespace tickflock::host {

/// The server's end of one connection: DTLS, WebSocket or a test's. It may lose, repeat and reorder packets.
/// One thread at a time uses it, and destroying it closes it.
class Transport {
 public:
  struct Packet {
    Bytes bytes;
    Time arrival;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// The next packet, aligned to 8 and valid until the next call. Ends with nothing after a bounded number.
  virtual std::optional<Packet> receive() = 0;
  virtual void send(Bytes packet) = 0;
  [[nodiscard]] virtual bool closed() const = 0;

  /// If it has one: a flag that is set whenever receive() may have a packet. It lasts as long as the transport.
  [[nodiscard]] virtual const std::atomic<bool>* doorbell() const { return nullptr; }
  /// Packets of one size are cheaper to send together, so some padding pays.
  [[nodiscard]] virtual bool likes_equal_packets() const { return false; }
  /// The one that does the work, if this only passes calls on. Its memory is worth fetching ahead.
  [[nodiscard]] virtual const Transport& carrier() const { return *this; }
  /// Such as "udp 192.0.2.1:5000".
  [[nodiscard]] virtual std::string describe() const = 0;
  /// What the limits for each address count it against.
  [[nodiscard]] virtual std::string limit_key() const { return {}; }
};

/// Sends the last packet of a connection, several times over because nothing acknowledges it.
void say_goodbye(Transport& transport, const Goodbye& goodbye);

}  // namespace tickflock::host
