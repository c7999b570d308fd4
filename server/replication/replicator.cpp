#include "server/replication/replicator.hpp"

#include <algorithm>

#include "server/replication/interest.hpp"

namespace tickflock::replication {

Replicator::Replicator(const Schema& schema, const Settings& settings)
    // About a second, which a client on any usable link acknowledges within.
    : history_depth_(settings.tick_rate <= 32 ? 32 : History::max_depth),
      log_(schema, history_depth_, [this] { end_tick(); }),
      grid_(schema, settings.world_size, settings.cell_size),
      seating_(schema, log_, grid_, settings.first_version),
      encoder_(schema, log_.rows, history_depth_) {
  if (schema.layout().predicted != 0) predicted_ = std::make_unique<PredictedIndex>(schema, log_.rows);
}

void Replicator::end_tick() {
  encoder_.begin_tick(++round_);
  for (const std::uint32_t slot : log_.unsettled_slots) seating_.settle(slot);
  if (predicted_) predicted_->update(log_.unsettled_slots, round_);
  log_.unsettled_slots.clear();

  std::vector<Chunk*>& changed = log_.changed_chunks;
  for (std::size_t at = 0; at < changed.size(); ++at) {
    // In a large world every chunk has left the cache, so each is fetched in two steps before its turn.
    if (at + 4 < changed.size()) changed[at + 4]->prefetch();
    if (at + 2 < changed.size()) encoder_.prefetch_entities(*changed[at + 2]);
    Chunk* chunk = changed[at];
    chunk->changing = false;
    if (chunk->occupied == 0) {
      seating_.retire(*chunk);
    } else {
      announce(*chunk);
    }
  }
  changed.clear();
}

void Replicator::announce(Chunk& chunk) {
  const auto seats = chunk.history.seats(chunk.version);
  Seats changed = seats[0];
  protocol::for_each_bit(log_.rows.public_components, [&](std::uint32_t number) { changed |= seats[1 + number]; });
  const bool shared = chunk.subscribers.size() > 1 && chunk.with_secrets == 0 &&
                      std::exchange(chunk.changed_round, round_) == round_ - 1;
  chunk.shared_streak = static_cast<std::uint8_t>(shared ? std::min(chunk.shared_streak + 1U, history_depth_ - 1) : 0);
  encoder_.prepare(chunk);
  const auto updates = static_cast<std::uint32_t>(std::popcount(changed & chunk.occupied));
  for (const Chunk::Subscriber& subscriber : chunk.subscribers) subscriber.interest->wake(subscriber.handle, updates);
}

}  // namespace tickflock::replication
