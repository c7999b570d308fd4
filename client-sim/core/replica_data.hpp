#pragma once

#include <cstdint>
#include <optional>
#include <tickflock/replica.hpp>
#include <unordered_map>
#include <vector>

#include "client-sim/core/server_clock.hpp"
#include "protocol/wire/text_pool.hpp"

namespace tickflock::detail {

/// What a Replica shows. The Decoder writes it.
struct ReplicaData {
  static constexpr std::uint32_t no_seat = ~0U;

  struct Row {
    /// None while the row is unused.
    ecs::EntityId id;
    std::uint64_t present = 0;
    Tick tick = 0;
    /// Its chunk's handle * 64 + its seat. With none, it has left one chunk and may yet turn up in another.
    std::uint32_t seat = no_seat;
    Tick unseated_at = 0;
  };

  [[nodiscard]] Word* words_of(std::uint32_t index) { return words.data() + (index * schema->layout().word_count); }
  [[nodiscard]] const Word* words_of(std::uint32_t index) const {
    return words.data() + (index * schema->layout().word_count);
  }

  /// Of the entities in a rectangle, to compare with the server's.
  [[nodiscard]] Checksum checksum(const Rect& view) const;

  void emit_change(std::uint32_t index, std::uint64_t components) {
    const Replica::Entity entity(*this, index);
    changed.emit(entity, {entity, components});
  }

  /// The server's, once it has arrived.
  std::optional<Schema> schema;
  const Schema* own_schema = nullptr;
  /// For each type of own_schema.
  std::vector<Binding> bindings;

  std::vector<Row> rows;
  std::vector<Word> words;
  protocol::TextPool texts;
  std::unordered_map<ecs::EntityId, std::uint32_t> indices;

  Tick tick = 0;
  bool whole = false;
  std::uint64_t updates = 0;
  client::ServerClock clock;

  ecs::detail::Signal<Replica::Entity> added, removed;
  ecs::detail::Signal<Replica::Entity, Replica::Changes> changed;
};

}  // namespace tickflock::detail
