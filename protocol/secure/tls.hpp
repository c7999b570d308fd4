#pragma once

#include <openssl/ssl.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>
#include <vector>

// Ownership of OpenSSL's objects, and the little that both ends ask of it.
namespace tickflock::protocol {

template <auto Free>
struct Freer {
  template <class T>
  void operator()(T* object) const {
    Free(object);
  }
};

using SslContext = std::unique_ptr<SSL_CTX, Freer<SSL_CTX_free>>;
using Ssl = std::unique_ptr<SSL, Freer<SSL_free>>;
using Certificate = std::unique_ptr<X509, Freer<X509_free>>;
using PrivateKey = std::unique_ptr<EVP_PKEY, Freer<EVP_PKEY_free>>;
using Bio = std::unique_ptr<BIO, Freer<BIO_free>>;
using Digest = std::array<std::uint8_t, 32>;

/// A context with our versions, ciphers and groups: DTLS 1.2, or TLS 1.2 and later.
SslContext make_ssl_context(bool datagrams);

/// OpenSSL's reason for the last failure on this thread, which this clears.
std::string ssl_error();

/// Reads from the text, which must outlive it.
Bio read_from(const std::string& text);
/// What has been written to a BIO_s_mem().
std::string written_to(BIO& memory);

inline constexpr std::size_t max_pem_bytes = std::size_t{1} << 20U;
/// Those in a PEM text, up to the first that is damaged. Keys and any other text are passed over.
std::vector<Certificate> read_certificates(const std::string& pem);

/// Trusts those in a PEM text. False if it has none.
[[nodiscard]] bool trust_authorities(SSL_CTX& context, const std::string& pem);
/// Tells a client's connection which name or address to ask for and to verify.
void expect_host(SSL& connection, const std::string& host);

Digest sha256(Bytes bytes);

/// A certificate's SHA-256 in lower-case hex.
std::string fingerprint(const X509& certificate);

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace tickflock::protocol
