#include "server/replication/predicted_index.hpp"

#include <algorithm>
#include <ranges>

namespace tickflock::replication {
namespace {

/// More than one entity can take: it has no text, and no number takes more than 9 bytes.
constexpr std::size_t max_entity_bytes = 16 * detail::max_replicated_fields;

}  // namespace

PlayerId PredictedIndex::predictor_of(std::uint32_t slot) const {
  const Row& row = rows_.rows[slot];
  const bool is_seen = row.chunk != nullptr;
  return is_seen && (row.present & schema_.layout().predicted) != 0 ? row.owner : 0;
}

void PredictedIndex::update(std::span<const std::uint32_t> slots, Tick round) {
  std::vector<std::pair<PlayerId, std::uint32_t>> born;
  for (const std::uint32_t slot : slots) {
    const PlayerId now = predictor_of(slot);
    const auto known = by_slot_.find(slot);
    if (known != by_slot_.end() && known->second == now) continue;
    if (known != by_slot_.end()) {
      const auto entities = by_player_.find(known->second);
      entities->second.erase(slot);
      if (entities->second.empty()) by_player_.erase(entities);
      by_slot_.erase(known);
    }
    if (now != 0) born.emplace_back(now, slot);
  }
  // A context gives out its lowest free slot, so this is the order of their making, here and on the client.
  std::ranges::sort(born);
  std::uint64_t ordinal = 0;
  for (std::size_t at = 0; at < born.size(); ++at) {
    const auto [player, slot] = born[at];
    ordinal = at != 0 && born[at - 1].first == player ? ordinal + 1 : 0;
    by_player_[player][slot] = {round, ordinal};
    by_slot_[slot] = player;
  }
}

void PredictedIndex::write_entity(protocol::BitWriter& out, std::uint32_t slot, Tick age, std::uint64_t ordinal) const {
  const Row& row = rows_.rows[slot];
  out.put_varying(row.id.value);
  out.put_varying(age);
  out.put_varying(ordinal);
  out.put(row.jumps, protocol::jump_bits);
  protocol::for_each_bit(schema_.layout().predicted, [&](std::uint32_t number) {
    const std::uint64_t has_it = (row.present >> number) & 1U;
    out.put(has_it, 1);
    const Type& type = detail::component_of(schema_, number);
    for (std::size_t at = 0; has_it != 0 && at < type.fields.size(); ++at)
      protocol::put_word(out, type.fields[at].layout, rows_.words_of(slot)[type.layout.first_word + at]);
  });
}

Bytes PredictedIndex::write(PlayerId player, Tick round, std::vector<std::uint8_t>& bytes) {
  bytes.resize(protocol::max_predicted_bytes + max_entity_bytes);
  protocol::BitWriter out(bytes.data());
  const auto entities = by_player_.find(player);
  const detail::Viewer viewer = rows_.sight->viewer(player);
  // The game may hide an entity even from its owner.
  const auto is_shown = [&](const auto& entity) { return rows_.rows[entity.first].chunk->admits(viewer); };
  out.put(1, 1);
  out.put_varying(
      entities != by_player_.end() ? static_cast<std::uint64_t>(std::ranges::count_if(entities->second, is_shown)) : 0);
  if (entities == by_player_.end()) return Bytes(bytes).first(out.bytes());
  for (const auto& [slot, birth] : entities->second | std::views::filter(is_shown)) {
    write_entity(out, slot, round - birth.tick, birth.ordinal);
    if (out.bytes() <= protocol::max_predicted_bytes) continue;
    overflowed_ = player;
    bytes[0] = 0;
    return Bytes(bytes).first(1);
  }
  return Bytes(bytes).first(out.bytes());
}

}  // namespace tickflock::replication
