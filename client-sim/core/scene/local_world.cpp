#include "client-sim/core/scene/local_world.hpp"

#include <algorithm>

#include "protocol/wire/block.hpp"
#include "server/sim/sampled_input.hpp"

namespace tickflock::client {
namespace {

/// Set in a name that is kept in an `entity` field because no local entity has it. No context finds such an id.
constexpr std::uint64_t foreign_bit = std::uint64_t{1} << 62U;

}  // namespace

LocalWorld::LocalWorld(const detail::Rules& rules, detail::ReplicaData& replica, const Client::Welcome& welcome)
    : replica_(replica),
      schema_(*replica.schema),
      player_(welcome.player),
      stage_{welcome.room,
             {.tick_rate = welcome.tick_rate, .world_size = welcome.world_size},
             0,
             Random(0),
             {},
             *this,
             *this,
             {}},
      world_(rules.make_world(stage_)) {
  // The server's initialize() has made these too, and the replica has them.
  for (const ecs::EntityId made : world_->initialize()) {
    if (row(made).pose.present != 0) destroy(made);
  }
}

LocalWorld::~LocalWorld() {
  for (auto& [local, old] : rows_) reset(old);
}

std::vector<ecs::EntityId> LocalWorld::step(const protocol::Input& input) {
  effects_.clear();
  stage_.tick = input.tick;
  stage_.inputs.clear();
  stage_.match.jobs.clear();  // only the server runs them
  // An input may name an entity too.
  protocol::Input own = input;
  protocol::for_each_input_field(schema_, [&](const Field& field, std::size_t at) {
    if (field.entity) own.words[at] = static_cast<detail::Word>(to_local(static_cast<std::uint64_t>(own.words[at])));
  });
  sim::queue_input(schema_, {player_, input.tick, 0}, own, stage_.inputs);
  is_stepping_ = true;
  std::vector<ecs::EntityId> made = world_->step();
  is_stepping_ = false;
  return made;
}

// ---- Entities and their names

LocalWorld::Row& LocalWorld::row(ecs::EntityId local) {
  if (local.slot() >= rows_.size()) rows_.resize(local.slot() + 1);
  auto& [holder, found] = rows_[local.slot()];
  if (holder != local) {
    if (const auto named = by_name_.find(found.name); named != by_name_.end() && named->second == holder)
      by_name_.erase(named);
    reset(found);
    holder = local;
  }
  return found;
}

void LocalWorld::reset(Row& old) {
  replica_.release_texts(old.pose.present, old.pose.words.data());
  old = {{0, std::move(old.pose.words)}};
  old.pose.words.assign(schema_.layout().word_count, 0);
}

ecs::EntityId LocalWorld::create(ecs::EntityId name) {
  const ecs::EntityId local = world_->create();
  rename(local, name);
  return local;
}

void LocalWorld::rename(ecs::EntityId local, ecs::EntityId name) {
  by_name_.erase(std::exchange(row(local).name, name));
  by_name_[name] = local;
}

void LocalWorld::destroy(ecs::EntityId local) { world_->destroy(local); }

ecs::EntityId LocalWorld::find(ecs::EntityId name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() && alive(found->second) ? found->second : ecs::EntityId();
}

std::uint64_t LocalWorld::to_name(std::uint64_t local) const {
  const ecs::EntityId id{local};
  if ((local & foreign_bit) != 0) return local ^ foreign_bit;
  return id.slot() < rows_.size() && rows_[id.slot()].first == id ? rows_[id.slot()].second.name.value : 0;
}

std::uint64_t LocalWorld::to_local(std::uint64_t name) const {
  const ecs::EntityId local = find({name});
  return local || name == 0 ? local.value : name | foreign_bit;
}

// ---- From poses to components

void LocalWorld::write(ecs::EntityId local, std::uint64_t components, std::uint64_t present,
                       const detail::Word* words) {
  const Pose& has = row(local).pose;
  protocol::for_each_bit(components & (present | has.present), [&](std::uint32_t number) {
    const std::size_t index = schema_.layout().components[number];
    if (((present >> number) & 1U) == 0) return world_->unset(local, index);
    const Type& type = schema_.types()[index];
    const std::span wanted(words + type.layout.first_word, type.fields.size());
    const bool has_it = ((has.present >> number) & 1U) != 0;
    if (has_it && std::equal(wanted.begin(), wanted.end(), has.words.data() + type.layout.first_word)) return;
    values_.clear();
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const Field& field = type.fields[at];
      detail::Value& value = values_.emplace_back();
      if (field.compound()) {
        value.packed = detail::recode(field, replica_.texts.text(wanted[at]), detail::Form::sent, detail::Form::exact,
                                      [this](std::uint64_t name) { return to_local(name); })
                           .bytes;
      } else if (field.type == Scalar::text) {
        value.text = replica_.texts.text(wanted[at]);
      } else {
        value = detail::value_of(field, wanted[at]);
      }
      if (field.entity) value.bits = to_local(value.bits);
    }
    world_->set(local, index, values_);
  });
}

// ---- From components to poses

detail::Word LocalWorld::acquire(const Field& field, std::string_view bytes) {
  if (!field.compound()) return replica_.texts.acquire(bytes);
  const auto name_of = [this](std::uint64_t local) { return to_name(local); };
  return replica_.texts.acquire(detail::recode(field, bytes, detail::Form::sent, detail::Form::sent, name_of).bytes);
}

void LocalWorld::note_change(const Row& changed, const Type& type) {
  const bool is_rolled_back = type.predict && changed.is_predicted;
  if (is_stepping_ && changed.name && !is_rolled_back) touched_.insert(changed.name);
}

void LocalWorld::set(ecs::EntityId id, const Type& type, const detail::Word* words) {
  Row& changed = row(id);
  Pose& pose = changed.pose;
  const std::uint64_t component = std::uint64_t{1} << type.layout.component;
  if (!type.predict) replica_.release_texts(pose.present & component, pose.words.data());
  pose.present |= component;
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    pose.words[type.layout.first_word + at] =
        type.fields[at].entity ? static_cast<detail::Word>(to_name(static_cast<std::uint64_t>(words[at]))) : words[at];
  }
  note_change(changed, type);
}

void LocalWorld::unset(ecs::EntityId id, const Type& type) {
  Row& changed = row(id);
  const std::uint64_t component = changed.pose.present & (std::uint64_t{1} << type.layout.component);
  replica_.release_texts(component, changed.pose.words.data());
  changed.pose.present &= ~component;
  note_change(changed, type);
}

void LocalWorld::jump(ecs::EntityId id) {
  Row& changed = row(id);
  if (std::exchange(changed.jumped, true)) return;
  changed.jumps = (changed.jumps + 1U) & protocol::max_jumps;
  jumped_.push_back(id);
}

void LocalWorld::settle(const detail::Sight& /*sight*/) {
  for (const ecs::EntityId id : jumped_) rows_[id.slot()].second.jumped = false;
  jumped_.clear();
}

// Only this player's effects are shown. The server's own events and refusals arrive in the usual way.
void LocalWorld::send_event(const detail::Recipients& to, std::size_t type, Bytes table) {
  if (to.cause != player_) return;
  const Type& event = schema_.types()[type];
  values_.clear();
  for (const Field& field : event.fields) {
    detail::Value& value = values_.emplace_back(detail::read_field(field, table));
    detail::map_entities(field, value, [this](std::uint64_t local) { return to_name(local); });
  }
  effects_.push_back({&event, detail::write_table(event, values_), stage_.tick, player_});
}

}  // namespace tickflock::client
