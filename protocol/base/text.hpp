#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tickflock::protocol {

/// A peer's text made safe for a log or a terminal: cut to a length, with control characters and bad UTF-8 escaped.
std::string printable(std::string_view text, std::size_t max_bytes = 256);

inline constexpr std::size_t max_room_name_bytes = 32;
inline constexpr std::string_view room_name_rule = "a room's name is 1 to 32 letters, digits, - and _";

/// 1 to 32 letters, digits, '-' and '_', so that it is safe in a URL, a log and a file name.
bool is_room_name(std::string_view name);

}  // namespace tickflock::protocol
