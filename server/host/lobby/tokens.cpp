#include "server/host/lobby/tokens.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <jwt/jwt.hpp>
#include <set>
#include <thread>

#include "protocol/wire/constants.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

constexpr std::size_t max_player_bytes = 128;
/// For "nbf" only, which a backend whose clock is a little ahead sets to its own present.
constexpr double clock_leeway_seconds = 60;
/// As seconds this is 30,000 years away, and as milliseconds it is in 2001.
constexpr double least_in_smaller_units = 1e12;
/// Several times what checking the longest token's HMAC takes.
constexpr auto wrong_signature_time = 50us;

Grant refused(std::string why) { return {.error = std::move(why)}; }

json decode_part(std::string_view part) {
  return json::parse(jwt::base64_uri_decode(part.data(), part.size()), nullptr, false);
}

/// The library compares HMACs with ==, whose time could tell how much of a guess was right. So every wrong one is
/// answered after the same time.
bool is_signed_with(const TokenKey& key, std::string_view signed_part, std::string_view signature) {
  const Time answer_time = Clock::now() + wrong_signature_time;
  const jwt::jwt_header header(jwt::str_to_alg(key.algorithm));
  const bool right = jwt::jwt_signature(key.text).verify(header, signed_part, signature).first;
  if (!right) std::this_thread::sleep_until(answer_time);
  return right;
}

/// Some backends write times in milliseconds or less. Read as seconds, such a token would never expire.
double in_seconds(double time) {
  while (time >= least_in_smaller_units) time /= 1000;
  return time;
}

/// RFC 7519, 4.1.3: it is one text, or a list of them.
bool names_audience(const json& claim, const std::string& audience) {
  return claim.is_array() ? std::ranges::count(claim, json(audience)) != 0 : claim == audience;
}

Grant read_claims(const json& claims, double now) {
  const json expiry = claims.value("exp", json());
  const json start = claims.value("nbf", json(0));
  const json player = claims.value("sub", claims.value("player", json()));
  const json room = claims.value("room", json());
  if (!expiry.is_number()) return refused("the token has no expiry (exp)");
  if (in_seconds(expiry.get<double>()) <= now) return refused("the token has expired");
  if (!start.is_number() || in_seconds(start.get<double>()) > now + clock_leeway_seconds)
    return refused("the token is not valid yet");
  if (!room.is_null() && !room.is_string()) return refused("the token's room is not a text");
  const std::string account = player.is_string() ? player.get<std::string>() : player.dump();
  if (!(player.is_string() || player.is_number_integer()) || account.empty() || account.size() > max_player_bytes) {
    return refused(fmt::format("the token must name its player (sub) in 1 to {} bytes", max_player_bytes));
  }
  Grant grant{account, room.is_null() ? "" : room.get<std::string>(), ""};
  for (const auto& [name, value] : claims.items())
    grant.claims[name] = value.is_string() ? value.get<std::string>() : value.dump();
  return grant;
}

}  // namespace

std::string make_token(const std::string& secret, const std::string& player, const std::string& room,
                       const std::string& audience, std::chrono::system_clock::time_point expiry,
                       const TextMap& options, const TextMap& claims) {
  jwt::jwt_object token{jwt::params::algorithm("HS256"), jwt::params::secret(secret)};
  for (const auto& [name, value] : claims) token.add_claim(name, value);
  if (!options.empty()) token.add_claim("options", json(options));
  token.add_claim("sub", player).add_claim("exp", expiry);
  if (!room.empty()) token.add_claim("room", room);
  if (!audience.empty()) token.add_claim("aud", audience);
  return token.signature();
}

// The library's decode() would do more of this, but it refuses a list of audiences and the type "at+jwt", both of which
// sign-in services use.
Grant TokenChecker::check(std::string_view token, std::chrono::system_clock::time_point now) const {
  if (token.empty()) return refused("this server needs a join token");
  if (token.size() > protocol::max_token_bytes)
    return refused(fmt::format("the token is longer than {} bytes", protocol::max_token_bytes));
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
  if (std::ranges::count(token, '.') != 2 || token.find_first_not_of(alphabet) != std::string_view::npos)
    return refused("the token is not a JWT");
  const std::string_view signed_part = token.substr(0, token.rfind('.'));
  const std::string_view signature = token.substr(signed_part.size() + 1);
  const json header = decode_part(signed_part.substr(0, token.find('.')));
  if (!header.is_object()) return refused("the token is not a JWT");

  const auto fits = [&](const TokenKey& key) { return header.value("alg", json()) == key.algorithm; };
  if (std::ranges::none_of(keys_, fits) || header.contains("crit")) {
    std::set<std::string> algorithms;
    for (const TokenKey& key : keys_) algorithms.insert(key.algorithm);
    return refused(fmt::format("the token must be signed with {}", fmt::join(algorithms, " or ")));
  }
  const auto signs = [&](const TokenKey& key) { return fits(key) && is_signed_with(key, signed_part, signature); };
  if (signature.empty() || std::ranges::none_of(keys_, signs)) return refused("the token's signature is wrong");

  const json claims = decode_part(signed_part.substr(token.find('.') + 1));
  if (!claims.is_object()) return refused("the token's claims are not a JSON object");
  if (!audience_.empty() && !names_audience(claims.value("aud", json()), audience_))
    return refused("the token is not for this server (aud)");
  if (audience_.empty() && claims.contains("aud") && !warned_of_audience_.exchange(true))
    spdlog::warn(
        "a token names an audience (aud), which is not checked; set --token-audience to refuse other services' tokens");
  return read_claims(claims, std::chrono::duration<double>(now.time_since_epoch()).count());
}

}  // namespace tickflock::host
