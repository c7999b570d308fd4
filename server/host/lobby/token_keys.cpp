#include "server/host/lobby/token_keys.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "protocol/base/text.hpp"
#include "protocol/secure/tls.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

using Key = protocol::PrivateKey;

// RFC 7518, 3.2 and 3.3.
constexpr std::size_t min_secret_bytes = 32;
constexpr int min_rsa_bits = 2048;
/// A token is tried with each, and a sign-in service has two or three while it changes them.
constexpr std::size_t max_public_keys = 8;
constexpr std::size_t max_file_bytes = 65536;

/// Null if the block is of another kind, or damaged.
Key key_in(std::string_view label, const unsigned char* der, long size) {
  if (label == PEM_STRING_PUBLIC) return Key(d2i_PUBKEY(nullptr, &der, size));
  if (label == PEM_STRING_RSA_PUBLIC) return Key(d2i_PublicKey(EVP_PKEY_RSA, nullptr, &der, size));
  const protocol::Certificate certificate(label == PEM_STRING_X509 ? d2i_X509(nullptr, &der, size) : nullptr);
  return Key(certificate ? X509_get_pubkey(certificate.get()) : nullptr);
}

/// Empty if there is none.
std::string algorithm_for(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") == 1 && EVP_PKEY_get_bits(&key) >= min_rsa_bits) return "RS256";
  std::array<char, 64> curve{};
  EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr);
  return std::string_view(curve.data()) == SN_X9_62_prime256v1 ? "ES256" : "";
}

}  // namespace

std::string read_join_secret(const std::string& path) {
  std::string secret = os::read_secret_file("--join-secret-file", path);
  if (secret.size() < min_secret_bytes) {
    throw os::UsageError(fmt::format(
        "--join-secret-file {}: the secret must have at least {} bytes; make one with: openssl rand -hex 32", path,
        min_secret_bytes));
  }
  return secret;
}

std::vector<TokenKey> read_public_keys(const std::string& path) {
  const std::string flag = "--join-public-key-file";
  const auto wrong = [&](const std::string& why) {
    return os::UsageError(fmt::format("{} {}: {}", flag, protocol::printable(path), why));
  };
  const std::string text = os::read_text_file(flag, path, max_file_bytes);
  const protocol::Bio in = protocol::read_from(text);
  std::vector<TokenKey> keys;
  char* label = nullptr;
  char* header = nullptr;
  unsigned char* der = nullptr;
  ERR_clear_error();
  for (long size = 0; PEM_read_bio(in.get(), &label, &header, &der, &size) == 1;) {
    const Key key = key_in(label, der, size);
    const std::string kind = protocol::printable(label);
    for (void* memory : std::initializer_list<void*>{label, header, der}) OPENSSL_free(memory);
    if (!key) throw wrong("its " + kind + " is no usable public key or certificate");
    const std::string algorithm = algorithm_for(*key);
    if (algorithm.empty()) throw wrong(fmt::format("a key must be RSA of at least {} bits, or P-256", min_rsa_bits));
    const protocol::Bio out(BIO_new(BIO_s_mem()));
    PEM_write_bio_PUBKEY(out.get(), key.get());
    keys.push_back({algorithm, protocol::written_to(*out)});
  }
  const bool at_the_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string reason = protocol::ssl_error();
  if (!at_the_end) throw wrong("it is damaged: " + reason);
  if (keys.empty()) throw wrong("it has no -----BEGIN PUBLIC KEY----- or certificate; a JWKS must be made into PEM");
  if (keys.size() > max_public_keys) throw wrong(fmt::format("it has more than {} keys", max_public_keys));
  return keys;
}

}  // namespace tickflock::host
