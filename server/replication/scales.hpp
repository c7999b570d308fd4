#pragma once

#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// The most that the entities of a chunk may take in a full block.
inline constexpr std::uint32_t chunk_bits = detail::small_entity_bytes * 8;

/// Says how much of a chunk an entity needs.
///
/// That must not depend on its secrets, or the way that entities are seated would tell of them. So room for the small
/// secrets is kept whether an entity has them or not. There is none for the large ones, and an entity that has one gets
/// a lone chunk.
class Scales {
 public:
  Scales(const Schema& schema, const Rows& rows);

  /// Nothing if it needs a lone chunk.
  [[nodiscard]] std::optional<std::uint16_t> bits_of(const Row& row) const;

 private:
  const Schema& schema_;
  const Rows& rows_;
  std::uint64_t large_secrets_ = 0;
  std::size_t chosen_bits_ = 0, owners_bits_ = 0;
};

}  // namespace tickflock::replication
