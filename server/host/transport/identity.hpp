#pragma once

#include <functional>
#include <memory>
#include <string>

#include "protocol/secure/tls.hpp"

namespace tickflock::host {

/// The server's certificate chain and key, for DTLS, HTTPS and WSS.
class Identity {
 public:
  /// A new self-signed certificate and its key, as one PEM text.
  static std::string generate_pem();

  /// Both may be the same text. Throws std::runtime_error.
  Identity(const std::string& chain_pem, const std::string& key_pem);

  /// Shakes hands with a client like ours, in memory, since OpenSSL takes keys that it then cannot use with DTLS.
  /// Throws std::runtime_error.
  void try_handshake() const;
  /// What is wrong with the chain's dates at this moment; empty if nothing is.
  [[nodiscard]] std::string date_problem() const;

  [[nodiscard]] SSL_CTX& dtls() const { return *dtls_; }
  [[nodiscard]] SSL_CTX& tls() const { return *tls_; }
  [[nodiscard]] std::string fingerprint() const { return protocol::fingerprint(*SSL_CTX_get0_certificate(tls_.get())); }

 private:
  protocol::SslContext dtls_, tls_;
};

/// The one for a new connection. From any thread.
using CurrentIdentity = std::function<std::shared_ptr<const Identity>()>;

}  // namespace tickflock::host
