#include "server/replication/replicator.hpp"

#include <algorithm>

#include "server/replication/interest.hpp"

namespace tickflock::replication {

Replicator::Replicator(const Schema& schema, const Settings& settings, bool as_lines)
    : schema_(schema),
      // About a second, which a client on any usable link acknowledges within.
      history_depth_(settings.tick_rate <= 32 ? 32 : History::max_depth),
      log_(schema, as_lines, history_depth_, [this] { end_tick(); }),
      grid_(schema, as_lines, settings.world_size, settings.cell_size),
      seating_(schema, log_, grid_, settings.first_version),
      encoder_(schema, log_.rows, history_depth_) {
  if (schema.layout().predicted != 0) predicted_ = std::make_unique<PredictedIndex>(schema, log_.rows);
  while (helpers_.size() < settings.helpers)
    helpers_.push_back(std::make_unique<Encoder>(schema, log_.rows, history_depth_, &encoder_));
  if (as_lines) courses_ = std::make_unique<Courses>(schema, log_.rows, grid_);
}

// Every client is sent every symbol. Once the game sets views, a symbol could tell of an entity that is out of one.
void Replicator::withdraw_symbols() {
  log_.rows.texts.withdraw_symbols();
  for (Row& row : log_.rows.rows) {
    if (row.chunk != nullptr) log_.unsettle(row);  // it takes more room now
  }
}

// A change to a secret must not make its entity cross into another cell any sooner or later.
void Replicator::seat_unsettled() {
  const std::size_t openly_changed = log_.unsettled_slots.size();
  log_.unsettle_for_secrets();
  for (std::size_t at = 0; at < log_.unsettled_slots.size(); ++at) {
    const std::uint32_t slot = log_.unsettled_slots[at];
    const bool is_for_secret = at >= openly_changed;
    const bool has_stayed = seating_.settle(slot, is_for_secret);
    if (courses_ && !(is_for_secret && has_stayed)) courses_->update(slot);
  }
}

// Players come first, so that none is given a new chunk for what they may no longer see. Their secrets come last, since
// those go by seats.
void Replicator::settle() {
  const auto for_each_unsettled_interest = [&](void (Interest::*step)()) {
    for (const PlayerId player : log_.unsettled_players) {
      if (Interest* interest = grid_.interest_of(player)) (interest->*step)();
    }
  };
  for_each_unsettled_interest(&Interest::follow_sight);
  seat_unsettled();
  for_each_unsettled_interest(&Interest::review_all_secrets);
  // Their order decides which handles are used again, and a change to a secret can bring a chunk forward.
  if (schema_.layout().secrets != 0) std::ranges::sort(log_.changed_chunks, {}, &Chunk::serial);
  if (predicted_) predicted_->update(log_.unsettled_slots, round());
  log_.unsettled_slots.clear();
  log_.unsettled_players.clear();
}

void Replicator::look_along_lines() {
  for (const std::uint32_t slot : log_.turned_slots) {
    if (!log_.rows.rows[slot].unsettled) courses_->update(slot);
  }
  log_.turned_slots.clear();
  courses_->for_each_crossing([&](std::uint32_t slot) { log_.unsettle(log_.rows.rows[slot]); });
}

void Replicator::end_tick() {
  const bool is_measured = std::exchange(wants_measuring, false);
  encoder_.begin_tick(round(), is_measured);
  for (const auto& helper : helpers_) helper->begin_tick(round(), is_measured);
  if (sight().sets_views() && !texts().symbols().empty()) withdraw_symbols();
  if (courses_) look_along_lines();
  settle();

  std::vector<Chunk*>& changed = log_.changed_chunks;
  for (std::size_t at = 0; at < changed.size(); ++at) {
    // In a large world every chunk has left the cache, so each is fetched in two steps before its turn.
    if (at + 4 < changed.size()) changed[at + 4]->prefetch();
    if (at + 2 < changed.size()) encoder_.prefetch_entities(*changed[at + 2]);
    Chunk* chunk = changed[at];
    if (chunk->pace != chunk->announced_pace) announce_pace(*chunk);
    if (chunk->occupied == 0) {
      seating_.retire(*chunk);
    } else {
      announce(*chunk);
    }
    chunk->changing = false;
  }
  changed.clear();
}

// A streak changes the bytes that a client gets, so it must tell nothing. Versions that only changed a secret would
// count in it, and so would another player who looks at the same cell.
void Replicator::update_streak(Chunk& chunk) {
  const bool may_be_shared = schema_.layout().secrets == 0 && (chunk.subscribers.size() > 1 || sight().sets_views());
  const bool goes_on = may_be_shared && std::exchange(chunk.changed_round, round()) == round() - 1;
  chunk.shared_streak = static_cast<std::uint8_t>(goes_on ? std::min(chunk.shared_streak + 1U, history_depth_ - 1) : 0);
}

void Replicator::announce_pace(Chunk& chunk) const {
  const std::int32_t change = chunk.pace - std::exchange(chunk.announced_pace, chunk.pace);
  for (const Chunk::Subscriber& subscriber : chunk.subscribers) subscriber.interest->change_pace(change, round() - 1);
}

void Replicator::announce(Chunk& chunk) {
  const auto seats = chunk.history.seats(chunk.version);
  Seats changed = seats[0];
  protocol::for_each_bit(log_.rows.public_components, [&](std::uint32_t number) { changed |= seats[1 + number]; });
  update_streak(chunk);
  encoder_.prepare(chunk);
  // Those that move along lines are counted by the chunk's pace.
  const auto updates = static_cast<std::uint32_t>(std::popcount(changed & chunk.occupied & ~chunk.moving));
  for (const Chunk::Subscriber& subscriber : chunk.subscribers) subscriber.interest->wake(subscriber.handle, updates);
  if (const Seats to_review = std::exchange(chunk.to_review, 0); to_review != 0 || chunk.lone) {
    for (const Chunk::Subscriber& subscriber : chunk.subscribers)
      subscriber.interest->review(subscriber.handle, to_review);
  }
}

}  // namespace tickflock::replication
