#include "server/host/storage/world_format.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tickflock/detail/table.hpp>
#include <tickflock/ecs/detail/core.hpp>

#include "server/host/storage/match_format.hpp"
#include "server/host/storage/sight_format.hpp"
#include "server/host/storage/stored_slots.hpp"

namespace tickflock::storage {
namespace {

using detail::InputQueue;
using ecs::detail::Core;
using ecs::detail::SlotSet;
using Column = detail::WorldImage::Column;

static_assert(static_cast<int>(InputQueue::Kind::joined) == static_cast<int>(stored::InputKind::Joined) &&
              static_cast<int>(InputQueue::Kind::left) == static_cast<int>(stored::InputKind::Left) &&
              static_cast<int>(InputQueue::Kind::sampled) == static_cast<int>(stored::InputKind::Sampled) &&
              static_cast<int>(InputQueue::Kind::job_ended) == static_cast<int>(stored::InputKind::JobEnded) &&
              static_cast<int>(InputQueue::Kind::edit) == static_cast<int>(stored::InputKind::Edit));

template <class Test>
SlotSet read_slots(const flatbuffers::Vector<std::uint64_t>* from, Test test, const ecs::detail::Slots& world) {
  require(from->size() <= (world.generations.size() + 63) / 64, "a set of entities is too long");
  SlotSet slots = copy_of(from);
  require_all(slots, test, world);
  return slots;
}

/// Checks that there are `count` values. Calls `visit(bytes)` for each, if they are texts or compounds.
template <class Visit>
void check_values(const Field& field, Bytes bytes, std::size_t count, Visit visit) {
  std::size_t end = detail::has_bytes(field) ? 0 : count * detail::scalar_bytes(field.type);
  for (std::size_t seen = 0; detail::has_bytes(field) && seen < count; ++seen) {
    std::uint32_t length = 0;
    require(end + sizeof length <= bytes.size(), "a field has too few values");
    std::memcpy(&length, &bytes[end], sizeof length);
    end += sizeof length;
    require(length <= bytes.size() - end, "a field has too few values");
    visit(std::string_view(reinterpret_cast<const char*>(bytes.data() + end), length));
    end += length;
  }
  require(end == bytes.size(), "a field does not have one value for each entity");
}

Buffer read_values(const Field& stored, const Field& own, Bytes bytes, std::size_t count) {
  Buffer values;
  check_values(stored, bytes, count, [&](std::string_view value) {
    if (own.compound()) detail::append_with_length(values, Translation::compound(stored, own, value));
  });
  return own.compound() ? values : Buffer(bytes.begin(), bytes.end());
}

// A text's default is the empty one, whose length takes its scalar_bytes().
Buffer defaults(const Field& field, std::size_t count) {
  Buffer one(detail::scalar_bytes(field.type));
  std::memcpy(one.data(), &field.layout.default_bits, one.size());
  if (field.compound()) {
    one.clear();
    detail::append_with_length(one, detail::packed_default(field, detail::Form::exact));
  }
  Buffer bytes;
  bytes.reserve(count * one.size());
  for (std::size_t done = 0; done < count; ++done) bytes.insert(bytes.end(), one.begin(), one.end());
  return bytes;
}

Column read_column(const stored::Column& from, SlotSet slots, const Type& stored, const Type& own) {
  const std::size_t count = ecs::detail::count_slots(slots);
  return {std::move(slots), read_fields(*from.fields(), count, stored, own)};
}

flatbuffers::Offset<stored::Column> write_column(Builder& builder, const Column& column) {
  const auto fields = write_fields(builder, column.fields);
  return stored::CreateColumn(builder, builder.CreateVector(column.slots), fields);
}

/// That of the tables in an input of this kind. A job's end has its request first, and then its result.
Role role_in(stored::InputKind kind, bool is_first) {
  if (kind == stored::InputKind::JobEnded) return is_first ? Role::job : Role::job_result;
  if (kind == stored::InputKind::Joined) return Role::join_options;
  if (kind == stored::InputKind::Edit) return Role::component;
  return kind == stored::InputKind::Sampled ? Role::input : Role::command;
}

void read_table_part(const stored::Part& part, Role role, const Translation& translation, InputQueue& queue) {
  const Type& stored = translation.stored_type(part.type(), role);
  const Type* own = translation.place(stored);
  if (own == nullptr) return;
  const Buffer table = Translation::table(stored, *own, protocol::bytes_of(part.bytes()));
  const bool is_from_a_client = role != Role::job && role != Role::job_result && role != Role::component;
  if (const std::string problem = is_from_a_client ? detail::check_values(*own, table) : ""; !problem.empty())
    throw BadFile("it has a command that this game would refuse: " + problem);
  queue.add_part(translation.own().index_of(*own), table);
}

}  // namespace

flatbuffers::Offset<StoredFields> write_fields(Builder& builder, const detail::FieldValues& fields) {
  std::vector<flatbuffers::Offset<stored::Values>> all;
  all.reserve(fields.size());
  for (const Buffer& bytes : fields) all.push_back(stored::CreateValuesDirect(builder, &bytes));
  return builder.CreateVector(all);
}

detail::FieldValues read_fields(const StoredFields& from, std::size_t count, const Type& stored, const Type& own) {
  require(from.size() == stored.fields.size(), "a component does not have its type's fields");
  detail::FieldValues fields;
  for (const Field& field : own.fields) {
    const std::optional<std::size_t> source = Translation::source(stored, field);
    const auto* bytes = source ? from.Get(static_cast<flatbuffers::uoffset_t>(*source))->bytes() : nullptr;
    fields.push_back(source ? read_values(stored.fields[*source], field, protocol::bytes_of(bytes), count)
                            : defaults(field, count));
  }
  return fields;
}

void check_generations(std::span<const std::uint32_t> generations) {
  const auto is_possible = [](std::uint32_t generation) {
    return generation <= ecs::EntityId::max_generation ||
           (generation ^ Core::dead_bit) <= ecs::EntityId::max_generation + 1;
  };
  require(std::ranges::all_of(generations, is_possible), "an entity has an impossible id");
}

std::size_t stored_size(const sim::State& state) {
  const ecs::detail::Slots& slots = state.world.slots;
  std::size_t bytes = 0;
  const auto add = [&](const auto& values) { bytes += table_overhead_bytes + (values.size() * sizeof values[0]); };
  add(slots.generations);
  add(slots.creation_indices);
  add(slots.zombies);
  for (const auto& collected : slots.collected) {
    add(collected.collector);
    add(collected.slots);
  }
  for (const auto& component : state.world.components) {
    for (const Column* column : {&component.present, &component.removed}) {
      add(column->slots);
      for (const Buffer& field : column->fields) add(field);
    }
  }
  bytes += stored_size(state.sight) + stored_size(state.match) + state.options.size();
  check_frame_size(bytes);
  return bytes;
}

flatbuffers::Offset<stored::World> write_world(Builder& builder, const sim::State& state) {
  const ecs::detail::Slots& slots = state.world.slots;
  std::vector<flatbuffers::Offset<stored::Collected>> collected;
  collected.reserve(slots.collected.size());
  for (const auto& entry : slots.collected)
    collected.push_back(stored::CreateCollectedDirect(builder, entry.collector.c_str(), &entry.slots));
  std::vector<flatbuffers::Offset<stored::Component>> components;
  for (std::size_t type = 0; type < state.world.components.size(); ++type) {
    const auto& component = state.world.components[type];
    if (!component.known) continue;
    const auto present = write_column(builder, component.present);
    const auto removed = write_column(builder, component.removed);
    components.push_back(stored::CreateComponent(builder, static_cast<std::uint16_t>(type), present, removed));
  }
  const auto sight = write_sight(builder, state.sight);
  const auto match = write_match(builder, state.match);
  const auto options = write_options(builder, state.options);
  return stored::CreateWorldDirect(builder, state.seed, state.tick, state.random, &slots.generations,
                                   &slots.creation_indices, slots.next_creation_index, &slots.zombies, &collected,
                                   &components, sight, match, options);
}

sim::State read_world(const stored::World& world, const Translation& translation) {
  sim::State state{world.seed(), world.tick(), world.random(), {}};
  ecs::detail::Slots& slots = state.world.slots;
  slots.generations = copy_of(world.generations());
  slots.creation_indices = copy_of(world.creation_indices());
  slots.next_creation_index = world.next_creation_index();
  const std::size_t count = slots.generations.size();
  require(count <= ecs::max_entities && slots.creation_indices.size() == count, "its lists of entities disagree");
  check_generations(slots.generations);

  slots.zombies = read_slots(world.zombies(), is_dead, slots);
  for (const stored::Collected* entry : *world.collected())
    slots.collected.push_back(
        {translation.collector(entry->collector()->str()), read_slots(entry->slots(), exists, slots)});

  state.world.components.resize(translation.own().types().size());
  for (const stored::Component* component : *world.components()) {
    const Type& stored = translation.stored_type(component->type(), Role::component);
    SlotSet present = read_slots(component->present()->slots(), is_alive, slots);
    SlotSet removed = read_slots(component->removed()->slots(), exists, slots);
    const Type* own = present.empty() ? translation.find(stored) : translation.place(stored);
    if (own == nullptr) continue;
    auto& target = state.world.components[translation.own().index_of(*own)];
    require(!target.known, "it has a component twice");
    target = {true, read_column(*component->present(), std::move(present), stored, *own),
              read_column(*component->removed(), std::move(removed), stored, *own)};
  }
  if (world.sight() != nullptr) state.sight = read_sight(*world.sight(), translation);
  if (world.match() != nullptr) state.match = read_match(*world.match(), translation);
  state.options = read_options(world.options(), Role::room_options, translation);
  return state;
}

flatbuffers::Offset<StoredInputs> write_inputs(Builder& builder, const InputQueue& inputs) {
  if (inputs.entries().empty()) return 0;
  std::vector<flatbuffers::Offset<stored::Input>> all;
  std::vector<flatbuffers::Offset<stored::Part>> parts;
  for (const InputQueue::Entry& entry : inputs.entries()) {
    parts.clear();
    for (const InputQueue::Part& part : inputs.parts(entry)) {
      parts.push_back(
          stored::CreatePart(builder, static_cast<std::uint16_t>(part.type), put_bytes(builder, inputs.bytes(part))));
    }
    all.push_back(stored::CreateInputDirect(builder, static_cast<stored::InputKind>(entry.kind), entry.sender.player,
                                            entry.sender.arrival, entry.sender.command, &parts, entry.seen,
                                            entry.number, entry.code));
  }
  return builder.CreateVector(all);
}

void read_inputs(const StoredInputs* inputs, const Translation& translation, InputQueue& queue) {
  if (inputs == nullptr) return;
  for (const stored::Input* input : *inputs) {
    require(input->kind() <= stored::InputKind::MAX, "an input is of no known kind");
    require(std::isfinite(input->seen()), "an input saw an impossible tick");
    require(input->code() <= static_cast<std::uint8_t>(JobEnded::Outcome::interrupted), "a job ended in no known way");
    InputQueue::Entry& entry = queue.add(static_cast<InputQueue::Kind>(input->kind()),
                                         {input->player(), input->arrival(), input->command()}, input->seen());
    entry.number = input->number();
    entry.code = input->code();
    for (const stored::Part* part : *input->parts()) {
      const bool is_first = entry.part_count == 0;
      const bool is_account = is_first && input->kind() == stored::InputKind::Joined;
      if (is_account || part->type() == InputQueue::text) {
        queue.add_part(is_account ? 0 : InputQueue::text, protocol::bytes_of(part->bytes()));
      } else {
        read_table_part(*part, role_in(input->kind(), is_first), translation, queue);
      }
    }
    // The game may have gained its join options since.
    const Type* options = detail::options_type(translation.own(), Role::join_options);
    const bool lacks_options =
        options != nullptr && detail::options_type(translation.stored(), Role::join_options) == nullptr;
    if (lacks_options && input->kind() == stored::InputKind::Joined && entry.part_count != 0)
      queue.add_part(translation.own().index_of(*options), sim::default_options(translation.own(), Role::join_options));
  }
}

}  // namespace tickflock::storage
