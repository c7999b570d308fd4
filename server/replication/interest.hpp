#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tickflock/ecs/detail/bitset.hpp>
#include <vector>

#include "protocol/base/ring.hpp"
#include "server/replication/backlog.hpp"
#include "server/replication/block_stream.hpp"
#include "server/replication/replicator.hpp"
#include "server/replication/trust.hpp"

namespace tickflock::replication {

/// What one connection sees and holds. It knows each chunk by a handle, and its *baseline*: the version last
/// acknowledged.
///
/// A chunk is pending from when it changes until its newest version is its baseline, and a pending chunk is sent
/// in every tick that has room. So a lost packet needs no detection, and nothing waits for one. On a connection that
/// follows lines, Trust moves baselines on ahead of the acknowledgements.
class Interest {
 public:
  /// `view` is what the client asks for. Large blocks go into `stream`.
  Interest(Replicator& replicator, PlayerId player, const Rect& view, protocol::StreamSender& stream);
  Interest(const Interest&) = delete;
  Interest& operator=(const Interest&) = delete;
  ~Interest();

  /// From now on it gains no chunks, and its player may have another interest. Unlike destroying it, this is always
  /// quick.
  void stop_following();
  /// After that, lets go of up to `most` of its handles, and returns how many. With none left it is quick to destroy.
  std::size_t shed(std::size_t most);

  /// Takes effect in grant_request(): at once, unless the last move was a costly one or the game sets the view.
  void request_view(const Rect& view) {
    requested_view_ = view;
    has_request_ = true;
  }
  /// Whether grant_request() has anything to do, now or later.
  [[nodiscard]] bool has_request() const { return has_request_ && !game_sets_view_; }
  /// It changes the chunks' subscribers, so unlike what follows it must not run beside another Interest's calls.
  void grant_request();
  [[nodiscard]] const Rect& view() const { return view_; }

  /// Lines up the pending chunks. If they may not all fit, those near the view's centre or long unsent go first.
  /// `encoder` is this thread's.
  void begin_tick(Tick tick, bool prioritise, Encoder& encoder);
  /// Fills a packet's state with the next blocks that fit, and returns how many bytes that took.
  std::size_t write(std::span<std::uint8_t> out, std::uint64_t sequence,
                    std::size_t max_blocks = std::numeric_limits<std::size_t>::max());
  [[nodiscard]] bool has_more() const { return next_ < queue_.size(); }
  /// Whether this tick's packets bring the client fully up to date.
  [[nodiscard]] bool complete() const { return !has_more() && !held_back_; }

  /// Unless this is 0, they do so only together with this much of the stream.
  [[nodiscard]] std::uint64_t needs_stream() const { return large_ && !large_->is_idle() ? large_->end() : 0; }

  /// After a complete tick that the client can read at once, and whose packets these were.
  void end_whole_tick(std::uint64_t first_sequence, std::uint64_t last_sequence);
  /// The last packet of the whole tick that blocks rely on; 0 if they rely only on what is acknowledged.
  [[nodiscard]] std::uint64_t relied_on() const { return presumed_count_ != 0 ? trust_->presumed() : 0; }
  /// Whether the client may be following a line that moves.
  [[nodiscard]] bool is_in_motion() const;

  /// Bit i of `applied` stands for packet `newest` - i. Every earlier packet counts as lost.
  void acknowledge(std::uint64_t newest, std::uint64_t applied);

  /// Whether this entity is in one of its chunks now.
  [[nodiscard]] bool holds(ecs::EntityId id) const;
  /// The same for every slot at once. In a large world this is far quicker, since it reads no chunk out of sight.
  [[nodiscard]] std::vector<bool> held_slots() const;
  /// How many entity updates there have been in its chunks. Those along lines are reckoned from their paces.
  [[nodiscard]] std::uint64_t updates() const {
    return updates_ + (((pace_ * replicator_.round()) - paced_earlier_) / detail::full_pace);
  }
  /// It has used every handle, so it can no longer be kept right.
  [[nodiscard]] bool exhausted() const { return exhausted_; }

  /// The blocks that it sends are added to `split`, unless that is null. Call it before every tick that is to count.
  void measure(BlockSplit* split) {
    split_ = split;
    replicator_.wants_measuring |= split != nullptr;
  }
  [[nodiscard]] const Replicator& replicator() const { return replicator_; }

  /// Says whether it has nothing to send, now and until is_stirred().
  [[nodiscard]] bool come_to_rest();
  [[nodiscard]] bool is_stirred() const { return is_stirred_; }

  /// Starts fetching what the next call will read, in two steps, of which the second reads what the first has fetched.
  void prefetch();
  void prefetch_pending() const;

  // For the Replicator and its Seating.
  /// Does nothing unless the chunk's gate admits this player.
  void subscribe(Chunk& chunk);
  void unsubscribe(std::uint32_t handle);
  /// The chunk has another cell or gate, and may be out of sight now.
  void follow_chunk(std::uint32_t handle);
  /// Takes up the groups and the view that the game has given the player.
  void follow_sight();
  /// If that changed the groups.
  void review_all_secrets();
  /// After wake(), for a chunk that is lone or whose secrets at these seats may be for other viewers now.
  void review(std::uint32_t handle, Seats seats);
  void wake(std::uint32_t handle, std::uint32_t updates) {
    mark_pending(handle);
    updates_ += updates;
  }
  /// For the rounds after this one. The sums wrap, so a pace may fall too.
  void change_pace(std::int32_t change, Tick round) {
    pace_ += static_cast<std::uint64_t>(change);
    paced_earlier_ += static_cast<std::uint64_t>(change) * round;
  }

