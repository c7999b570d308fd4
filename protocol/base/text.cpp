#include "protocol/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tickflock/detail/utf8.hpp>

namespace tickflock::protocol {

std::string printable(std::string_view text, std::size_t max_bytes) {
  const std::string_view kept = detail::clip(text, max_bytes);
  // U+0080 to U+009F are controls too, and begin with this byte.
  const bool plain = detail::is_utf8(kept) && kept.find('\xC2') == std::string_view::npos;
  std::string safe;
  for (const char letter : kept) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !plain)) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += letter;
    }
  }
  return kept.size() < text.size() ? safe + "..." : safe;
}

bool is_room_name(std::string_view name) {
  return !name.empty() && name.size() <= max_room_name_bytes && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
  });
}

}  // namespace tickflock::protocol
