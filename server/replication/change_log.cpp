#include "server/replication/change_log.hpp"

#include <algorithm>
#include <utility>

namespace tickflock::replication {

namespace {

bool is_patched(const Field& field) { return field.layout.coding == detail::Coding::patched; }

/// Calls `visit(its place among the type's fields)` for each field that is sent as patches.
template <class Visit>
void for_each_patched(const Type& type, Visit visit) {
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    if (is_patched(type.fields[at])) visit(at);
  }
}

void raise(std::uint16_t& travel, std::uint64_t step) {
  travel = std::max(travel, static_cast<std::uint16_t>(std::min<std::uint64_t>(step, History::max_travel)));
}

}  // namespace

ChangeLog::ChangeLog(const Schema& schema, bool as_lines, std::uint32_t history_depth, std::function<void()> end_tick)
    : rows(schema, as_lines), schema_(schema), history_depth_(history_depth), end_tick_(std::move(end_tick)) {
  for (std::size_t number = 0; number < schema.layout().components.size(); ++number) {
    const std::vector<Field>& fields = detail::component_of(schema, number).fields;
    if (std::ranges::any_of(fields, detail::has_bytes)) text_components_ |= std::uint64_t{1} << number;
    if (std::ranges::any_of(fields, is_patched)) patched_components_ |= std::uint64_t{1} << number;
  }
}

void ChangeLog::settle(const detail::Sight& sight) {
  rows.sight = &sight;
  ++round_;
  end_tick_();
}

void ChangeLog::unsettle_for_secrets() {
  std::ranges::sort(secret_slots_);
  for (const std::uint32_t slot : secret_slots_) unsettle(rows.rows[slot]);
  secret_slots_.clear();
}

// A slot's previous entity is always gone from here by now: our collectors held the slot until they reported it.
inline Row& ChangeLog::row_of(ecs::EntityId id) {
  if (id.slot() >= rows.rows.size()) [[unlikely]] {
    rows.rows.resize(id.slot() + 1);
    rows.words.resize(rows.rows.size() * rows.stride);
  }
  Row& row = rows.rows[id.slot()];
  if (row.id != id) [[unlikely]] {
    row.id = id;
    row.lone = false;
  }
  return row;
}

void ChangeLog::unsettle(Row& row) {
  if (!row.unsettled) unsettled_slots.push_back(row.id.slot());
  row.unsettled = true;
}

// The order of the unsettled entities decides their seats. So a secret must not bring its entity forward in it.
void ChangeLog::unsettle(Row& row, const Type& type) {
  type.audience == Audience::all ? unsettle(row) : secret_slots_.push_back(row.id.slot());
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
  if ((row.present & bit) == 0) return add(row, type, words);
  // Only bend() makes news of these.
  if ((rows.lined_components & bit) != 0)
    detail::for_each_lined(type, [&](const Field&, std::size_t at) { stored[at] = words[at]; });
  bool same = true;
  for (std::size_t at = 0; at < count; ++at) same = same && stored[at] == words[at];
  if ((text_components_ & bit) != 0) {
    if (!same && row.chunk != nullptr && (patched_components_ & bit) != 0) record_patches(row, type, stored, words);
    release_texts(type, stored);
    if (!same) unsettle(row, type);  // it may have outgrown its chunk, or have a new symbol
  }
  if (same) return;
  if (row.chunk == nullptr) {
    std::copy_n(words, count, stored);
  } else {
    record_change(row, type, stored, words);
  }
}

bool ChangeLog::holds(ecs::EntityId id, const Type& type, const Word* words) const {
  if (id.slot() >= rows.rows.size()) return false;
  const Row& row = rows.rows[id.slot()];
  const Word* stored = rows.words_of(id.slot()) + type.layout.first_word;
  bool same = row.id == id && ((row.present >> type.layout.component) & 1U) != 0;
  for (std::size_t at = 0, count = type.fields.size(); at < count; ++at) same = same && stored[at] == words[at];
  return same;
}

