#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Writes blocks, each once in a tick for all the clients that need it.
class Encoder {
 public:
  /// A chunk's entities, and the set of seats in front of them.
  static constexpr std::size_t max_block_bytes = Schema::max_entity_bytes + 16;

  Encoder(const Schema& schema, const Rows& rows) : schema_(schema), rows_(rows) {}

  void begin_tick(Tick tick) {
    tick_ = tick;
    used_ = 0;
  }

  /// What brings a client from `age` versions ago to now; an age of 0 asks for the full block.
  /// Empty if nothing that this player may see has changed. Valid until the next call.
  Bytes block(Chunk& chunk, std::uint32_t age, PlayerId player) {
    if (chunk.with_secrets != 0 || chunk.encoded_tick != tick_ || ((chunk.encoded_ages >> age) & 1U) == 0) {
      return encode(chunk, age, player);
    }
    return bytes(chunk.encoded[age]);
  }

  [[nodiscard]] std::uint64_t blocks_encoded() const { return blocks_encoded_; }

 private:
  [[nodiscard]] Bytes bytes(Chunk::Encoded block) const { return {arena_.data() + block.offset, block.size}; }

  Bytes encode(Chunk& chunk, std::uint32_t age, PlayerId player);
  std::size_t write_full(const Chunk& chunk, Seats own);
  std::size_t write_delta(Chunk& chunk, std::uint32_t age, Seats own);
  void write_placed(protocol::BitWriter& out, const Chunk& chunk, Seats placed, Seats own) const;
  void write_changed(protocol::BitWriter& out, const Chunk& chunk, Seats seats, const Field& field, std::size_t word,
                     std::uint64_t travel) const;
  void write_whole(protocol::BitWriter& out, const Field& field, Word word) const;

  const Schema& schema_;
  const Rows& rows_;
  Tick tick_ = 0;
  std::vector<std::uint8_t> arena_;
  std::size_t used_ = 0;
  std::uint64_t blocks_encoded_ = 0;
  // What changed since the baseline of the block being written.
  std::array<Seats, 1 + Schema::max_replicated_components> seats_{};
  std::array<std::uint32_t, Schema::max_replicated_fields> travel_{};
};

}  // namespace tickflock::replication
