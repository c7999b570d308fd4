#pragma once

#include <cstdint>
#include <memory>
#include <tickflock/replica.hpp>
#include <unordered_map>
#include <vector>

#include "client-sim/core/server_clock.hpp"
#include "protocol/wire/text_pool.hpp"

namespace tickflock::detail {

/// The value of any field but a text.
inline double number_of(const Field& field, Word value) {
  switch (field.type) {
    case Scalar::f32:
      return from_word<float>(field, value);
    case Scalar::f64:
      return from_word<double>(field, value);
    case Scalar::i8:
      return static_cast<std::int8_t>(value);
    case Scalar::u64:
      return static_cast<double>(static_cast<std::uint64_t>(value));
    default:
      return static_cast<double>(value);
  }
}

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
    /// While it has no seat: when to ask the server about it, or to give it up.
    Tick due_at = 0;
  };

  [[nodiscard]] Word* words_of(std::uint32_t index) { return words.data() + (index * schema->layout().word_count); }
  [[nodiscard]] const Word* words_of(std::uint32_t index) const {
    return words.data() + (index * schema->layout().word_count);
  }

  [[nodiscard]] bool has(std::uint32_t index, const Type& type) const {
    return type.replicated() && ((rows[index].present >> type.layout.component) & 1U) != 0;
  }

  /// The first packet of a newer tick has arrived, after `lost` packets that did not.
  void begin_tick(Tick next, std::uint64_t lost, Time arrival) {
    clock.observe(next, lost, arrival);
    if (whole) exact_at = clock.quiet_until();
    tick = next;
    tick_arrival = arrival;
    whole = false;
  }

  /// Of the entities in a rectangle, to compare with the server's.
  [[nodiscard]] Checksum checksum(const Rect& view) const;

  static std::uint64_t bits_of(const Replica::Changes& changes) { return changes.components_; }
  void emit_change(std::uint32_t index, std::uint64_t components) {
    const Replica::Entity entity(*this, index);
    changed.emit(entity, {entity, components});
  }

  /// The server's, once it has arrived.
  std::shared_ptr<const Schema> schema;
  const Schema* own_schema = nullptr;
  /// For each type of own_schema.
  std::vector<Binding> bindings;

  std::vector<Row> rows;
  std::vector<Word> words;
  protocol::TextPool texts;
  std::unordered_map<ecs::EntityId, std::uint32_t> indices;

  Tick tick = 0;
  /// Of the first packet that had that tick.
  Time tick_arrival;
  bool whole = false;
  /// The newest tick before `tick` at which it is known to have been exact.
  Tick exact_at = 0;
  unsigned tick_rate = 1;
  std::uint64_t updates = 0;
  client::ServerClock clock;

  /// A connection has begun, perhaps with another schema.
  ecs::detail::Signal<> restarted;
  ecs::detail::Signal<Replica::Entity> added, removed;
  ecs::detail::Signal<Replica::Entity, Replica::Changes> changed;
};

}  // namespace tickflock::detail
