#include "server/host/storage/checksum.hpp"

#include "protocol/wire/value_tree.hpp"
#include "server/host/storage/translation.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace tickflock::storage {
namespace {

/// A column of compounds as the game that made a recording would have had it, without the members gained since.
Buffer as_recorded(const Field& now, const Field& then, Bytes values) {
  Buffer result;
  for (detail::Unpacker in{{reinterpret_cast<const char*>(values.data()), values.size()}}; !in.rest.empty();) {
    const detail::Node tree =
        detail::read_tree(now, in.take(in.get_raw(sizeof(std::uint32_t))), detail::Form::exact).value();
    detail::append_with_length(result, write_tree(translate(tree, then, detail::find_heir), detail::Form::exact));
  }
  return result;
}

std::vector<std::uint64_t> numbers_of(const detail::MatchState& match) {
  return {match.capacity, match.locked ? 1U : 0U, match.running ? 1U : 0U, match.last_job, match.jobs.size()};
}

template <class T>
void add_list(std::uint64_t& sum, const std::vector<T>& values) {
  sum = hash({reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)}, sum);
}

void add_words(std::uint64_t& sum, const ecs::detail::SparseSlots& slots) {
  for (const auto [index, bits] : slots) sum = detail::mix(sum + index) + bits;
}

/// Those that the type had `then`.
void add_fields(std::uint64_t& sum, const detail::FieldValues& fields, const Type& now, const Type& then) {
  for (const Field& field : then.fields) {
    const Field* heir = &now == &then ? &field : detail::find_heir(now.fields, field);
    if (heir == nullptr) continue;
    const Buffer& values = fields[static_cast<std::size_t>(heir - now.fields.data())];
    heir->compound() && heir != &field ? add_list(sum, as_recorded(*heir, field, values)) : add_list(sum, values);
  }
}

/// Calls `add(now, then)` for each recorded type that the game still has.
template <class Add>
void add_types(std::uint64_t& sum, const Schema& own, const Schema& recorded, Add add) {
  for (const Type& then : recorded.types()) {
    ++sum;
    if (const Type* now = &own == &recorded ? &then : present_type(own, then)) add(*now, then);
  }
}

}  // namespace

std::uint64_t hash(Bytes bytes, std::uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

std::uint64_t checksum(const EntityChanges& changes, const Schema& own, const Schema& recorded) {
  std::uint64_t sum = changes.random;
  add_words(sum, changes.lives.slots);
  add_list(sum, changes.lives.generations);
  add_types(sum, own, recorded, [&](const Type& now, const Type& then) {
    const EntityChanges::Component& component = changes.components[own.index_of(now)];
    add_words(sum, component.unset);
    if (component.set.slots.empty()) return;
    add_words(++sum, component.set.slots);
    add_fields(sum, component.set.fields, now, then);
  });
  return sum;
}

std::uint64_t checksum(const sim::State& state, const Schema& own, const Schema& recorded) {
  std::uint64_t sum = state.random;
  const auto add = [&](const auto& values) { add_list(sum, values); };
  add(state.world.slots.generations);
  add_types(sum, own, recorded, [&](const Type& now, const Type& then) {
    const detail::WorldImage::Column& column = state.world.components[own.index_of(now)].present;
    if (column.slots.empty()) return;
    add(column.slots);
    add_fields(sum, column.fields, now, then);
  });
  // A game that says nothing of sight adds nothing here.
  for (const detail::SightImage::Shown& shown : state.sight.shown)
    sum = detail::mix(sum + shown.entity.value) + shown.groups + (shown.is_everyone ? 1 : 0);
  if (!state.sight.viewers.empty()) add(state.sight.viewers);
  for (const auto& [player, own_sight] : state.sight.players) {
    sum += player;
    add(own_sight.groups);
    if (own_sight.view) sum = hash({reinterpret_cast<const std::uint8_t*>(&*own_sight.view), sizeof(Rect)}, sum);
  }
  // Likewise of its room.
  if (state.match.revision != 0) add(numbers_of(state.match));
  return sum;
}

}  // namespace tickflock::storage
