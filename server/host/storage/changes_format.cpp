#include "server/host/storage/changes_format.hpp"

#include "server/host/storage/match_format.hpp"
#include "server/host/storage/sight_format.hpp"

namespace tickflock::storage {
namespace {

using ecs::detail::SlotBits;
using ecs::detail::SparseSlots;

std::size_t changes_size(const WorldChanges& changes) {
  std::size_t bytes = stored_size(changes.sight) + (changes.match ? stored_size(*changes.match) : 0);
  const auto add = [&](const auto& values) {
    bytes += table_overhead_bytes + (values.size() * sizeof *values.begin());
  };
  const ecs::detail::Lives& lives = changes.entities.lives;
  add(lives.slots);
  add(lives.zombies);
  add(lives.generations);
  add(lives.creation_indices);
  for (const EntityChanges::Component& component : changes.entities.components) {
    add(component.unset);
    for (const Rows* rows : {&component.set, &component.removed}) {
      if (rows->slots.empty()) continue;
      add(rows->slots);
      for (const Buffer& field : rows->fields) add(field);
    }
  }
  for (std::size_t at = 0; changes.collectors && at < changes.collectors->size(); ++at) {
    add((*changes.collectors)[at].name);
    add((*changes.collectors)[at].slots);
  }
  add(changes.sight_marks.entities);
  add(changes.sight_marks.players);
  add(changes.ended_jobs);
  return bytes;
}

/// One number of each item. Leaves the field out if there are none.
template <class Number, class Items, class Get = std::identity>
flatbuffers::Offset<flatbuffers::Vector<Number>> put_each(Builder& builder, const Items& items, Get get = {}) {
  if (items.empty()) return 0;
  Number* next = nullptr;
  const auto list = builder.CreateUninitializedVector(items.size(), &next);
  for (const auto& item : items) *next++ = std::invoke(get, item);
  return list;
}

flatbuffers::Offset<stored::Words> write_words(Builder& builder, const SparseSlots& slots) {
  if (slots.empty()) return 0;
  const auto indices = put_each<std::uint32_t>(builder, slots, &SlotBits::index);
  return stored::CreateWords(builder, indices, put_each<std::uint64_t>(builder, slots, &SlotBits::bits));
}

SparseSlots read_words(const stored::Words* from) {
  if (from == nullptr) return {};
  const std::vector<std::uint32_t> indices = copy_of(from->indices());
  const std::vector<std::uint64_t> words = copy_of(from->words());
  require(indices.size() == words.size(), "a set of entities is incomplete");
  SparseSlots slots;
  slots.reserve(indices.size());
  for (std::size_t at = 0; at < indices.size(); ++at) {
    require((at == 0 || indices[at] > indices[at - 1]) && indices[at] <= ecs::max_entities / 64 && words[at] != 0,
            "a set of entities is out of order");
    slots.push_back({indices[at], words[at]});
  }
  return slots;
}

flatbuffers::Offset<stored::Rows> write_rows(Builder& builder, const Rows& rows) {
  if (rows.slots.empty()) return 0;
  const auto slots = write_words(builder, rows.slots);
  return stored::CreateRows(builder, slots, write_fields(builder, rows.fields));
}

Rows read_rows(const stored::Rows* from, const Type& stored, const Type& own) {
  if (from == nullptr) return {};
  SparseSlots slots = read_words(from->slots());
  const std::size_t count = ecs::detail::count_slots(slots);
  return {std::move(slots), read_fields(*from->fields(), count, stored, own)};
}

auto write_components(Builder& builder, std::span<const EntityChanges::Component> components) {
  std::vector<flatbuffers::Offset<stored::ComponentChanges>> all;
  for (std::size_t type = 0; type < components.size(); ++type) {
    if (components[type].empty()) continue;
    const auto set = write_rows(builder, components[type].set);
    const auto unset = write_words(builder, components[type].unset);
    const auto removed = write_rows(builder, components[type].removed);
    all.push_back(stored::CreateComponentChanges(builder, static_cast<std::uint16_t>(type), set, unset, removed));
  }
  return put_tables(builder, all);
}

auto write_collectors(Builder& builder, std::span<const WorldChanges::Collector> collectors) {
  std::vector<flatbuffers::Offset<stored::Collector>> all;
  for (const auto& [name, slots] : collectors)
    all.push_back(stored::CreateCollectorDirect(builder, name.c_str(), write_words(builder, slots)));
  return builder.CreateVector(all);
}

EntityChanges read_entities(const stored::Changes& from, const Translation& translation) {
  EntityChanges changes{from.random(),
                        {read_words(from.lives()), copy_of(from.generations()), copy_of(from.creation_indices()),
                         from.next_creation_index(), read_words(from.zombies())},
                        std::vector<EntityChanges::Component>(translation.own().types().size())};
  const std::size_t count = ecs::detail::count_slots(changes.lives.slots);
  require(changes.lives.generations.size() == count && changes.lives.creation_indices.size() == count,
          "its lists of entities disagree");
  check_generations(changes.lives.generations);
  for_each_table(from.components(), [&](const stored::ComponentChanges& component) {
    const Type& stored = translation.stored_type(component.type(), Role::component);
    const Type* own = component.set() != nullptr ? translation.place(stored) : translation.find(stored);
    if (own == nullptr) return;
    EntityChanges::Component& target = changes.components[translation.own().index_of(*own)];
    require(target.empty(), "it has a component twice");
    target = {read_rows(component.set(), stored, *own), read_words(component.unset()),
              read_rows(component.removed(), stored, *own)};
  });
  return changes;
}

}  // namespace

flatbuffers::Offset<stored::Changes> write_changes(Builder& builder, const WorldChanges& changes,
                                                   const std::optional<std::string>& closing) {
  check_frame_size(builder.GetSize() + changes_size(changes));
  const ecs::detail::Lives& lives = changes.entities.lives;
  const auto slots = write_words(builder, lives.slots);
  const auto generations = put_each<std::uint32_t>(builder, lives.generations);
  const auto creation_indices = put_each<std::uint64_t>(builder, lives.creation_indices);
  const auto zombies = write_words(builder, lives.zombies);
  const auto components = write_components(builder, changes.entities.components);
  const auto collectors = changes.collectors ? write_collectors(builder, *changes.collectors) : 0;
  const detail::SightMarks& marks = changes.sight_marks;
  const auto sight = marks.entities.empty() && marks.players.empty() ? 0 : write_sight(builder, changes.sight);
  const auto sight_entities = put_each<std::uint64_t>(builder, marks.entities, &ecs::EntityId::value);
  const auto sight_players = put_each<std::uint32_t>(builder, marks.players);
  const auto match = changes.match ? write_match(builder, *changes.match) : 0;
  const auto ended_jobs = put_each<std::uint64_t>(builder, changes.ended_jobs);
  const auto reason = closing ? builder.CreateString(*closing) : 0;
  return stored::CreateChanges(builder, changes.entities.random, slots, generations, creation_indices,
                               lives.next_creation_index, zombies, components, collectors, sight, sight_entities,
                               sight_players, match, ended_jobs, reason);
}

WorldChanges read_changes(const stored::Changes& from, const Translation& translation) {
  WorldChanges changes{.entities = read_entities(from, translation), .ended_jobs = copy_of(from.ended_jobs())};
  if (from.collectors() != nullptr) {
    std::vector<WorldChanges::Collector>& all = changes.collectors.emplace();
    for (const stored::Collector* each : *from.collectors())
      all.push_back({translation.collector(each->name()->str()), read_words(each->slots())});
  }
  for (const std::uint64_t id : copy_of(from.sight_entities())) changes.sight_marks.entities.insert({id});
  for (const PlayerId player : copy_of(from.sight_players())) changes.sight_marks.players.insert(player);
  if (from.sight() != nullptr) changes.sight = read_sight(*from.sight(), translation);
  if (from.match() != nullptr) changes.match = read_match(*from.match(), translation);
  return changes;
}

}  // namespace tickflock::storage
