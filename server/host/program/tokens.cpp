#include "server/host/program/tokens.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <jwt/jwt.hpp>

#include "protocol/cli/text_file.hpp"
#include "protocol/constants.hpp"

namespace tickflock::host {
namespace {

using nlohmann::json;

/// RFC 7518, 3.2: a key is at least as long as the hash.
constexpr std::size_t min_secret_bytes = 32;
constexpr std::size_t max_player_bytes = 128;
/// For "nbf" only, which a backend whose clock is a little ahead sets to its own present.
constexpr double clock_leeway_seconds = 60;

Grant refused(std::string why) { return {.error = std::move(why)}; }

json decode_part(std::string_view part) {
  return json::parse(jwt::base64_uri_decode(part.data(), part.size()), nullptr, false);
}

std::string signature_of(std::string_view signed_part, const std::string& secret) {
  const std::string digest = jwt::HMACSign<jwt::algo::HS256>::sign(secret, signed_part).first;
  std::string text = jwt::base64_encode(digest.data(), digest.size());
  text.resize(jwt::base64_uri_encode(text.data(), text.size()));
  return text;
}

Grant read_claims(const json& claims, double now) {
  if (!claims.is_object()) return refused("the token's claims are not a JSON object");
  const json expiry = claims.value("exp", json());
  const json start = claims.value("nbf", json(0));
  const json player = claims.value("sub", claims.value("player", json()));
  const json room = claims.value("room", json());
  if (!expiry.is_number()) return refused("the token has no expiry (exp)");
  if (expiry.get<double>() <= now) return refused("the token has expired");
  if (!start.is_number() || start.get<double>() > now + clock_leeway_seconds)
    return refused("the token is not valid yet");
  if (!room.is_null() && !room.is_string()) return refused("the token's room is not a text");
  const std::string account = player.is_string() ? player.get<std::string>() : player.dump();
  if (!(player.is_string() || player.is_number_integer()) || account.empty() || account.size() > max_player_bytes) {
    return refused(fmt::format("the token must name its player (sub) in 1 to {} bytes", max_player_bytes));
  }
  return {account, room.is_null() ? "" : room.get<std::string>(), ""};
}

}  // namespace

std::string read_join_secret(const std::string& path) {
  std::string secret = cli::read_secret_file("--join-secret-file", path);
  if (secret.size() < min_secret_bytes) {
    throw cli::UsageError(fmt::format(
        "--join-secret-file {}: the secret must have at least {} bytes; make one with: openssl rand -hex 32", path,
        min_secret_bytes));
  }
  return secret;
}

std::string make_token(const std::string& secret, const std::string& player, const std::string& room,
                       std::chrono::system_clock::time_point expiry) {
  jwt::jwt_object token{jwt::params::algorithm("HS256"), jwt::params::secret(secret)};
  token.add_claim("sub", player).add_claim("exp", expiry);
  if (!room.empty()) token.add_claim("room", room);
  return token.signature();
}

// cpp-jwt does the signing. Its decode() is not used, because it compares signatures in variable time.
Grant check_token(std::string_view token, const std::string& secret, std::chrono::system_clock::time_point now) {
  if (token.empty()) return refused("this server needs a join token");
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
  if (token.size() > protocol::max_token_bytes || std::ranges::count(token, '.') != 2 ||
      token.find_first_not_of(alphabet) != std::string_view::npos) {
    return refused("the token is not a JWT");
  }
  const std::size_t first = token.find('.');
  const std::size_t second = token.rfind('.');
  const json header = decode_part(token.substr(0, first));
  if (!header.is_object()) return refused("the token is not a JWT");
  if (header.value("alg", json()) != "HS256" || header.contains("crit"))
    return refused("the token must be signed with HS256");
  const std::string expected = signature_of(token.substr(0, second), secret);
  const std::string_view given = token.substr(second + 1);
  if (expected.empty() || given.size() != expected.size() ||
      CRYPTO_memcmp(given.data(), expected.data(), expected.size()) != 0) {
    return refused("the token's signature is wrong");
  }
  return read_claims(decode_part(token.substr(first + 1, second - first - 1)),
                     std::chrono::duration<double>(now.time_since_epoch()).count());
}

}  // namespace tickflock::host
