#pragma once

#include <cstddef>
#include <string_view>

namespace tickflock::detail {

bool is_utf8(std::string_view text);

/// At most `max_bytes` of a text, cut between UTF-8 characters.
inline std::string_view clip(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0U) == 0x80U) --max_bytes;
  return text.substr(0, max_bytes);
}

}  // namespace tickflock::detail