// A secret that comes or goes does not reshape its entity, since that would show to those who are not sent it.
void ChangeLog::add(Row& row, const Type& type, const Word* words) {
  row.present |= std::uint64_t{1} << type.layout.component;
  row.reshaped = row.reshaped || type.audience == Audience::all;
  unsettle(row, type);
  std::copy_n(words, type.fields.size(), rows.words_of(row.id.slot()) + type.layout.first_word);
  if (row.chunk == nullptr) return;
  open_version(*row.chunk);
  for_each_patched(type, [&](std::size_t at) {
    rows.patches.begin_again({row.id.slot(), type.layout.first_word + at}, row.chunk->version);
  });
}

void ChangeLog::record_patches(const Row& row, const Type& type, const Word* stored, const Word* words) {
  open_version(*row.chunk);
  for_each_patched(type, [&](std::size_t at) {
    if (stored[at] == words[at]) return;
    const PatchLog::Key key{row.id.slot(), type.layout.first_word + at};
    if (row.chunk->subscribers.empty()) return rows.patches.begin_again(key, row.chunk->version);
    rows.patches.add(key, row.chunk->version, round_ + 1, rows.texts.text(stored[at]), rows.texts.text(words[at]));
  });
}

void ChangeLog::forget_patches(const Row& row, std::uint64_t components) {
  protocol::for_each_bit(components & patched_components_, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    for_each_patched(type, [&](std::size_t at) { rows.patches.forget({row.id.slot(), type.layout.first_word + at}); });
  });
}

[[gnu::always_inline]] inline Chunk& ChangeLog::mark_changed(const Row& row, const Type& type) {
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
  return chunk;
}

inline void ChangeLog::record_change(Row& row, const Type& type, Word* stored, const Word* words) {
  Chunk& chunk = mark_changed(row, type);
  std::uint16_t* travel = chunk.history.travel(chunk.version).data() + type.layout.first_word;
  for (std::size_t at = 0, count = type.fields.size(); at < count; ++at) {
    const auto step = static_cast<std::uint64_t>(std::max(words[at], stored[at])) -
                      static_cast<std::uint64_t>(std::min(words[at], stored[at]));
    raise(travel[at], step);
    stored[at] = words[at];
  }
  if (type.position && !chunk.bounds.contains(words[type.ground[0]], words[type.ground[1]])) unsettle(row);
}

void ChangeLog::bend(std::uint32_t slot, const Type& type, std::span<const detail::Bend> bends) {
  Row& row = rows.rows[slot];
  if (row.chunk == nullptr) return;
  Chunk& chunk = mark_changed(row, type);
  chunk.history.seats(chunk.version).back() = rows.lines->now();
  const std::span<std::uint16_t> travel = chunk.history.travel(chunk.version);
  bool has_turned = false;
  detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
    const detail::Bend& bend = bends[field.layout.line];
    raise(travel[type.layout.first_word + at], bend.gap);
    raise(travel[rows.stride + type.layout.first_line + field.layout.line], bend.turn);
    has_turned = has_turned || bend.turn != 0;
  });
  if (has_turned && type.audience == Audience::all) turned_slots.push_back(slot);
  if (!type.position) return;
  if (!chunk.bounds.contains(rows.sent_word(slot, type, type.ground[0]), rows.sent_word(slot, type, type.ground[1])))
    unsettle(row);
}

void ChangeLog::unset(ecs::EntityId id, const Type& type) {
  Row& row = row_of(id);
  const std::uint64_t bit = std::uint64_t{1} << type.layout.component;
  if ((row.present & bit) == 0) return;
  release_texts(type, rows.words_of(id.slot()) + type.layout.first_word);
  forget_patches(row, bit);
  row.present &= ~bit;
  row.reshaped = row.reshaped || type.audience == Audience::all;
  unsettle(row, type);
}

void ChangeLog::set_owner(ecs::EntityId id, PlayerId owner) {
  Row& row = row_of(id);
  if (row.owner == owner) return;
  row.owner = owner;
  schema_.owner() != nullptr ? unsettle(row, *schema_.owner()) : secret_slots_.push_back(id.slot());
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

void ChangeLog::reconsider(ecs::EntityId id) { unsettle(row_of(id)); }
void ChangeLog::reconsider(ecs::EntityId id, const Type& type) { unsettle(row_of(id), type); }

void ChangeLog::release_texts(const Type& type, const Word* words) {
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    if (detail::has_bytes(type.fields[at])) rows.texts.release(words[at]);
  }
}

}  // namespace tickflock::replication
