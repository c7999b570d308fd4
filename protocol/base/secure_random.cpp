#include "protocol/base/secure_random.hpp"

#ifdef _WIN32
#include <windows.h>
// This one needs the one above.
#include <bcrypt.h>
#else
#include <unistd.h>
#endif

#include <array>
#include <bit>
#include <stdexcept>

namespace tickflock::protocol {

void secure_random(std::span<std::uint8_t> out) {
#ifdef _WIN32
  const bool failed =
      BCryptGenRandom(nullptr, out.data(), static_cast<ULONG>(out.size()), BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0;
#else
  const bool failed = getentropy(out.data(), out.size()) != 0;
#endif
  if (failed) throw std::runtime_error("the system gives no random bytes");
}

std::uint64_t secure_random() {
  std::array<std::uint8_t, 8> bytes{};
  secure_random(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace tickflock::protocol
