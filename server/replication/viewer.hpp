#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <tickflock/ecs/detail/bitset.hpp>
#include <vector>

#include "protocol/ring.hpp"
#include "server/replication/replicator.hpp"

namespace tickflock::replication {

/// What one connection sees and holds. It knows each chunk by a handle, and the version of it last acknowledged.
///
/// A chunk is pending from when it changes until its newest version is acknowledged, and a pending chunk is sent
/// in every tick that has room. So a lost packet needs no detection, and nothing waits for one.
class Viewer {
 public:
  Viewer(Replicator& replicator, PlayerId player, const Rect& view);
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;
  ~Viewer();

  /// Takes effect in begin_tick(): at once, unless the last move was a costly one.
  void request_view(const Rect& view) { requested_view_ = view; }
  [[nodiscard]] const Rect& view() const { return view_; }

  /// Lines up the pending chunks. If they may not all fit, those near the view's centre or long unsent go first.
  void begin_tick(bool prioritise);
  /// Fills a packet's state with the next blocks that fit, and returns how many bytes that took.
  std::size_t write(std::span<std::uint8_t> out, std::uint64_t sequence);
  [[nodiscard]] bool has_more() const { return next_ < queue_.size(); }
  /// Whether this tick's packets bring the client fully up to date.
  [[nodiscard]] bool complete() const { return !has_more() && !held_back_; }

  /// Bit i of `applied` stands for packet `newest` - i. Every earlier packet counts as lost.
  void acknowledge(std::uint64_t newest, std::uint64_t applied);

  /// How many entity updates there have been in its chunks.
  [[nodiscard]] std::uint64_t updates() const { return updates_; }
  /// It has used every handle, so it can no longer be kept right.
  [[nodiscard]] bool exhausted() const { return exhausted_; }

  /// Starts fetching what the next call will read.
  void prefetch() const {
    constexpr std::size_t most = 32;
    for (std::size_t at = 0; at < std::min(known_.size(), most); ++at) __builtin_prefetch(&known_[at]);
    __builtin_prefetch(queue_.data());
  }

  // For the Replicator.
  void subscribe(Chunk& chunk);
  void unsubscribe(std::uint32_t handle);
  void wake(std::uint32_t handle, std::uint32_t updates) {
    pending_.set(handle);
    updates_ += updates;
  }

 private:
  struct Known {
    /// Null once the client has to drop it.
    Chunk* chunk = nullptr;
    /// Packets before this one spoke of the handle's earlier use.
    std::uint64_t first_sequence = 0;
    std::uint64_t sent_sequence = 0;
    std::uint32_t sent_round = 0;
    std::uint32_t acknowledged_version = 0, sent_version = 0;
    std::uint32_t place_in_chunk = 0;
    bool acknowledged = false;
    bool sent_large = false;

    /// How many versions behind the client may be; 0 if it has none.
    [[nodiscard]] std::uint32_t age() const { return acknowledged ? chunk->version - acknowledged_version : 0; }
  };
  struct SentBlock {
    std::uint32_t handle, version;
  };
  struct SentPacket {
    std::uint64_t sequence;
    std::size_t blocks;
  };

  void move_view(const Rect& view);
  std::size_t enter(Cell& cell);
  std::size_t leave(Cell& cell);
  void release(std::uint32_t handle);
  void rank_queue();
  [[nodiscard]] float priority(std::uint32_t handle) const;
  Bytes block_for(std::uint32_t handle);
  void confirm(const SentBlock& block, std::uint64_t sequence);

  ecs::detail::Bitset pending_;
  std::uint64_t updates_ = 0;
  Replicator& replicator_;
  PlayerId player_;
  std::vector<Known> known_;
  std::vector<std::uint32_t> queue_;
  std::size_t next_ = 0;
  bool held_back_ = false, exhausted_ = false;
  std::uint64_t next_sequence_ = 1, newest_acknowledged_ = 0;
  protocol::Ring<SentPacket> sent_packets_;
  protocol::Ring<SentBlock> sent_blocks_;

  Rect view_;
  std::optional<Rect> requested_view_;
  Tick next_move_round_ = 0;
  CellRange cells_;
  std::vector<std::uint32_t> spare_handles_;
  std::size_t drops_ = 0, most_live_ = 0;
  std::vector<std::pair<float, std::uint32_t>> ranking_;
};

}  // namespace tickflock::replication
