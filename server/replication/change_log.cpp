#include "server/replication/change_log.hpp"

#include <algorithm>
#include <utility>

namespace tickflock::replication {

ChangeLog::ChangeLog(const Schema& schema, std::uint32_t history_depth, std::function<void()> end_tick)
    : rows(schema), history_depth_(history_depth), end_tick_(std::move(end_tick)) {
  for (std::size_t number = 0; number < schema.layout().components.size(); ++number) {
    if (std::ranges::count(detail::component_of(schema, number).fields, Scalar::text, &Field::type) != 0)
      text_components_ |= std::uint64_t{1} << number;
  }
}

// A slot's previous entity is always gone from here by now: our collectors held the slot until they reported it.
inline Row& ChangeLog::row_of(ecs::EntityId id) {
  if (id.slot() >= rows.rows.size()) [[unlikely]] {
    rows.rows.resize(id.slot() + 1);
    rows.words.resize(rows.rows.size() * rows.stride);
  }
  Row& row = rows.rows[id.slot()];
  row.id = id;
  return row;
}

void ChangeLog::unsettle(Row& row) {
  if (!row.unsettled) unsettled_slots.push_back(row.id.slot());
  row.unsettled = true;
}

void ChangeLog::open_version(Chunk& chunk) {
  if (chunk.changing) return;
  if (!chunk.history.deep() && chunk.occupied != 0) chunk.history.deepen(history_depth_);
  chunk.changing = true;
  ++chunk.version;
  std::ranges::fill(chunk.history.seats(chunk.version), 0);
  std::ranges::fill(chunk.history.travel(chunk.version), 0);
  changed_chunks.push_back(&chunk);
}

void ChangeLog::set(ecs::EntityId id, const Type& type, const Word* words) {
  Row& row = row_of(id);
  Word* stored = rows.words_of(id.slot()) + type.layout.first_word;
  const std::size_t count = type.fields.size();
  const std::uint64_t bit = std::uint64_t{1} << type.layout.component;
  if ((row.present & bit) == 0) {
    row.present |= bit;
    row.reshaped = true;
    unsettle(row);
    std::copy_n(words, count, stored);
    return;
  }
  bool same = true;
  for (std::size_t at = 0; at < count; ++at) same = same && stored[at] == words[at];
  if ((text_components_ & bit) != 0) {
    release_texts(type, stored);
    if (!same) unsettle(row);  // it may have outgrown its chunk, or have a new symbol
  }
  if (same) return;
  if (row.chunk == nullptr) {
    std::copy_n(words, count, stored);
  } else {
    record_change(row, type, stored, words);
  }
}

inline void ChangeLog::record_change(Row& row, const Type& type, Word* stored, const Word* words) {
  // Entities come in slot order, so the chunks of those that follow can be fetched meanwhile, in two steps.
  if (constexpr std::size_t ahead = 6; type.position && row.id.slot() + (2 * ahead) < rows.rows.size()) {
    if (const Chunk* later = (&row)[2 * ahead].chunk) {
      for (std::size_t line = 0; line < 3; ++line) fetch(reinterpret_cast<const char*>(later) + (line * 64));
    }
    if (const Chunk* sooner = (&row)[ahead].chunk; sooner != nullptr && !sooner->changing)
      sooner->history.prefetch(sooner->version + 1);
  }
  Chunk& chunk = *row.chunk;
  if (!chunk.changing) open_version(chunk);
  chunk.history.seats(chunk.version)[1 + type.layout.component] |= protocol::seat_bit(row.seat);
  std::uint16_t* travel = chunk.history.travel(chunk.version).data() + type.layout.first_word;
  for (std::size_t at = 0, count = type.fields.size(); at < count; ++at) {
    const auto step = static_cast<std::uint64_t>(std::max(words[at], stored[at])) -
                      static_cast<std::uint64_t>(std::min(words[at], stored[at]));
    travel[at] = std::max(travel[at], static_cast<std::uint16_t>(std::min<std::uint64_t>(step, 0xFFFF)));
    stored[at] = words[at];
  }
  if (type.position && !chunk.bounds.contains(words[0], words[1])) unsettle(row);
}

void ChangeLog::unset(ecs::EntityId id, const Type& type) {
  Row& row = row_of(id);
  const std::uint64_t bit = std::uint64_t{1} << type.layout.component;
  if ((row.present & bit) == 0) return;
  release_texts(type, rows.words_of(id.slot()) + type.layout.first_word);
  row.present &= ~bit;
  row.reshaped = true;
  unsettle(row);
}

void ChangeLog::set_owner(ecs::EntityId id, PlayerId owner) {
  Row& row = row_of(id);
  if (row.owner == owner) return;
  row.owner = owner;
  row.reshaped = true;
  unsettle(row);
}

void ChangeLog::set_restriction(ecs::EntityId id, Audience audience) {
  Row& row = row_of(id);
  if (row.restriction == audience) return;
  row.restriction = audience;
  unsettle(row);
}

void ChangeLog::jump(ecs::EntityId id) {
  Row& row = row_of(id);
  if (row.jumped) return;
  row.jumps = (row.jumps + 1U) & protocol::max_jumps;
  row.jumped = row.reshaped = true;
  unsettle(row);
}

Word ChangeLog::acquire(const Field& field, std::string_view text) {
  if (text.size() > field.max_bytes) clipped_field_ = &field;
  return rows.texts.acquire(detail::clip(text, field.max_bytes));
}

void ChangeLog::release_texts(const Type& type, const Word* words) {
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    if (type.fields[at].type == Scalar::text) rows.texts.release(words[at]);
  }
}

}  // namespace tickflock::replication
