#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Writes blocks, each once in a tick for all the clients that need it.
class Encoder {
 public:
  /// A chunk's entities, and the set of seats in front of them.
  static constexpr std::size_t max_block_bytes = detail::max_entity_bytes + 16;

  Encoder(const Schema& schema, const Rows& rows, std::uint32_t history_depth)
      : schema_(schema), rows_(rows), history_depth_(history_depth) {}

  void begin_tick(Tick tick) {
    tick_ = tick;
    used_ = 0;
  }

  /// What brings a client from `age` versions ago to now; at age 0, or beyond the history, the full block.
  /// Empty if nothing that this player may see has changed. Valid until the next call.
  Bytes block(Chunk& chunk, std::uint32_t age, PlayerId player) {
    age = shared_age(chunk, age);
    chunk.common_age_wanted = chunk.common_age_wanted || age == common_age;
    if (chunk.with_secrets != 0 || chunk.encoded_tick != tick_ || ((chunk.encoded_ages >> age) & 1U) == 0) {
      return encode(chunk, age, player);
    }
    return bytes(chunk.encoded[age]);
  }

  /// Says that block() is about to be called, so that the memory is fetched meanwhile.
  /// Returns whether that block is encoded already.
  bool prefetch(const Chunk& chunk, std::uint32_t age) const {
    age = shared_age(chunk, age);
    const bool is_encoded = chunk.encoded_tick == tick_ && ((chunk.encoded_ages >> age) & 1U) != 0;
    if (is_encoded) fetch(arena_.data() + chunk.encoded[age].offset);
    return is_encoded;
  }

  /// Starts fetching what encoding the chunk will read.
  void prefetch_entities(const Chunk& chunk) const {
    fetch(chunk.subscribers.data());
    if (chunk.shared_streak == 0) return;
    for (std::uint32_t back = 0; back < common_age; ++back) chunk.history.prefetch(chunk.version - back);
    protocol::for_each_bit(chunk.occupied, [&](std::uint32_t seat) { prefetch_words(chunk.slots[seat]); });
  }

  /// Likewise for a full block.
  void prefetch_whole(const Chunk& chunk) const {
    protocol::for_each_bit(chunk.occupied, [&](std::uint32_t seat) {
      fetch(&rows_.rows[chunk.slots[seat]]);
      prefetch_words(chunk.slots[seat]);
    });
  }

  /// Encodes ahead of time the block that most interests of a busy chunk will ask for, if they did in the last tick.
  void prepare(Chunk& chunk) {
    if (chunk.shared_streak >= common_age && std::exchange(chunk.common_age_wanted, false))
      encode(chunk, common_age, 0);
  }

  [[nodiscard]] std::uint64_t blocks_encoded() const { return blocks_encoded_; }

 private:
  static constexpr std::uint32_t common_age = 3;

  /// A block from an older baseline serves a newer one too. Clients acknowledge every third tick or so, each at its
  /// own moment, so rounding up to that makes one block serve nearly all of them, for a few more bits.
  [[nodiscard]] std::uint32_t shared_age(const Chunk& chunk, std::uint32_t age) const {
    if (age >= history_depth_) return 0;
    const std::uint32_t rounded = (age + common_age - 1) / common_age * common_age;
    return rounded <= chunk.shared_streak ? rounded : age;
  }

  void prefetch_words(std::uint32_t slot) const {
    fetch(rows_.words_of(slot));
    fetch(reinterpret_cast<const char*>(rows_.words_of(slot + 1)) - 1);
  }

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
  std::uint32_t history_depth_;
  Tick tick_ = 0;
  std::vector<std::uint8_t> arena_;
  std::size_t used_ = 0;
  std::uint64_t blocks_encoded_ = 0;
  // What changed since the baseline of the block being written.
  std::array<Seats, 1 + detail::max_replicated_components> seats_{};
  std::array<std::uint32_t, detail::max_replicated_fields> travel_{};
};

}  // namespace tickflock::replication
