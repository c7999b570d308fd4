#include "server/replication/interest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "protocol/base/assert.hpp"

namespace tickflock::replication {
namespace {

/// A block above this size that has not changed is sent again only once it is known to be lost.
constexpr std::size_t large_block_bytes = 256;
constexpr std::size_t max_packets_in_flight = 4096;
/// A move of the view that gains and loses more chunks than this delays the next by a tick for each multiple.
constexpr std::size_t view_work_per_tick = 256;
/// Looking over this many chunks that stay costs about as much as losing one.
constexpr std::size_t kept_chunks_per_work = 64;
/// While this many drops are unconfirmed the view stays where it is. At four times that, plus the most chunks that
/// it has held, the client is given up.
constexpr std::size_t max_unconfirmed_drops = 2048;
/// What is at the view's centre is sent up to this many times as often as what is at its corner.
constexpr double nearness_weight = 4;

/// Full, with no seats.
constexpr std::array<std::uint8_t, 1> drop_block{0b01};

/// In a large view every chunk has left the cache, so those after `at` are fetched in two steps before their turn.
template <class ChunkAt>
void fetch_subscribers_ahead(std::size_t at, std::size_t count, ChunkAt chunk_at) {
  constexpr std::size_t ahead = 8;
  if (at + (2 * ahead) >= count) return;
  if (const Chunk* later = chunk_at(at + (2 * ahead))) fetch(&later->subscribers);
  if (const Chunk* sooner = chunk_at(at + ahead)) {
    fetch(sooner->subscribers.data());
    fetch(sooner->subscribers.data() + sooner->subscribers.size());
  }
}

}  // namespace

Interest::Interest(Replicator& replicator, PlayerId player, const Rect& view, protocol::StreamSender& stream)
    : replicator_(replicator), player_(player), stream_(stream), requested_view_(view) {
  const Schema& schema = replicator.schema();
  if (schema.layout().secrets != 0) disclosures_ = std::make_unique<Disclosures>(schema, replicator.log().rows);
  const std::span<const GroupId> groups = replicator.sight().viewer(player).groups;
  groups_.assign(groups.begin(), groups.end());
  Grid& grid = replicator_.grid();
  grid.add_interest(player_, *this);
  subscribe_all(grid.nowhere().chunks);
  Cell& own = grid.hidden(player_);
  subscribe_all(own.chunks);
  grid.tidy(own);
  follow_sight();
  // Such a game has its say in the next tick, which in a paused room may be long in coming.
  if (replicator.sight().sets_views()) next_move_round_ = replicator.round() + 1;
  grant_request();
}

Interest::~Interest() {
  stop_following();
  shed(known_.size());
}

std::size_t Interest::shed(std::size_t most) {
  const std::size_t count = std::min(most, known_.size());
  const auto from_the_end = [&](std::size_t later) { return known_[known_.size() - 1 - later].chunk; };
  for (std::size_t done = 0; done < count; ++done) {
    fetch_subscribers_ahead(0, known_.size(), from_the_end);
    if (known_.back().chunk != nullptr) leave_subscribers(known_.back());
    known_.pop_back();
  }
  return count;
}

void Interest::stop_following() {
  if (!std::exchange(following_, false)) return;
  replicator_.grid().squares().unlist(listing_);
  replicator_.grid().remove_interest(player_);
}

bool Interest::sees(const Chunk& chunk) const {
  const Cell& cell = *chunk.cell;
  const bool is_in_view =
      cell.place.in_world() ? cells_.contains(cell.place) : cell.owner == 0 || cell.owner == player_;
  return is_in_view && chunk.admits(viewer());
}

bool Interest::holds(ecs::EntityId id) const {
  const std::vector<Row>& rows = replicator_.log().rows.rows;
  return id.slot() < rows.size() && rows[id.slot()].id == id && rows[id.slot()].chunk != nullptr &&
         sees(*rows[id.slot()].chunk);
}

void Interest::follow_sight() {
  const detail::Sight& sight = replicator_.sight();
  if (const auto groups = sight.viewer(player_).groups; !std::ranges::equal(groups, groups_)) change_groups(groups);
  const std::optional<Rect> view = sight.view_of(player_);
  const bool was_set = std::exchange(game_sets_view_, view.has_value());
  if (view && !was_set) give_up_own_view();
  if (view) move_view(*view);
  if (was_set && !view) has_request_ = true;
}

// A client that has only just joined has handles for all that it asked for. Their numbers would tell how much that was.
void Interest::give_up_own_view() {
  if (next_sequence_ != 1) return;
  move_view(detail::no_view);
  std::ranges::sort(spare_handles_, std::greater());
}

void Interest::change_groups(std::span<const GroupId> groups) {
  const std::vector<GroupId> old_groups = std::exchange(groups_, {groups.begin(), groups.end()});
  has_new_groups_ = true;
  for (std::uint32_t handle = 0; handle < known_.size(); ++handle) {
    if (known_[handle].chunk != nullptr && !known_[handle].chunk->admits(viewer())) unsubscribe(handle);
  }
  const auto gain = [&](std::span<Chunk* const> chunks) {
    for (Chunk* chunk : chunks) {
      if (chunk != nullptr && !chunk->admits({player_, old_groups})) subscribe(*chunk);
    }
  };
  Grid& grid = replicator_.grid();
  gain(grid.nowhere().chunks);
  Cell& own = grid.hidden(player_);
  gain(own.chunks);
  grid.tidy(own);
  gain(grid.squares().chunks_in(cells_, {}));
}

void Interest::review_all_secrets() {
  if (!std::exchange(has_new_groups_, false) || !disclosures_) return;
  for (std::uint32_t handle = 0; handle < known_.size(); ++handle) {
    Chunk* chunk = known_[handle].chunk;
    if (chunk == nullptr || !disclosures_->review(handle, *chunk, chunk->with_secrets, viewer())) continue;
    known_[handle].has_secrets = true;
    replicator_.log().open_version(*chunk);
  }
}

void Interest::review(std::uint32_t handle, Seats seats) {
  const Chunk& chunk = *known_[handle].chunk;
  if (seats != 0 && disclosures_->review(handle, chunk, seats, viewer())) known_[handle].has_secrets = true;
  if (chunk.lone) large_->list(handle);
}

void Interest::follow_chunk(std::uint32_t handle) {
  const Chunk& chunk = *known_[handle].chunk;
  if (!sees(chunk)) return unsubscribe(handle);
  places_[handle] = chunk.place;
  chunk.place.in_world() ? in_world_.set(handle) : in_world_.reset(handle);
}

void Interest::grant_request() {
  if (game_sets_view_ || replicator_.round() < next_move_round_ || drops_ > max_unconfirmed_drops) return;
  move_view(requested_view_);
  has_request_ = false;
}

void Interest::move_view(const Rect& view) {
  view_ = view;
  const CellRange cells = replicator_.grid().cover(view, cells_);
  if (cells == cells_) return;
  Quadtree& squares = replicator_.grid().squares();
  const std::span<Chunk* const> gained = squares.chunks_in(cells, cells_);
  std::size_t work = leave_all_but(cells);
  work += subscribe_all(gained);
  squares.unlist(listing_);
  if (!cells.empty()) squares.list(*this, cells, listing_);
  cells_ = cells;
  next_move_round_ = replicator_.round() + (work / view_work_per_tick);
}

// Returns how many it gained.
std::size_t Interest::subscribe_all(std::span<Chunk* const> chunks) {
  if (chunks.size() > known_.capacity()) {  // growing by steps would touch twice the memory
    known_.reserve(known_.size() + chunks.size());
    places_.reserve(known_.capacity());
  }
  const std::size_t before = known_.size() - spare_handles_.size();
  for (std::size_t at = 0; at < chunks.size(); ++at) {
    fetch_subscribers_ahead(at, chunks.size(), [&](std::size_t later) { return chunks[later]; });
    if (chunks[at] != nullptr) subscribe(*chunks[at]);
  }
  return known_.size() - spare_handles_.size() - before;
}

std::size_t Interest::leave_all_but(const CellRange& cells) {
  std::size_t kept = 0;
  std::size_t lost = 0;
  in_world_.for_each([&](std::uint32_t handle) {
    const bool stays = cells.contains(places_[handle]);
    ++(stays ? kept : lost);
    if (!stays) unsubscribe(handle);
  });
  return lost + (kept / kept_chunks_per_work);
}

void Interest::subscribe(Chunk& chunk) {
  TICKFLOCK_ASSERT(following_);
  if (!chunk.admits(viewer())) return;
  if (spare_handles_.empty()) {
    exhausted_ = exhausted_ || known_.size() == protocol::max_chunks_per_client ||
                 drops_ > most_live_ + (4 * max_unconfirmed_drops);
    if (exhausted_) return;
    spare_handles_.push_back(static_cast<std::uint32_t>(known_.size()));
    known_.emplace_back();
    places_.emplace_back();
    pending_.grow(known_.size());
    in_world_.grow(known_.size());
  }
  const std::uint32_t handle = spare_handles_.back();
  spare_handles_.pop_back();
  known_[handle] = {.chunk = &chunk,
                    .first_sequence = next_sequence_,
                    .place_in_chunk = static_cast<std::uint32_t>(chunk.subscribers.size())};
  places_[handle] = chunk.place;
  if (chunk.place.in_world()) in_world_.set(handle);
  backlog_.begin_use(handle);
  most_live_ = std::max(most_live_, known_.size() - spare_handles_.size() - drops_);
  chunk.subscribers.push_back({this, handle});
  pending_.set(handle);
  known_[handle].has_secrets = disclosures_ && disclosures_->begin_use(handle, chunk, viewer());
  if (!chunk.lone) return;
  if (!large_) large_ = std::make_unique<BlockStream>(stream_);
  large_->list(handle);
}

void Interest::leave_subscribers(Known& known) {
  auto& subscribers = std::exchange(known.chunk, nullptr)->subscribers;
  const Chunk::Subscriber last = subscribers.back();
  last.interest->known_[last.handle].place_in_chunk = known.place_in_chunk;
  subscribers[known.place_in_chunk] = last;
  subscribers.pop_back();
}

void Interest::unsubscribe(std::uint32_t handle) {
  Known& known = known_[handle];
  leave_subscribers(known);
  in_world_.reset(handle);
  known.needs_stream = false;
  ++drops_;
  if (known.sent_sequence == 0) {
    release(handle);
    return;
  }
  known.first_sequence = next_sequence_;
  pending_.set(handle);
}

void Interest::release(std::uint32_t handle) {
  TICKFLOCK_ASSERT(known_[handle].chunk == nullptr && drops_ != 0);
  known_[handle].first_sequence = never;
  pending_.reset(handle);
  spare_handles_.push_back(handle);
  --drops_;
}

[[gnu::always_inline]] inline Bytes Interest::encode(std::uint32_t handle, std::uint32_t age) {
  Chunk& chunk = *known_[handle].chunk;
  if (known_[handle].has_secrets) {
    if (const auto secrets = disclosures_->find(handle, chunk, age))
      return replicator_.encoder().block(chunk, age, *secrets);
  }
  return replicator_.encoder().block(chunk, age);
}

// A version that changed only others' secrets does not count.
bool Interest::has_changed_since_sent(std::uint32_t handle) {
  const Known& known = known_[handle];
  const std::uint32_t versions = known.chunk->version - known.sent_version;
  return versions != 0 && (!disclosures_ || !encode(handle, versions).empty());
}

// Empty if there is nothing to send for it now.
[[gnu::always_inline]] inline Bytes Interest::block_for(std::uint32_t handle) {
  Known& known = known_[handle];
  const bool is_for_stream = known.needs_stream || known.streamed != 0;
  if (known.chunk == nullptr && !is_for_stream) return drop_block;
  if (is_for_stream ||
      (known.sent_large && known.sent_sequence > newest_acknowledged_ && !has_changed_since_sent(handle))) {
    held_back_ = true;
    return {};
  }
  const Bytes block = encode(handle, known.age());
  if (block.empty()) known.acknowledged_version = known.chunk->version;
  return block;
}

void Interest::stream_large_blocks(Tick tick) {
  large_->take_arrivals([&](std::uint32_t handle) { --known_[handle].streamed; });
  large_->take_turns([&](std::uint32_t handle) {
    Known& known = known_[handle];
    const bool has_news = known.chunk != nullptr && known.chunk->lone && !known.settled();
    if (has_news) {
      offer_to_stream(handle, tick);
    } else {
      known.needs_stream = false;
    }
    return has_news;
  });
}

void Interest::offer_to_stream(std::uint32_t handle, Tick tick) {
  Known& known = known_[handle];
  // The stream may still hold this entity under an earlier handle. A packet must not overtake that.
  const bool must_queue = !known.acknowledged && !large_->is_idle();
  known.needs_stream = known.needs_stream || must_queue;
  if (known.needs_stream && !large_->has_room()) return;

  const Bytes block = encode(handle, known.age());
  known.needs_stream = must_queue || block.size() > BlockWriter::max_block_bytes;
  if (block.empty()) known.acknowledged_version = known.chunk->version;
  if (!known.needs_stream || !large_->has_room()) return;
  large_->push(handle, tick, block);
  ++known.streamed;
  known.needs_stream = known.sent_large = false;
  known.acknowledged = true;
  known.acknowledged_version = known.chunk->version;
  known.sent_sequence = next_sequence_;
}

void Interest::begin_tick(Tick tick, bool prioritise) {
  if (has_request_) grant_request();
  if (large_) stream_large_blocks(tick);
  queue_.clear();
  next_ = 0;
  held_back_ = false;
  prioritising_ = prioritise || !backlog_.empty();
  if (prioritising_) {
    put_pending_in_backlog();
    line_up_from_backlog();
  } else {
    line_up_pending();
  }
  // If only others' secrets changed, not even an empty packet tells of it.
  while (has_more() && block_for(queue_[next_]).empty()) advance();
}

void Interest::line_up_pending() {
  pending_.for_each([&](std::uint32_t handle) {
    const Known& known = known_[handle];
    if (known.settled()) {
      pending_.reset(handle);
      return;
    }
    queue_.push_back(handle);
  });
}

void Interest::put_pending_in_backlog() {
  const double centre_x = replicator_.grid().in_cells((view_.min_x / 2) + (view_.max_x / 2));
  const double centre_y = replicator_.grid().in_cells((view_.min_y / 2) + (view_.max_y / 2));
  const double reach = (cells_.longest_side() - 1) / 2.0;
  backlog_.add_all(pending_, [&](std::uint32_t handle) {
    if (!in_world_.test(handle)) return nearness_weight;
    const Place place = places_[handle];
    const double distance = std::max(std::abs(place.x - centre_x), std::abs(place.y - centre_y));
    const double nearness = reach > distance ? 1 - (distance / reach) : 0;
    return 1 + ((nearness_weight - 1) * nearness);
  });
}

// Only a few at a time, since the budget may run out at any of them. They are pending again from here, sent or not.
// These chunks have long left the cache, so each step is taken for all of them, and their memory comes together.
void Interest::line_up_from_backlog() {
  while (!has_more() && !backlog_.empty()) {
    std::array<std::uint32_t, 8> handles{};
    std::size_t count = 0;
    for (; count < handles.size() && !backlog_.empty(); ++count) {
      handles[count] = backlog_.take();
      fetch(&known_[handles[count]]);
    }
    const auto taken = std::span(handles).first(count);
    for (const std::uint32_t handle : taken) {
      if (const Chunk* chunk = known_[handle].chunk) chunk->prefetch();
    }
    for (const std::uint32_t handle : taken) {
      if (known_[handle].settled()) continue;
      const Chunk* chunk = known_[handle].chunk;
      if (chunk != nullptr && !replicator_.encoder().prefetch(*chunk, known_[handle].age()))
        replicator_.encoder().prefetch_whole(*chunk);
      pending_.set(handle);
      queue_.push_back(handle);
    }
  }
}

inline void Interest::advance() {
  ++next_;
  if (prioritising_ && !has_more()) line_up_from_backlog();
}

std::size_t Interest::write(std::span<std::uint8_t> out, std::uint64_t sequence, std::size_t max_blocks) {
  std::uint8_t* next = out.data();
  const std::uint8_t* const end = out.data() + out.size();
  std::int64_t previous = -1;
  std::size_t blocks = 0;
  for (; has_more() && blocks < max_blocks; advance()) {
    const std::uint32_t handle = queue_[next_];
    const Bytes block = block_for(handle);
    if (block.empty()) continue;
    if (protocol::max_handle_bytes + block.size() > static_cast<std::size_t>(end - next)) break;
    next = protocol::put_handle(next, handle, previous);
    std::memcpy(next, block.data(), block.size());
    next += block.size();
    previous = handle;

    Known& known = known_[handle];
    known.sent_sequence = sequence;
    known.sent_version = known.chunk != nullptr ? known.chunk->version : 0;
    known.sent_large = block.size() > large_block_bytes;
    sent_blocks_.push({handle, known.sent_version});
    if (prioritising_) backlog_.note_sent(handle);
    ++blocks;
  }
  next_sequence_ = sequence + 1;
  if (blocks != 0) sent_packets_.push({sequence, blocks});
  if (sent_packets_.size() > max_packets_in_flight) acknowledge(sent_packets_.front().sequence, 0);
  return static_cast<std::size_t>(next - out.data());
}

void Interest::acknowledge(std::uint64_t newest, std::uint64_t applied) {
  newest_acknowledged_ = std::max(newest_acknowledged_, newest);
  for (; !sent_packets_.empty() && sent_packets_.front().sequence <= newest; sent_packets_.pop()) {
    const SentPacket packet = sent_packets_.front();
    const std::uint64_t back = newest - packet.sequence;
    if (back < 64 && ((applied >> back) & 1U) != 0) {
      for (std::size_t at = 0; at < packet.blocks; ++at) confirm(sent_blocks_[at], packet.sequence);
    }
    sent_blocks_.pop(packet.blocks);
  }
}

inline void Interest::confirm(const SentBlock& block, std::uint64_t sequence) {
  Known& known = known_[block.handle];
  if (sequence < known.first_sequence) return;
  if (known.chunk == nullptr) {
    release(block.handle);
  } else if (!known.acknowledged || static_cast<std::int32_t>(block.version - known.acknowledged_version) > 0) {
    known.acknowledged = true;
    known.acknowledged_version = block.version;
  }
}

}  // namespace tickflock::replication
