#include "server/replication/disclosures.hpp"

#include <algorithm>
#include <bit>

namespace tickflock::replication {

Disclosures::Disclosures(const Schema& schema, const Rows& rows)
    : schema_(schema), rows_(rows), count_(static_cast<std::size_t>(std::popcount(schema.layout().secrets))) {}

bool Disclosures::begin_use(std::uint32_t handle, const Chunk& chunk, const detail::Viewer& viewer) {
  if (handle >= changes_.size()) {
    changes_.resize(handle + 1);
    shown_.resize(changes_.size() * count_);
  }
  std::ranges::fill(shown(handle), 0);
  const bool is_sent_any = review(handle, chunk, chunk.with_secrets, viewer);
  changes_[handle] = {};
  return is_sent_any;
}

bool Disclosures::review(std::uint32_t handle, const Chunk& chunk, Seats seats, const detail::Viewer& viewer) {
  Change change{chunk.changing ? chunk.version : chunk.version + 1, 0, 0};
  protocol::for_each_bit(seats, [&](std::uint32_t seat) {
    const Seats own = protocol::seat_bit(seat);
    const bool has_secrets = (chunk.with_secrets & own) != 0;
    const std::uint64_t sent =
        has_secrets ? detail::components_for(schema_, rows_.exposure_of(rows_.rows[chunk.slots[seat]]), viewer) : 0;
    auto known = shown(handle).begin();
    protocol::for_each_bit(schema_.layout().secrets, [&](std::uint32_t component) {
      if (((*known ^ (((sent >> component) & 1U) << seat)) & own) != 0) {
        *known ^= own;
        change.seats |= own;
        change.components |= std::uint64_t{1} << component;
      }
      ++known;
    });
  });
  if (change.seats == 0) return false;
  // Most often the entity has just come or gone, which every client is told.
  if (chunk.changing && !chunk.lone) change.seats &= ~chunk.history.reseated(chunk.version);
  if (change.seats != 0) remember(changes_[handle], change, chunk);
  return true;
}

void Disclosures::remember(Changes& changes, const Change& change, const Chunk& chunk) {
  const Change oldest = changes.back();
  std::shift_right(changes.begin(), changes.end(), 1);
  changes.front() = change;
  // A client that is behind all of a shared chunk's history is sent it afresh.
  if (!chunk.lone && change.version - oldest.version >= History::max_depth) return;
  changes.back().seats |= oldest.seats;
  changes.back().components |= oldest.components;
}

std::optional<Disclosure> Disclosures::find(std::uint32_t handle, const Chunk& chunk, std::uint32_t age) const {
  Disclosure disclosure{std::span(shown_).subspan(handle * count_, count_)};
  for (const Change& change : changes_[handle]) {
    if (change.seats == 0 || chunk.version - change.version >= age) break;
    disclosure.changed_seats |= change.seats;
    disclosure.changed_components |= change.components;
  }
  const bool is_sent_any = std::ranges::any_of(disclosure.shown, [](Seats seats) { return seats != 0; });
  return is_sent_any || disclosure.changed_seats != 0 ? std::optional(disclosure) : std::nullopt;
}

}  // namespace tickflock::replication
