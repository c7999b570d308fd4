#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "server/replication/block_writer.hpp"

namespace tickflock::replication {

/// What the blocks that one client is sent are made of.
struct BlockSplit {
  /// Their values, by the replicated components' numbers.
  std::vector<std::uint64_t> component_bits;
  /// With the ids and seats that say whose values those are.
  std::uint64_t bytes = 0;
};

/// Has each block written once in a tick, for all the clients that need it.
///
/// While several threads send, each has a *helper* Encoder of its own. It reads the blocks that the main one has
/// prepared, and keeps to itself any others that it has to write. So they share only one atomic flag.
class Encoder {
 public:
  /// With `main` it is a helper.
  Encoder(const Schema& schema, const Rows& rows, std::uint32_t history_depth, const Encoder* main = nullptr)
      : main_(main != nullptr ? *main : *this),
        rows_(rows),
        component_count_(schema.layout().components.size()),
        history_depth_(history_depth),
        common_age_(rows.lined_components != 0 ? 1 : rounded_age),
        writer_(schema, rows, history_depth) {}

  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  /// In a tick that `is_measured`, each block is kept behind a count of bits for every component. So however many
  /// clients share a block, it is still written once.
  void begin_tick(Tick tick, bool is_measured) {
    tick_ = tick;
    measured_components_ = is_measured ? component_count_ : 0;
    used_ = 0;
    variants_.clear();
    variants_shown_.clear();
  }

  /// What brings a client from `age` versions ago to now. At age 0 it has none. Empty if nothing that all viewers are
  /// sent has changed. Valid until the next call.
  Bytes block(Chunk& chunk, std::uint32_t age) {
    if (age >= history_depth_ && chunk.lone) [[unlikely]]
      return block(chunk, age, {});
    age = shared_age(chunk, age);
    const std::atomic_ref is_wanted(chunk.common_age_wanted);
    if (age == common_age_ && !is_wanted.load(std::memory_order_relaxed))
      is_wanted.store(true, std::memory_order_relaxed);
    return chunk.encoded.has(tick_, age) ? main_.bytes(chunk.encoded.places[age]) : encode(chunk, age);
  }

  /// The same with some of the chunk's secrets.
  Bytes block(Chunk& chunk, std::uint32_t age, const Disclosure& secrets);

  /// Adds the last block that it gave, if this tick is measured.
  void add_to(BlockSplit& split, Bytes block) const;

  /// Says that block() is about to be called, so that the memory is fetched meanwhile.
  /// Returns whether that block is encoded already.
  bool prefetch(const Chunk& chunk, std::uint32_t age) const {
    age = shared_age(chunk, age);
    const bool is_encoded = chunk.encoded.has(tick_, age);
    if (is_encoded) fetch(main_.arena_.data() + chunk.encoded.places[age].offset);
    return is_encoded;
  }

  /// Starts fetching what encoding the chunk will read.
  void prefetch_entities(const Chunk& chunk) const {
    fetch(chunk.subscribers.data());
    if (chunk.shared_streak == 0) return;
    for (std::uint32_t back = 0; back < common_age_; ++back) chunk.history.prefetch(chunk.version - back);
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
    const bool is_busy = common_age_ == 1 || chunk.shared_streak >= common_age_;
    if (is_busy && std::exchange(chunk.common_age_wanted, false)) encode(chunk, common_age_);
  }

  [[nodiscard]] std::uint64_t blocks_encoded() const { return blocks_encoded_; }

 private:
  static constexpr std::uint32_t rounded_age = 3;

  /// A block from an older baseline serves a newer one too. Clients acknowledge every third tick or so, each at its
  /// own moment, so rounding up to that makes one block serve nearly all of them, for a few more bits. Clients that
  /// follow lines mostly have the same few ages without that.
  [[nodiscard]] std::uint32_t shared_age(const Chunk& chunk, std::uint32_t age) const {
    if (age >= history_depth_) return 0;
    if (age <= rounded_age && common_age_ == 1) return age;
    const std::uint32_t rounded = (age + rounded_age - 1) / rounded_age * rounded_age;
    return rounded <= chunk.shared_streak ? rounded : age;
  }

  void prefetch_words(std::uint32_t slot) const {
    fetch(rows_.words_of(slot));
    fetch(reinterpret_cast<const char*>(rows_.words_of(slot + 1)) - 1);
  }

  [[nodiscard]] Bytes bytes(EncodedBlocks::Place block) const { return {arena_.data() + block.offset, block.size}; }

  /// A block that not every client of its age gets.
  struct Variant {
    std::uint32_t age;
    Seats changed_seats;
    std::uint64_t changed_components;
    /// Where its disclosure's `shown` is in variants_shown_, and how long.
    std::size_t first_shown, shown_count;
    EncodedBlocks::Place block;
    /// The chunk's variant before it, as EncodedBlocks::variants counts.
    std::uint32_t previous;
  };

  /// Those of this tick that this Encoder has written.
  EncodedBlocks& own_blocks(Chunk& chunk);
  [[nodiscard]] bool serves(const Variant& variant, std::uint32_t age, const Disclosure& secrets) const;
  Bytes encode(Chunk& chunk, std::uint32_t age);
  /// At the arena's end, where the next one overwrites it unless `used_` is moved on.
  EncodedBlocks::Place write(Chunk& chunk, std::uint32_t age, const Disclosure* secrets);

  const Encoder& main_;
  const Rows& rows_;
  std::size_t component_count_, measured_components_ = 0;
  std::uint32_t history_depth_;
  /// The age that most clients of a chunk are.
  std::uint32_t common_age_;
  BlockWriter writer_;
  Tick tick_ = 0;
  std::vector<std::uint8_t> arena_;
  std::size_t used_ = 0;
  std::uint64_t blocks_encoded_ = 0;
  std::vector<Variant> variants_;
  std::vector<Seats> variants_shown_;
  /// A helper's, by the chunks' numbers.
  std::vector<EncodedBlocks> helpers_blocks_;
};

}  // namespace tickflock::replication
