#pragma once

#include <cstddef>
#include <cstdint>

// Linking this replaces operator new with one that counts.
namespace tickflock::testing {

/// On this thread.
std::uint64_t allocation_count();

}  // namespace tickflock::testing
