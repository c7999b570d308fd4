#include "server/replication/disclosures.hpp"

#include <algorithm>
#include <bit>

namespace tickflock::replication {
namespace {

/// For each chunk. Beyond this the oldest two become one, which costs a client that is so far behind a few more bytes.
constexpr std::size_t max_changes = 16;

}  // namespace

Disclosures::Disclosures(const Schema& schema, const Rows& rows)
    : schema_(schema), rows_(rows), count_(static_cast<std::size_t>(std::popcount(schema.layout().secrets))) {}

void Disclosures::begin_use(std::uint32_t handle, const Chunk& chunk, const detail::Viewer& viewer) {
  if (handle >= changes_.size()) {
    changes_.resize(handle + 1);
    shown_.resize(changes_.size() * count_);
  }
  std::ranges::fill(shown(handle), 0);
  review(handle, chunk, chunk.with_secrets, viewer);
  changes_[handle].clear();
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
  std::vector<Change>& changes = changes_[handle];
  if (changes.size() == max_changes) {
    changes[1].seats |= changes[0].seats;
    changes[1].components |= changes[0].components;
    changes.erase(changes.begin());
  }
  changes.push_back(change);
  return true;
}

std::optional<Disclosure> Disclosures::find(std::uint32_t handle, const Chunk& chunk, std::uint32_t age) const {
  Disclosure disclosure{std::span(shown_).subspan(handle * count_, count_)};
  const std::vector<Change>& changes = changes_[handle];
  for (auto change = changes.rbegin(); change != changes.rend() && chunk.version - change->version < age; ++change) {
    disclosure.changed_seats |= change->seats;
    disclosure.changed_components |= change->components;
  }
  const bool is_sent_any = std::ranges::any_of(disclosure.shown, [](Seats seats) { return seats != 0; });
  return is_sent_any || disclosure.changed_seats != 0 ? std::optional(disclosure) : std::nullopt;
}

}  // namespace tickflock::replication
