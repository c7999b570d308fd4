#include "protocol/secure/dtls.hpp"

#include <openssl/err.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace tickflock::protocol {
namespace {

constexpr std::size_t record_header_bytes = 13;
constexpr std::uint8_t handshake_record = 22;

// OpenSSL's own timer starts at a second and doubles, which makes a join on a lossy link take many.
unsigned next_timeout_us(SSL* /*ssl*/, unsigned previous_us) {
  constexpr unsigned first_us = 250'000;
  constexpr unsigned longest_us = 1'000'000;
  return previous_us == 0 ? first_us : std::min(longest_us, previous_us + (previous_us / 4));
}

/// OpenSSL judges a call by this thread's queue of errors, where a game or a library may have left one of its own.
void forget_earlier_errors() {
  if (ERR_peek_error() != 0) ERR_clear_error();
}

/// The tag, and for every cipher but ChaCha20 a nonce too.
std::size_t min_encrypted_bytes(const SSL* ssl) {
  constexpr std::size_t tag_bytes = 16;
  constexpr std::size_t nonce_bytes = 8;
  const SSL_CIPHER* cipher = SSL_get_current_cipher(ssl);
  const bool is_chacha = cipher != nullptr && SSL_CIPHER_get_cipher_nid(cipher) == NID_chacha20_poly1305;
  return tag_bytes + (is_chacha ? 0 : nonce_bytes);
}

/// OpenSSL 3.0 ends the connection on an encrypted record too short for its tag, which anyone could forge.
bool has_only_whole_records(Bytes datagram, const SSL* ssl) {
  while (datagram.size() >= record_header_bytes) {
    const std::size_t length = (std::size_t{datagram[11]} << 8U) | datagram[12];
    const bool encrypted = datagram[3] != 0 || datagram[4] != 0;
    if (length > datagram.size() - record_header_bytes || (encrypted && length < min_encrypted_bytes(ssl)))
      return false;
    datagram = datagram.subspan(record_header_bytes + length);
  }
  return datagram.empty();
}

}  // namespace

BIO_METHOD* Dtls::bio_method() {
  static BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "tickflock datagram");
    BIO_meth_set_write(made, [](BIO* bio, const char* data, int size) {
      static_cast<Dtls*>(BIO_get_data(bio))->send_(as_bytes({data, static_cast<std::size_t>(size)}));
      return size;
    });
    BIO_meth_set_read(made, [](BIO* bio, char* out, int room) {
      Dtls& dtls = *static_cast<Dtls*>(BIO_get_data(bio));
      const Bytes input = std::exchange(dtls.input_, {});
      BIO_clear_retry_flags(bio);
      if (input.empty() || input.size() > static_cast<std::size_t>(room) ||
          !has_only_whole_records(input, dtls.ssl())) {
        BIO_set_retry_read(bio);
        return -1;
      }
      std::memcpy(out, input.data(), input.size());
      return static_cast<int>(input.size());
    });
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  return method;
}

Dtls::Dtls(SSL_CTX& context, Side side, Send send) : send_(std::move(send)), ssl_(SSL_new(&context)) {
  BIO* bio = ssl_ ? BIO_new(bio_method()) : nullptr;
  if (bio == nullptr) throw std::runtime_error("cannot make a DTLS connection: " + ssl_error());
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl(), bio, bio);
  SSL_set_mtu(ssl(), max_datagram_bytes);
  DTLS_set_timer_cb(ssl(), next_timeout_us);
  if (side == Side::client) {
    SSL_set_connect_state(ssl());
  } else {
    SSL_set_accept_state(ssl());
  }
}

bool Dtls::listen(Bytes datagram) {
  const std::unique_ptr<BIO_ADDR, Freer<BIO_ADDR_free>> unused(BIO_ADDR_new());
  feed(datagram);
  forget_earlier_errors();
  const bool accepted = DTLSv1_listen(ssl(), unused.get()) == 1;
  ERR_clear_error();
  input_ = {};
  return accepted;
}

void Dtls::check(int result) {
  if (SSL_want_read(ssl()) && (SSL_get_shutdown(ssl()) & SSL_RECEIVED_SHUTDOWN) == 0 && ERR_peek_error() == 0) return;
  const int error = SSL_get_error(ssl(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  error_ = error == SSL_ERROR_ZERO_RETURN ? "the other end closed the connection" : ssl_error();
}

std::optional<Bytes> Dtls::next_packet() {
  alignas(8) thread_local std::array<std::uint8_t, 2048> packet;
  if (closed()) return std::nullopt;
  if (established_ && input_.empty() && SSL_has_pending(ssl()) == 0) return std::nullopt;
  forget_earlier_errors();
  const int size = SSL_read(ssl(), packet.data(), static_cast<int>(packet.size()));
  established_ = established_ || SSL_is_init_finished(ssl()) == 1;
  if (size > 0) return Bytes(packet.data(), static_cast<std::size_t>(size));
  input_ = {};
  check(size);
  return std::nullopt;
}

void Dtls::send(Bytes packet) {
  if (!established_ || closed()) return;
  forget_earlier_errors();
  const int result = SSL_write(ssl(), packet.data(), static_cast<int>(packet.size()));
  if (result <= 0) check(result);
}

void Dtls::on_timer() {
  if (established_ || closed()) return;
  forget_earlier_errors();
  if (DTLSv1_handle_timeout(ssl()) < 0) error_ = ssl_error();
}

void Dtls::close() {
  if (established_ && !closed()) SSL_shutdown(ssl());
  ERR_clear_error();
  if (!closed()) error_ = "closed";
}

bool is_client_hello(Bytes datagram) {
  constexpr std::uint8_t dtls_major = 0xFE;
  constexpr std::size_t shortest = record_header_bytes + 12 + 40;
  return datagram.size() >= shortest && datagram[0] == handshake_record && datagram[1] == dtls_major &&
         datagram[3] == 0 && datagram[4] == 0 && datagram[record_header_bytes] == SSL3_MT_CLIENT_HELLO;
}

}  // namespace tickflock::protocol
