#pragma once

#include <string>

#include "protocol/tls.hpp"

namespace tickflock::host {

/// The server's certificate chain and key, for DTLS, HTTPS and WSS.
class Identity {
 public:
  /// A new self-signed certificate and its key, as one PEM text.
  static std::string generate_pem();

  /// Both may be the same text. Throws std::runtime_error.
  Identity(const std::string& chain_pem, const std::string& key_pem);

  [[nodiscard]] SSL_CTX& dtls() const { return *dtls_; }
  [[nodiscard]] SSL_CTX& tls() const { return *tls_; }
  [[nodiscard]] std::string fingerprint() const { return protocol::fingerprint(*SSL_CTX_get0_certificate(tls_.get())); }

 private:
  protocol::SslContext dtls_, tls_;
};

}  // namespace tickflock::host
