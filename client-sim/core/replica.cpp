#include <algorithm>
#include <stdexcept>

#include "client-sim/core/replica_data.hpp"
#include "protocol/base/assert.hpp"
#include "protocol/wire/block.hpp"

namespace tickflock {

ecs::EntityId Replica::Entity::id() const { return data_->rows[index_].id; }

ecs::EntityId Replica::Entity::server_id() const {
  // A scene makes up a predicted spawn's id, with zeros for its slot. No id of a server's has those.
  const bool is_made_up = (id().value & ecs::max_entities) == 0;
  return data_->is_drawn && is_made_up ? data_->alias_of_row[index_] : id();
}

Tick Replica::Entity::tick() const { return data_->rows[index_].tick; }

bool Replica::Entity::has(const Type& type) const { return is_among(type, data_->rows[index_].present); }

bool Replica::Entity::is_among(const Type& type, std::uint64_t components) const {
  const std::vector<Type>& types = data_->schema->types();
  if (std::less()(&type, types.data()) || !std::less()(&type, types.data() + types.size()))
    throw std::logic_error("cannot read a type of another schema; take it from Client::schema()");
  return type.replicated() && ((components >> type.layout.component) & 1U) != 0;
}

void Replica::Entity::require(const Type& type) const {
  if (!has(type))
    throw std::out_of_range("cannot get " + type.name + " of entity " + std::to_string(id().value) +
                            ": it has none; check has() first");
}

const detail::Binding& Replica::Entity::binding(const Schema& own, std::size_t type) const {
  if (&own != data_->own_schema)
    throw std::logic_error("cannot read a type of " + own.name() + ": set ClientOptions::schema to that game's");
  return data_->bindings[type];
}

detail::Word Replica::Entity::word(const Type& type, std::size_t field) const {
  return data_->words_of(index_)[type.layout.first_word + field];
}

double Replica::Entity::real(const Type& type, std::size_t field) const {
  return data_->number(type.fields[field], word(type, field));
}

double Replica::Entity::number(const Type& type, std::size_t field) const {
  require(type);
  const Field& info = type.fields.at(field);
  if (info.type == Scalar::text) throw std::logic_error(type.name + "." + info.name + " is a string; use text()");
  if (info.compound()) return static_cast<double>(data_->tree(info, word(type, field)).items.size());
  return real(type, field);
}

std::string_view Replica::Entity::text(const Type& type, std::size_t field) const {
  require(type);
  if (type.fields.at(field).type != Scalar::text)
    throw std::logic_error(type.name + "." + type.fields[field].name + " is no string; use number()");
  return data_->texts.text(word(type, field));
}

std::string Replica::Entity::packed(const detail::Binding& bound, std::size_t field, const Field& own) const {
  const Field& theirs = bound.type->fields[bound.fields[field]];
  const detail::Word value = word(*bound.type, bound.fields[field]);
  if (bound.is_identical)
    return detail::recode(theirs, data_->texts.text(value), detail::Form::sent, detail::Form::exact).bytes;
  return detail::write_tree(detail::translate(data_->tree(theirs, value), own), detail::Form::exact);
}

detail::Node detail::ReplicaData::tree(const Field& field, Word word) const {
  std::optional<Node> node = read_tree(field, texts.text(word), Form::sent);
  TICKFLOCK_ASSERT(node);
  return std::move(*node);
}

std::size_t Replica::size() const { return data_.indices.size(); }
Tick Replica::tick() const { return data_.tick; }
bool Replica::whole() const { return data_.whole; }

std::optional<Replica::Entity> Replica::find(ecs::EntityId id) const {
  const std::optional<std::uint32_t> index = data_.find(id);
  if (!index) return std::nullopt;
  return Entity(data_, *index);
}

std::vector<Replica::Entity> Replica::entities() const {
  std::vector<Entity> all;
  all.reserve(size());
  for (const auto& [id, index] : data_.indices) all.emplace_back(data_, index);
  std::ranges::sort(all, {}, &Entity::id);
  return all;
}

ecs::Subscription Replica::on_add(std::function<void(Entity)> handler) const {
  return data_.added.subscribe(std::move(handler));
}
ecs::Subscription Replica::on_change(std::function<void(Entity, Changes)> handler) const {
  return data_.changed.subscribe(std::move(handler));
}
ecs::Subscription Replica::on_remove(std::function<void(Entity)> handler) const {
  return data_.removed.subscribe(std::move(handler));
}

std::uint32_t detail::ReplicaData::add_row(ecs::EntityId id) {
  if (spare_rows.empty()) {
    spare_rows.push_back(static_cast<std::uint32_t>(rows.size()));
    rows.emplace_back();
    words.resize(rows.size() * schema->layout().word_count);
  }
  const std::uint32_t index = spare_rows.back();
  spare_rows.pop_back();
  rows[index].id = id;
  indices.emplace(id, index);
  return index;
}

void detail::ReplicaData::remove_row(std::uint32_t index) {
  TICKFLOCK_ASSERT(rows[index].id);
  removed.emit({*this, index});
  Row& row = rows[index];
  release_texts(row.present, words_of(index));
  indices.erase(row.id);
  lines.remove(index);
  row = {};
  spare_rows.push_back(index);
}

void detail::ReplicaData::forget_rows() {
  TICKFLOCK_ASSERT(indices.empty());
  rows.clear();
  words.clear();
  spare_rows.clear();
}

std::optional<std::uint32_t> detail::ReplicaData::find(ecs::EntityId id) const {
  for (const auto* known : {&indices, &aliases}) {
    if (const auto found = known->find(id); found != known->end()) return found->second;
  }
  return std::nullopt;
}

PlayerId detail::ReplicaData::predicted_by(std::uint32_t index) const {
  const Type* owner = schema->owner();
  if ((rows[index].present & schema->layout().predicted) == 0 || owner == nullptr || !has(index, *owner)) return 0;
  return static_cast<PlayerId>(words_of(index)[owner->layout.first_word]);
}

detail::ReplicaData::Ahead detail::ReplicaData::ahead(double moment) const {
  if (moment >= static_cast<double>(horizon)) return {horizon, horizon, 0};
  const Tick from = sends.at_or_before(static_cast<Tick>(std::max(moment, 0.0)));
  const Tick to = std::min(sends.after(from), horizon);
  return {from, to, (moment - static_cast<double>(from)) / static_cast<double>(to - from)};
}

void detail::ReplicaData::retain_texts(std::uint64_t components, const Word* of) {
  for_each_field(*schema, components, [&](const Field& field, std::size_t at) {
    if (has_bytes(field)) texts.retain(of[at]);
  });
}

void detail::ReplicaData::release_texts(std::uint64_t components, Word* of) {
  for_each_field(*schema, components, [&](const Field& field, std::size_t at) {
    if (has_bytes(field)) texts.release(std::exchange(of[at], 0));
  });
}

detail::Checksum detail::ReplicaData::checksum(const Rect& view) const {
  Checksum result;
  const Type* position = schema->position();
  for (std::uint32_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    if (!row.id) continue;
    const Word* own = words_of(index);
    if (position != nullptr && has(index, *position)) {
      const auto [x, y] = ground_of(*position, own + position->layout.first_word);
      if (!view.contains(x, y)) continue;
    }
    ++result.entities;
    protocol::for_each_bit(row.present, [&](std::uint32_t number) {
      const Type& type = detail::component_of(*schema, number);
      ComponentHash hash(row.id.value, number);
      for (std::size_t at = 0; at < type.fields.size(); ++at) {
        if (has_bytes(type.fields[at])) {
          hash.add(texts.text(own[type.layout.first_word + at]));
        } else {
          hash.add(own[type.layout.first_word + at]);
        }
      }
      result.sum += hash.value();
    });
  }
  return result;
}

}  // namespace tickflock
