#pragma once

#include <cstdint>
#include <tickflock/schema.hpp>

#include "server/host/storage/world_changes.hpp"

namespace tickflock::storage {

/// XXH3, 64 bits.
std::uint64_t hash(Bytes bytes, std::uint64_t seed);

/// Of the random state, the entities' ids, and the exact value of every field that `recorded` has. So a game that has
/// gained fields or components since still matches its old recordings, as long as it treats the rest alike.
std::uint64_t checksum(const sim::State& state, const Schema& own, const Schema& recorded);
/// Likewise, of only what has changed.
std::uint64_t checksum(const EntityChanges& changes, const Schema& own, const Schema& recorded);

}  // namespace tickflock::storage
