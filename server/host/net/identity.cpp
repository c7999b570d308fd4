#include "server/host/net/identity.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <stdexcept>

namespace tickflock::host {
namespace {

using protocol::Bio;
using protocol::Certificate;
using protocol::PrivateKey;

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error(what + ": " + protocol::ssl_error());
}

Bio reader(const std::string& text) { return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

// Without this OpenSSL would ask on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

protocol::SslContext make_context(bool datagrams, const std::string& chain_pem, const std::string& key_pem) {
  protocol::SslContext context = protocol::make_ssl_context(datagrams);
  const Bio chain = reader(chain_pem);
  const auto next = [&] { return Certificate(PEM_read_bio_X509(chain.get(), nullptr, no_password, nullptr)); };
  const Certificate leaf = next();
  require(leaf && SSL_CTX_use_certificate(context.get(), leaf.get()) == 1, "there is no usable PEM certificate");
  while (const Certificate issuer = next())
    require(SSL_CTX_add1_chain_cert(context.get(), issuer.get()) == 1, "the chain is not usable");
  ERR_clear_error();  // the end of the text counts as one
  const PrivateKey key(PEM_read_bio_PrivateKey(reader(key_pem).get(), nullptr, no_password, nullptr));
  require(key != nullptr, "there is no PEM key without a password");
  require(SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1 && SSL_CTX_check_private_key(context.get()) == 1,
          "the key is not the certificate's");
  return context;
}

}  // namespace

std::string Identity::generate_pem() {
  constexpr int day = 24 * 60 * 60;
  const PrivateKey key(EVP_EC_gen("P-256"));
  const Certificate certificate(X509_new());
  const Bio out(BIO_new(BIO_s_mem()));
  require(key && certificate && out, "cannot make a key");
  X509* x509 = certificate.get();
  X509_NAME* name = X509_get_subject_name(x509);
  require(X509_set_version(x509, X509_VERSION_3) == 1 &&
              ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), protocol::secure_random() >> 1U) == 1 &&
              X509_time_adj_ex(X509_getm_notBefore(x509), 0, -day, nullptr) != nullptr &&
              X509_time_adj_ex(X509_getm_notAfter(x509), 3650, 0, nullptr) != nullptr &&
              X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, protocol::as_bytes("tickflock").data(), -1, -1, 0) ==
                  1 &&
              X509_set_issuer_name(x509, name) == 1 && X509_set_pubkey(x509, key.get()) == 1 &&
              X509_sign(x509, key.get(), EVP_sha256()) > 0 && PEM_write_bio_X509(out.get(), x509) == 1 &&
              PEM_write_bio_PrivateKey(out.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1,
          "cannot make a certificate");
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(out.get(), &text));
  return {text, size};
}

Identity::Identity(const std::string& chain_pem, const std::string& key_pem)
    : dtls_(make_context(true, chain_pem, key_pem)), tls_(make_context(false, chain_pem, key_pem)) {}

}  // namespace tickflock::host
