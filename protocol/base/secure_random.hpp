#pragma once

#include <cstdint>
#include <span>

namespace tickflock::protocol {

/// From the operating system, so that nobody can guess them. At most 256 bytes at a time.
void secure_random(std::span<std::uint8_t> out);
std::uint64_t secure_random();

}  // namespace tickflock::protocol
