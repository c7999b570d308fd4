#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "server/host/lobby/token_keys.hpp"
#include "server/host/room/join.hpp"

// Join tokens: JWTs with the claims "sub" (the player), "exp" and, if it is for one room only, "room". That room's
// options are the claim "options".
namespace tickflock::host {

/// Signed with HS256. An empty room, audience or set of room options is left out. `claims` are any others.
std::string make_token(const std::string& secret, const std::string& player, const std::string& room,
                       const std::string& audience, std::chrono::system_clock::time_point expiry,
                       const TextMap& options = {}, const TextMap& claims = {});

class TokenChecker {
 public:
  /// With an `audience`, a token's "aud" must name it.
  TokenChecker(std::vector<TokenKey> keys, std::string audience)
      : keys_(std::move(keys)), audience_(std::move(audience)) {}

  /// Its errors never quote the token. From any thread.
  [[nodiscard]] Grant check(std::string_view token, std::chrono::system_clock::time_point now) const;

 private:
  std::vector<TokenKey> keys_;
  std::string audience_;
  mutable std::atomic<bool> warned_of_audience_ = false;
};

}  // namespace tickflock::host