 private:
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  /// Versions wrap.
  static bool is_later(std::uint32_t version, std::uint32_t other) {
    return static_cast<std::int32_t>(version - other) > 0;
  }

  struct Known {
    /// Null once the client has to drop it.
    Chunk* chunk = nullptr;
    /// Packets before this one spoke of the handle's earlier use.
    std::uint64_t first_sequence = 0;
    std::uint64_t sent_sequence = 0;
    std::uint32_t baseline = 0, sent_version = 0;
    std::uint32_t place_in_chunk = 0;
    bool has_baseline = false;
    bool sent_large : 1 = false;
    /// The client has been sent some of its secrets. Until then, Disclosures need not be asked.
    bool has_secrets : 1 = false;
    /// Its block is for the stream, and waits for room there.
    bool needs_stream : 1 = false;
    bool is_lone : 1 = false;
    /// It is in `presumed_`.
    bool is_presumed : 1 = false;
    /// How many of its blocks are in the stream.
    std::uint8_t streamed = 0;

    /// How many versions behind the client may be; 0 if it has none.
    [[nodiscard]] std::uint32_t age() const { return has_baseline ? chunk->version - baseline : 0; }
    /// The newest version is its baseline, the client is presumed to have dropped it, or the handle is not in use.
    [[nodiscard]] bool settled() const {
      return chunk != nullptr ? has_baseline && baseline == chunk->version : has_baseline || first_sequence == never;
    }
    void raise_baseline(std::uint32_t version) {
      if (!has_baseline || is_later(version, baseline)) baseline = version;
      has_baseline = true;
    }
  };
  struct SentBlock {
    std::uint32_t handle, version;
  };
  struct SentPacket {
    std::uint64_t sequence;
    std::size_t blocks;
  };

  void mark_pending(std::uint32_t handle) {
    pending_.set(handle);
    is_stirred_ = true;
  }
  void move_view(const Rect& view);
  [[nodiscard]] detail::Viewer viewer() const { return {player_, groups_, is_onlooker_}; }
  [[nodiscard]] bool sees(const Chunk& chunk) const;
  void change_groups(std::span<const GroupId> groups);
  void give_up_own_view();
  std::size_t subscribe_all(std::span<Chunk* const> chunks);
  std::size_t leave_all_but(const CellRange& cells);
  void leave_subscribers(Known& known);
  void release(std::uint32_t handle);
  void line_up_pending();
  void put_pending_in_backlog();
  void advance();
  void line_up_from_backlog();
  void stream_large_blocks(Tick tick);
  void offer_to_stream(std::uint32_t handle, Tick tick);
  Bytes encode(std::uint32_t handle, std::uint32_t age);
  bool has_changed_since_sent(std::uint32_t handle);
  Bytes block_for(std::uint32_t handle);
  void confirm(const SentBlock& block, std::uint64_t sequence);
  void give_up_on(const SentBlock& block, std::uint64_t sequence);
  void presume_up_to(std::uint64_t sequence);
  void take_back(std::uint32_t handle);
  void take_back_presumed();
  void stop_presuming(std::uint32_t handle);

  bool is_stirred_ = true, has_request_ = true, game_sets_view_ = false;
  std::uint64_t updates_ = 0;
  /// Those in the backlog need not be in here too.
  ecs::detail::Bitset pending_;
  /// The sum of its chunks' paces, and what that would have come to in the rounds before each of them counted.
  std::uint64_t pace_ = 0, paced_earlier_ = 0;
  Replicator& replicator_;
  Encoder* encoder_ = nullptr;
  BlockSplit* split_ = nullptr;
  PlayerId player_;
  std::vector<Known> known_;
  std::vector<std::uint32_t> queue_;
  std::size_t next_ = 0;
  bool held_back_ = false, exhausted_ = false, prioritising_ = false, following_ = true;
  std::uint64_t next_sequence_ = 1, newest_acknowledged_ = 0;
  protocol::Ring<SentPacket> sent_packets_;
  protocol::Ring<SentBlock> sent_blocks_;

  /// Only on a connection that follows lines.
  std::optional<Trust> trust_;
  /// How many of those sent, from the oldest, are presumed to arrive.
  std::size_t presumed_packets_ = 0, presumed_blocks_ = 0;
  /// The handles whose baselines are presumed and not acknowledged, and how many.
  ecs::detail::Bitset presumed_;
  std::size_t presumed_count_ = 0;
  /// By handle: the baseline to fall back to.
  std::vector<std::optional<std::uint32_t>> acknowledged_;

  /// Null unless the game has secrets, and until there is a lone chunk in sight.
  std::unique_ptr<Disclosures> disclosures_;
  std::unique_ptr<BlockStream> large_;
  bool has_new_groups_ = false, is_onlooker_ = false;

  protocol::StreamSender& stream_;
  std::vector<GroupId> groups_;
  Rect view_ = detail::no_view, requested_view_;
  Tick next_move_round_ = 0;
  CellRange cells_;
  std::vector<std::uint32_t> spare_handles_;
  std::size_t drops_ = 0, most_live_ = 0;
  Quadtree::Listing listing_;
  /// The handles whose chunks are in a square of the world, and for each of those, which square.
  ecs::detail::Bitset in_world_;
  std::vector<Place> places_;
  Backlog backlog_;
};

}  // namespace tickflock::replication
