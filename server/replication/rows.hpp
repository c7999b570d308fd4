#pragma once

#include <cstdint>
#include <tickflock/detail/lines.hpp>
#include <tickflock/ecs/entity_id.hpp>
#include <vector>

#include "protocol/wire/text_pool.hpp"
#include "server/replication/chunk.hpp"
#include "server/replication/patch_log.hpp"

namespace tickflock::replication {

inline constexpr std::uint16_t max_row_bits = 0x7FFF;

/// An entity as replication last saw it.
struct Row {
  ecs::EntityId id;
  /// A bit for each replicated component that it has.
  std::uint64_t present = 0;
  /// Null while nobody may see it.
  Chunk* chunk = nullptr;
  PlayerId owner = 0;
  std::uint16_t bits : 15 = 0;
  /// It has been large, so it has a chunk of its own for as long as it lives.
  bool lone : 1 = false;
  std::uint8_t seat = 0;
  Audience restriction : 2 = Audience::all;
  /// Its seat must be looked at again before the tick ends.
  bool unsettled : 1 = false;
  /// Its set of public components changed, so it has to be sent whole.
  bool reshaped : 1 = false;
  /// How often it has teleported, and whether this tick is counted in that.
  std::uint8_t jumps : protocol::jump_bits = 0;
  bool jumped : 1 = false;
};

/// The quantised copy of the replicated state, by ECS slot. The word of a text or a compound is its place in `texts`.
struct Rows {
  Rows(const Schema& schema, bool as_lines)
      : stride(schema.layout().word_count),
        lined_components(as_lines ? schema.layout().lined : 0),
        public_components(
            protocol::low_bits(~schema.layout().secrets, static_cast<unsigned>(schema.layout().components.size()))) {}

  [[nodiscard]] detail::Exposure exposure_of(const Row& row) const {
    return {row.present, row.owner, row.restriction, sight->has_entities() ? sight->find(row.id) : nullptr};
  }

  /// The number that a field's text is sent as, if any.
  [[nodiscard]] std::optional<std::uint32_t> symbol_of(const Field& field, Word word) const {
    const bool is_symbol = field.symbol && field.layout.coding == detail::Coding::text &&
                           texts.symbol(word) != protocol::TextPool::no_symbol;
    return is_symbol ? std::optional(texts.symbol(word)) : std::nullopt;
  }

  [[nodiscard]] bool is_lined(const Type& type) const {
    return ((lined_components >> type.layout.component) & 1U) != 0;
  }

  /// What clients should hold for one of a component's fields.
  [[nodiscard]] Word sent_word(std::uint32_t slot, const Type& type, std::size_t at) const {
    const bool is_on_line = is_lined(type) && type.fields[at].tolerance != 0;
    return is_on_line ? lines->of(type).word(slot, type.fields[at]) : words_of(slot)[type.layout.first_word + at];
  }

  [[nodiscard]] Word* words_of(std::uint32_t slot) { return words.data() + (slot * stride); }
  [[nodiscard]] const Word* words_of(std::uint32_t slot) const { return words.data() + (slot * stride); }

  std::size_t stride;
  /// The components that are sent as lines. Their fields with a tolerance have only stale words here, unless predicted.
  std::uint64_t lined_components;
  std::uint64_t public_components;
  std::vector<Row> rows;
  std::vector<Word> words;
  protocol::TextPool texts;
  PatchLog patches;
  /// The world's, from the end of its first round.
  const detail::Sight* sight = nullptr;
  /// The world's, if any component is sent as lines.
  const detail::Lines* lines = nullptr;
};

}  // namespace tickflock::replication
