#include "server/host/storage/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace tickflock::storage {

std::uint64_t hash(Bytes bytes, std::uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

std::uint64_t checksum(const sim::State& state, const Schema& own, const Schema& recorded) {
  std::uint64_t sum = state.random;
  const auto add = [&]<class T>(const std::vector<T>& values) {
    sum = hash({reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)}, sum);
  };
  add(state.world.slots.generations);
  for (const Type& then : recorded.types()) {
    ++sum;
    const Type* now = &own == &recorded ? &then : own.find(then.name);
    if (now == nullptr) continue;
    const detail::WorldImage::Column& column = state.world.components[own.index_of(*now)].present;
    if (column.slots.empty()) continue;
    add(column.slots);
    for (const Field& field : then.fields) {
      const auto same = std::ranges::find(now->fields, field.name, &Field::name);
      if (same != now->fields.end()) add(column.fields[static_cast<std::size_t>(same - now->fields.begin())]);
    }
  }
  return sum;
}

}  // namespace tickflock::storage
