#include "server/host/transport/identity.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <deque>
#include <stdexcept>
#include <vector>

#include "protocol/base/secure_random.hpp"
#include "protocol/secure/dtls.hpp"

namespace tickflock::host {
namespace {

using protocol::Bio;
using protocol::Certificate;
using protocol::PrivateKey;

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error(what + ": " + protocol::ssl_error());
}

// Without this OpenSSL would ask on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

protocol::SslContext make_context(bool datagrams, const std::string& chain_pem, const std::string& key_pem) {
  ERR_clear_error();
  protocol::SslContext context = protocol::make_ssl_context(datagrams);
  const std::vector<Certificate> chain = protocol::read_certificates(chain_pem);
  if (chain.empty()) throw std::runtime_error("there is no usable PEM certificate");
  require(SSL_CTX_use_certificate(context.get(), chain.front().get()) == 1, "there is no usable PEM certificate");
  for (const Certificate& issuer : std::span(chain).subspan(1))
    require(SSL_CTX_add1_chain_cert(context.get(), issuer.get()) == 1, "the chain is not usable");
  const PrivateKey key(PEM_read_bio_PrivateKey(protocol::read_from(key_pem).get(), nullptr, no_password, nullptr));
  require(key != nullptr, "there is no PEM key without a password");
  require(SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1 && SSL_CTX_check_private_key(context.get()) == 1,
          "the key is not the certificate's");
  return context;
}

std::string date_problem_of(const X509& certificate) {
  const bool expired = X509_cmp_current_time(X509_get0_notAfter(&certificate)) < 0;
  if (!expired && X509_cmp_current_time(X509_get0_notBefore(&certificate)) <= 0) return {};
  const Bio date(BIO_new(BIO_s_mem()));
  ASN1_TIME_print(date.get(), expired ? X509_get0_notAfter(&certificate) : X509_get0_notBefore(&certificate));
  return (expired ? "expired on " : "is not valid until ") + protocol::written_to(*date);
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
  return protocol::written_to(*out);
}

Identity::Identity(const std::string& chain_pem, const std::string& key_pem)
    : dtls_(make_context(true, chain_pem, key_pem)), tls_(make_context(false, chain_pem, key_pem)) {}

void Identity::try_handshake() const {
  using protocol::Dtls;
  std::deque<std::pair<Dtls*, std::vector<std::uint8_t>>> in_flight;
  std::optional<Dtls> client;
  std::optional<Dtls> server;
  const auto to = [&](std::optional<Dtls>& end) {
    return [&](Bytes datagram) { in_flight.emplace_back(&*end, std::vector(datagram.begin(), datagram.end())); };
  };
  client.emplace(*protocol::make_ssl_context(true), Dtls::Side::client, to(server));
  server.emplace(*dtls_, Dtls::Side::server, to(client));
  for (client->next_packet(); !in_flight.empty(); in_flight.pop_front()) {
    const auto& [end, datagram] = in_flight.front();
    end->feed(datagram);
    end->next_packet();
  }
  if (client->established()) return;
  throw std::runtime_error("DTLS cannot use it (" + (server->closed() ? server->error() : client->error()) +
                           "); use a key that is RSA, P-256 or P-384");
}

std::string Identity::date_problem() const {
  const std::string own = date_problem_of(*SSL_CTX_get0_certificate(tls_.get()));
  if (!own.empty()) return "the certificate " + own;
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(tls_.get(), static_cast<void*>(&chain));
  for (int at = 0; at < sk_X509_num(chain); ++at) {
    const std::string issuers = date_problem_of(*sk_X509_value(chain, at));
    if (!issuers.empty()) return "a certificate in the chain " + issuers;
  }
  return {};
}

}  // namespace tickflock::host
