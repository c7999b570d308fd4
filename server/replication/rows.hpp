#pragma once

#include <cstdint>
#include <tickflock/ecs/entity_id.hpp>
#include <vector>

#include "protocol/wire/text_pool.hpp"
#include "server/replication/chunk.hpp"

namespace tickflock::replication {

/// An entity as replication last saw it.
struct Row {
  ecs::EntityId id;
  /// A bit for each replicated component that it has.
  std::uint64_t present = 0;
  /// Null while nobody may see it.
  Chunk* chunk = nullptr;
  PlayerId owner = 0;
  std::uint16_t bits = 0;
  std::uint8_t seat = 0;
  Audience restriction : 2 = Audience::all;
  /// Its seat must be looked at again before the tick ends.
  bool unsettled : 1 = false;
  /// Its owner or its set of components changed, so it has to be sent whole.
  bool reshaped : 1 = false;
  /// How often it has teleported, and whether this tick is counted in that.
  std::uint8_t jumps : protocol::jump_bits = 0;
  bool jumped : 1 = false;
};

/// The quantised copy of the replicated state, by ECS slot. A text's word is its place in `texts`.
struct Rows {
  explicit Rows(const Schema& schema) : stride(schema.layout().word_count) {
    for (std::size_t number = 0; number < schema.layout().components.size(); ++number) {
      if (detail::component_of(schema, number).audience == Audience::all)
        public_components |= std::uint64_t{1} << number;
    }
  }

  [[nodiscard]] Word* words_of(std::uint32_t slot) { return words.data() + (slot * stride); }
  [[nodiscard]] const Word* words_of(std::uint32_t slot) const { return words.data() + (slot * stride); }

  std::size_t stride;
  std::uint64_t public_components = 0;
  std::vector<Row> rows;
  std::vector<Word> words;
  protocol::TextPool texts;
};

}  // namespace tickflock::replication
