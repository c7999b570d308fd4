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

}  // namespace

std::uint64_t hash(Bytes bytes, std::uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

std::uint64_t checksum(const sim::State& state, const Schema& own, const Schema& recorded) {
  std::uint64_t sum = state.random;
  const auto add = [&]<class T>(const std::vector<T>& values) {
    sum = hash({reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)}, sum);
  };
  add(state.world.slots.generations);
  for (const Type& then : recorded.types()) {
    ++sum;
    const Type* now = &own == &recorded ? &then : present_type(own, then);
    if (now == nullptr) continue;
    const detail::WorldImage::Column& column = state.world.components[own.index_of(*now)].present;
    if (column.slots.empty()) continue;
    add(column.slots);
    for (const Field& field : then.fields) {
      const Field* heir = &own == &recorded ? &field : detail::find_heir(now->fields, field);
      if (heir == nullptr) continue;
      const Buffer& values = column.fields[static_cast<std::size_t>(heir - now->fields.data())];
      heir->compound() && heir != &field ? add(as_recorded(*heir, field, values)) : add(values);
    }
  }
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
