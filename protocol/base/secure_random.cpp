#include "protocol/base/secure_random.hpp"

#include <unistd.h>

#include <array>
#include <bit>
#include <stdexcept>

namespace tickflock::protocol {

void secure_random(std::span<std::uint8_t> out) {
  if (getentropy(out.data(), out.size()) != 0) throw std::runtime_error("the system gives no random bytes");
}

std::uint64_t secure_random() {
  std::array<std::uint8_t, 8> bytes{};
  secure_random(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace tickflock::protocol
