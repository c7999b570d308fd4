#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "protocol/secure/tls.hpp"
#include "protocol/wire/constants.hpp"

namespace tickflock::protocol {

/// One end of a DTLS connection, with no socket: it is handed datagrams and hands back others.
class Dtls {
 public:
  using Send = std::function<void(Bytes datagram)>;
  enum class Side : std::uint8_t { client, server };

  Dtls(SSL_CTX& context, Side side, Send send);
  Dtls(const Dtls&) = delete;
  Dtls& operator=(const Dtls&) = delete;

  [[nodiscard]] SSL* ssl() const { return ssl_.get(); }

  /// The stateless start of a server's handshake. True if this is a ClientHello with a good cookie.
  bool listen(Bytes datagram);

  /// Takes a datagram, which must stay valid while next_packet() returns packets.
  void feed(Bytes datagram) { input_ = datagram; }
  /// Advances the handshake, then decrypts. The packet is aligned, and valid until the next call on this thread.
  std::optional<Bytes> next_packet();
  void send(Bytes packet);
  /// Repeats the last flight of a handshake if it is overdue.
  void on_timer();
  /// Tells the other end that this one is gone.
  void close();

  [[nodiscard]] bool established() const { return established_; }
  [[nodiscard]] bool closed() const { return !error_.empty(); }
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  static BIO_METHOD* bio_method();
  void check(int result);

  Send send_;
  Bytes input_;
  Ssl ssl_;
  bool established_ = false;
  std::string error_;
};

/// Whether a datagram begins like a handshake's first message, which is all that a stranger may send.
bool is_client_hello(Bytes datagram);

}  // namespace tickflock::protocol
