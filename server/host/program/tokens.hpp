#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "server/host/room/join.hpp"

// Join tokens: HS256 JWTs with the claims "sub" (the player), "exp" and, if it is for one room only, "room".
namespace tickflock::host {

/// Throws cli::UsageError if it is unreadable or too short to resist guessing.
std::string read_join_secret(const std::string& path);

std::string make_token(const std::string& secret, const std::string& player, const std::string& room,
                       std::chrono::system_clock::time_point expiry);

/// Its errors never quote the token.
Grant check_token(std::string_view token, const std::string& secret, std::chrono::system_clock::time_point now);

}  // namespace tickflock::host
