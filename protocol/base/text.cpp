#include "protocol/base/text.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <tickflock/detail/utf8.hpp>

namespace tickflock::protocol {

std::string printable(std::string_view text, std::size_t max_bytes) {
  namespace utf = boost::locale::utf;
  constexpr std::string_view digits = "0123456789abcdef";
  const std::string_view kept = detail::clip(text, max_bytes);
  const char* const end = kept.data() + kept.size();
  std::string safe;
  for (const char* next = kept.data(); next != end;) {
    const char* first = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, end);
    const bool is_control = letter < 0x20 || (letter >= 0x7F && letter <= 0x9F);
    if (utf::is_valid_codepoint(letter) && !is_control) {
      safe.append(first, next);
      continue;
    }
    const auto byte = static_cast<unsigned char>(*first);
    safe += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    next = first + 1;
  }
  return kept.size() < text.size() ? safe + "..." : safe;
}

bool is_room_name(std::string_view name) {
  return !name.empty() && name.size() <= max_room_name_bytes && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
  });
}

}  // namespace tickflock::protocol
