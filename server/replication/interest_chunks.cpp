// The part of an Interest that decides which chunks it holds.
#include <algorithm>

#include "protocol/base/assert.hpp"
#include "server/replication/interest.hpp"

namespace tickflock::replication {
namespace {

/// A move of the view that gains and loses more chunks than this delays the next by a tick for each multiple.
constexpr std::size_t view_work_per_tick = 256;
/// Looking over this many chunks that stay costs about as much as losing one.
constexpr std::size_t kept_chunks_per_work = 64;
/// While this many drops are unconfirmed the view stays where it is. At four times that, plus the most chunks that
/// it has held, the client is given up.
constexpr std::size_t max_unconfirmed_drops = 2048;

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
  ++replicator.interest_count;
  if (replicator.sends_lines()) trust_.emplace();
  const Schema& schema = replicator.schema();
  if (schema.layout().secrets != 0) disclosures_ = std::make_unique<Disclosures>(schema, replicator.log().rows);
  const detail::Viewer own_viewer = replicator.sight().viewer(player);
  groups_.assign(own_viewer.groups.begin(), own_viewer.groups.end());
  is_onlooker_ = own_viewer.is_onlooker;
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
  --replicator_.interest_count;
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

std::vector<bool> Interest::held_slots() const {
  std::vector<bool> held(replicator_.log().rows.rows.size());
  for (const Known& known : known_) {
    if (known.chunk == nullptr) continue;
    protocol::for_each_bit(known.chunk->occupied, [&](std::uint32_t seat) { held[known.chunk->slots[seat]] = true; });
  }
  return held;
}

void Interest::follow_sight() {
  const detail::Sight& sight = replicator_.sight();
  if (const auto groups = sight.viewer(player_).groups; !std::ranges::equal(groups, groups_)) change_groups(groups);
  const std::optional<Rect> view = sight.view_of(player_);
  const bool was_set = std::exchange(game_sets_view_, view.has_value());
  if (view && !was_set) give_up_own_view();
  if (view) move_view(*view);
  if (was_set && !view) has_request_ = is_stirred_ = true;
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
  // An onlooker looks around while the recording stands still, and no round passes then.
  const bool must_wait = !is_onlooker_ && replicator_.round() < next_move_round_;
  if (game_sets_view_ || must_wait || drops_ > max_unconfirmed_drops) return;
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
    is_stirred_ = true;
    if (exhausted_) return;
    spare_handles_.push_back(static_cast<std::uint32_t>(known_.size()));
    known_.emplace_back();
    places_.emplace_back();
    if (trust_) {
      acknowledged_.emplace_back();
      presumed_.grow(known_.size());
    }
    pending_.grow(known_.size());
    in_world_.grow(known_.size());
  }
  const std::uint32_t handle = spare_handles_.back();
  spare_handles_.pop_back();
  known_[handle] = {.chunk = &chunk,
                    .first_sequence = next_sequence_,
                    .place_in_chunk = static_cast<std::uint32_t>(chunk.subscribers.size()),
                    .is_lone = chunk.lone};
  if (trust_) {
    acknowledged_[handle].reset();
    change_pace(chunk.announced_pace, replicator_.round());
  }
  places_[handle] = chunk.place;
  if (chunk.place.in_world()) in_world_.set(handle);
  backlog_.begin_use(handle);
  most_live_ = std::max(most_live_, known_.size() - spare_handles_.size() - drops_);
  chunk.subscribers.push_back({this, handle});
  mark_pending(handle);
  known_[handle].has_secrets = disclosures_ && disclosures_->begin_use(handle, chunk, viewer());
  if (!chunk.lone) return;
  if (!large_) large_ = std::make_unique<BlockStream>(stream_);
  large_->list(handle);
}

void Interest::leave_subscribers(Known& known) {
  if (trust_) change_pace(-known.chunk->announced_pace, replicator_.round());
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
  known.needs_stream = known.has_baseline = false;
  ++drops_;
  if (known.sent_sequence == 0) {
    release(handle);
    return;
  }
  known.first_sequence = next_sequence_;
  mark_pending(handle);
}

void Interest::release(std::uint32_t handle) {
  TICKFLOCK_ASSERT(known_[handle].chunk == nullptr && drops_ != 0);
  known_[handle].first_sequence = never;
  stop_presuming(handle);
  pending_.reset(handle);
  spare_handles_.push_back(handle);
  --drops_;
}

}  // namespace tickflock::replication
