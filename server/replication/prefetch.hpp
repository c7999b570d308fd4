#pragma once

namespace tickflock::replication {

/// Starts bringing this memory into the cache. The address need not be valid.
inline void fetch(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one that does nothing, and drops the calls to it.
  asm volatile("");
}

}  // namespace tickflock::replication
