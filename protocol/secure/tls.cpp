#include "protocol/secure/tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>
#include <stdexcept>
#include <system_error>

namespace tickflock::protocol {

SslContext make_ssl_context(bool datagrams) {
  SslContext context(SSL_CTX_new(datagrams ? DTLS_method() : TLS_method()));
  // Only ciphers whose records fit dtls_overhead_bytes. OpenSSL's default groups make a handshake eight times dearer.
  if (!context || SSL_CTX_set_min_proto_version(context.get(), datagrams ? DTLS1_2_VERSION : TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context.get(), "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20") != 1 ||
      SSL_CTX_set1_groups_list(context.get(), "X25519:P-256:P-384") != 1) {
    throw std::runtime_error("cannot set up OpenSSL: " + ssl_error());
  }
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_NO_QUERY_MTU |
                                         SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  return context;
}

std::string ssl_error() {
  const unsigned long code = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "no reason given";
}

Bio read_from(const std::string& text) { return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

std::string written_to(BIO& memory) {
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(&memory, &text));
  return {text, size};
}

std::vector<Certificate> read_certificates(const std::string& pem) {
  const auto no_password = [](char*, int, int, void*) { return -1; };  // or OpenSSL would ask on the terminal
  const Bio text = read_from(pem);
  std::vector<Certificate> all;
  while (X509* next = PEM_read_bio_X509_AUX(text.get(), nullptr, no_password, nullptr)) all.emplace_back(next);
  ERR_clear_error();  // the end of the text counts as one
  return all;
}

bool trust_authorities(SSL_CTX& context, const std::string& pem) {
  const std::vector<Certificate> authorities = read_certificates(pem);
  for (const Certificate& authority : authorities)
    X509_STORE_add_cert(SSL_CTX_get_cert_store(&context), authority.get());
  return !authorities.empty();
}

void expect_host(SSL& connection, const std::string& host) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(&connection), host.c_str()) == 1) return;
  SSL_set1_host(&connection, host.c_str());
  SSL_set_tlsext_host_name(&connection, host.c_str());
}

Digest sha256(Bytes bytes) {
  Digest digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  return digest;
}

std::string fingerprint(const X509& certificate) {
  Digest digest{};
  X509_digest(&certificate, EVP_sha256(), digest.data(), nullptr);
  return boost::algorithm::hex_lower(std::string(digest.begin(), digest.end()));
}

}  // namespace tickflock::protocol
