#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <tickflock/detail/utf8.hpp>

namespace tickflock::detail {

bool is_utf8(std::string_view text) {
  static constexpr std::array<std::uint32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  while (!text.empty()) {
    const auto lead = static_cast<std::uint8_t>(text.front());
    const auto ones = static_cast<std::size_t>(std::countl_one(lead));
    if (ones == 1 || ones > std::min<std::size_t>(4, text.size())) return false;
    std::uint32_t point = lead & (0x7FU >> ones);
    for (std::size_t at = 1; at < ones; ++at) {
      const auto next = static_cast<std::uint8_t>(text[at]);
      if ((next & 0xC0U) != 0x80U) return false;
      point = (point << 6U) | (next & 0x3FU);
    }
    if (point < smallest.at(ones) || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF)) return false;
    text.remove_prefix(std::max<std::size_t>(ones, 1));
  }
  return true;
}

}  // namespace tickflock::detail
