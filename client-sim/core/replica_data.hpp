#pragma once

#include <cstdint>
#include <memory>
#include <tickflock/detail/send_schedule.hpp>
#include <tickflock/replica.hpp>
#include <unordered_map>
#include <vector>

#include "client-sim/core/held_lines.hpp"
#include "client-sim/core/server_clock.hpp"
#include "protocol/wire/bits.hpp"
#include "protocol/wire/text_pool.hpp"
#include "protocol/wire/value_tree.hpp"

namespace tickflock::detail {

/// The value of a scalar.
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

/// Calls `visit(field, its place among an entity's words)` for every field of these replicated components.
template <class Visit>
void for_each_field(const Schema& schema, std::uint64_t components, Visit visit) {
  protocol::for_each_bit(components, [&](std::uint32_t number) {
    const Type& type = component_of(schema, number);
    for (std::size_t at = 0; at < type.fields.size(); ++at) visit(type.fields[at], type.layout.first_word + at);
  });
}

/// What a Replica shows. The Decoder writes the client's, and a Canvas writes a scene's.
struct ReplicaData {
  static constexpr std::uint32_t no_seat = ~0U;

  struct Row {
    /// None while the row is unused.
    ecs::EntityId id;
    std::uint64_t present = 0;
    Tick tick = 0;
    /// Its chunk's handle * 64 + its seat. With none, it has left one chunk and may yet turn up in another.
    std::uint32_t seat = no_seat;
    /// How often it has teleported, modulo 8.
    std::uint8_t jumps = 0;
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

  [[nodiscard]] double number(const Field& field, Word word) const {
    return is_drawn && is_smooth(field) ? std::bit_cast<double>(word) : number_of(field, word);
  }

  /// Of a compound. It lasts as long as the word is in use.
  [[nodiscard]] Node tree(const Field& field, Word word) const;

  [[nodiscard]] std::optional<std::uint32_t> find(ecs::EntityId id) const;
  /// The player whose client may predict it; 0 if there is none.
  [[nodiscard]] PlayerId predicted_by(std::uint32_t index) const;

  /// With no components.
  std::uint32_t add_row(ecs::EntityId id);
  void remove_row(std::uint32_t index);
  /// Once all have been removed, so that the next can be of another schema.
  void forget_rows();

  /// The first packet of a newer tick has arrived, after `lost` packets that did not. The server has been holding
  /// state back for `behind` sends.
  void begin_tick(Tick next, std::uint64_t lost, Tick behind, Time arrival) {
    clock.observe(next, lost, arrival);
    if (whole) exact_at = next - std::min((1 + std::max(lost, behind)) * sends.interval(), next - tick);
    is_throttled = behind != 0;
    tick = next;
    tick_arrival = arrival;
    whole = false;
  }

  /// The server sends nothing for an entity at rest. So when one changes, its old values lasted for as long as the
  /// replica was exact, and the change is spread only over the time since. That is taken for a second at most.
  [[nodiscard]] Tick still_until() const { return std::max(exact_at, tick - std::min<Tick>(tick, tick_rate)); }
  [[nodiscard]] Tick still_until(std::uint32_t index) const {
    return lines.moved_from(index, tick).value_or(still_until());
  }

  /// Two ticks that are sent one after the other, and how far between them a moment is.
  struct Ahead {
    Tick from, to;
    double share;
  };
  /// For drawing an entity along its lines, at a moment after its last change. That stops at the horizon.
  [[nodiscard]] Ahead ahead(double moment) const;

  /// Whoever keeps a copy of an entity's words calls these, so that the texts and compounds of these components last as
  /// long.
  void retain_texts(std::uint64_t components, const Word* of);
  void release_texts(std::uint64_t components, Word* of);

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
  std::vector<std::uint32_t> spare_rows;
  /// It is a scene's. There a smooth field's word holds the bits of a double, and an entity may have a second id.
  bool is_drawn = false;
  std::unordered_map<ecs::EntityId, std::uint32_t> aliases;
  /// Those second ids again, by row. Only a scene's has any rows here.
  std::vector<ecs::EntityId> alias_of_row;

  Tick tick = 0;
  /// Of the first packet that had that tick.
  Time tick_arrival;
  bool whole = false, is_throttled = false;
  /// The newest tick before `tick` at which it is known to have been exact.
  Tick exact_at = 0;
  unsigned tick_rate = 1;
  SendSchedule sends;
  client::HeldLines lines;
  /// The server is silent while entities keep to their lines, so they may be drawn up to this tick.
  Tick horizon = 0;
  std::uint64_t updates = 0;
  client::ServerClock clock;
  /// Until a second tick has come, that is the one which it has.
  [[nodiscard]] double tick_to_draw(Time now) { return clock.tick_to_draw(now).value_or(static_cast<double>(tick)); }

  /// A connection has begun, perhaps with another schema.
  ecs::detail::Signal<> restarted;
  /// Every entity has been removed, because the next ones are of another world.
  ecs::detail::Signal<> cleared;
  ecs::detail::Signal<Replica::Entity> added, removed;
  ecs::detail::Signal<Replica::Entity, Replica::Changes> changed;
};

}  // namespace tickflock::detail
