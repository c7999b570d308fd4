#include "source.hpp"

#include <flatbuffers/util.h>

#include <bit>
#include <functional>

#include "own_attributes.hpp"

namespace tickflock::generator {
namespace {

using Step = std::function<std::vector<const Object*>(const reflection::Field&)>;

/// Every object that one or more steps lead to.
std::set<const Object*> reached_from(const Object& start, const Step& step) {
  std::set<const Object*> reached;
  for (std::vector<const Object*> waiting{&start}; !waiting.empty();) {
    const Object& object = *waiting.back();
    waiting.pop_back();
    for (const reflection::Field* field : fields_of(object)) {
      for (const Object* next : step(*field)) {
        if (reached.insert(next).second) waiting.push_back(next);
      }
    }
  }
  return reached;
}

}  // namespace

Source::Source(const reflection::Schema& schema, const std::filesystem::path& file) : schema_(schema), map_(file) {
  hide_own_attributes(schema, map_);
  for (const Object* object : *schema.objects()) {
    if (has_role(*object)) types_.push_back(object);
  }
  std::ranges::stable_sort(types_, {}, [](const Object* table) { return short_name(*table); });
  choose_game();
  collect_definitions();
}

void Source::choose_game() {
  if (types_.empty()) {
    const auto tables = schema_.objects();
    throw SchemaError(tables->size() != 0 ? where(*tables->Get(0)) : Where{map_.start().place},
                      "a table needs exactly one of (component), (command), (event) and (input), and none has any");
  }
  const auto own = std::ranges::find_if(types_, [&](const Object* table) { return is_in_root(*table); });
  const Object& first = own != types_.end() ? **own : *types_.front();
  game_ = namespace_of(first);
  const bool is_unclear = own == types_.end() && std::ranges::any_of(types_, [&](const Object* table) {
                            return namespace_of(*table) != game_;
                          });
  if (game_.empty() || is_unclear) game_ = map_.root_namespace();
  if (game_.empty()) throw SchemaError(where(first), "put the game's tables in a namespace, which names the game");
}

void Source::collect_definitions() {
  const auto is_own = [&](const auto& definition) {
    return is_in_root(definition) || namespace_of(definition) == game_;
  };
  std::set<const Object*> used;
  for (const Object* object : *schema_.objects()) {
    if (!has_role(*object) && !(object->is_struct() && is_own(*object))) continue;
    used.insert(object);
    used.insert(reach_of(*object).begin(), reach_of(*object).end());
  }
  std::set<const reflection::Enum*> used_enums;
  for (const Object* object : *schema_.objects()) {
    if (!used.contains(object)) {
      if (is_in_root(*object)) idle_tables_.push_back(object);
      continue;
    }
    objects_.push_back(object);
    for (const reflection::Field* field : fields_of(*object)) used_enums.insert(type_of(*field->type()).values);
  }
  for (const reflection::Enum* values : *schema_.enums()) {
    if (used_enums.contains(values) || (!values->is_union() && is_own(*values))) enums_.push_back(values);
  }
}

ValueType Source::type_of(const reflection::Type& type) const {
  const bool has_items = type.base_type() == reflection::Vector || type.base_type() == reflection::Array;
  const reflection::BaseType base = has_items ? type.element() : type.base_type();
  if (type.index() < 0) return {base};
  const auto index = static_cast<flatbuffers::uoffset_t>(type.index());
  return base == reflection::Obj ? ValueType{base, schema_.objects()->Get(index)}
                                 : ValueType{base, nullptr, schema_.enums()->Get(index)};
}

std::vector<const Object*> Source::held_by(const reflection::Field& field) const {
  const ValueType type = type_of(*field.type());
  std::vector<const Object*> held{type.object};
  if (type.is_union()) {
    for (const reflection::EnumVal* member : members_of(*type.values))
      held.push_back(type_of(*member->union_type()).object);
  }
  std::erase(held, nullptr);
  return held;
}

const std::set<const Object*>& Source::reach_of(const Object& object) const {
  const auto [known, is_new] = reach_.try_emplace(&object);
  if (is_new) known->second = reached_from(object, [&](const reflection::Field& field) { return held_by(field); });
  return known->second;
}

bool Source::is_boxed(const Object& owner, const reflection::Field& field) const {
  const Step by_value = [&](const reflection::Field& each) {
    return each.type()->base_type() == reflection::Obj ? held_by(each) : std::vector<const Object*>();
  };
  const std::vector<const Object*> held = by_value(field);
  return !held.empty() && reach_of(*held[0]).contains(&owner) && reached_from(*held[0], by_value).contains(&owner);
}

bool Source::is_boxed(const reflection::Enum& one_of, const reflection::EnumVal& member) const {
  const auto has_the_union = [&](const Object* object) {
    return std::ranges::any_of(
        fields_of(*object), [&](const reflection::Field* field) { return type_of(*field->type()).values == &one_of; });
  };
  const Object* object = type_of(*member.union_type()).object;
  return object != nullptr && std::ranges::any_of(reach_of(*object), has_the_union);
}

bool Source::has_array(const Object& structure) const {
  return std::ranges::any_of(fields_of(structure), [](const reflection::Field* field) {
    return field->type()->base_type() == reflection::Array;
  });
}

bool Source::is_flattened(const reflection::Field& field) const {
  const ValueType type = type_of(*field.type());
  const bool is_struct = field.type()->base_type() == reflection::Obj && !type.is_table();
  return is_struct && !is_optional(field) && !has_array(*type.object) &&
         std::ranges::none_of(reach_of(*type.object), [&](const Object* inner) { return has_array(*inner); });
}

// flatc keeps a default as a signed number, and loses a ulong's that is too large for that. So the text is read.
std::uint64_t Source::default_bits(const Object& owner, const reflection::Field& field) const {
  const reflection::BaseType base = field.type()->base_type();
  if (base == reflection::Float) return std::bit_cast<std::uint32_t>(static_cast<float>(field.default_real()));
  if (base == reflection::Double) return std::bit_cast<std::uint64_t>(field.default_real());
  auto bits = static_cast<std::uint64_t>(field.default_integer());
  if (base != reflection::ULong || owner.is_struct()) return bits;
  const std::string& text = map_.find(owner.name()->str(), field.name()->str()).default_text;
  if (std::uint64_t written = 0; flatbuffers::StringToNumber(text.c_str(), &written)) return written;
  const reflection::Enum* values = type_of(*field.type()).values;
  if (values == nullptr || text.empty() || text == "null") return bits;
  bits = 0;
  for (const std::string& name : split(text, " ")) {
    for (const reflection::EnumVal* value : *values->values()) {
      if (value->name()->str() == name.substr(name.rfind('.') + 1)) bits |= static_cast<std::uint64_t>(value->value());
    }
  }
  return bits;
}

std::string Source::place_of(const std::string& message) const {
  const std::vector<std::string> path = split(message.substr(0, message.find(' ')), ".");
  for (const Object* table : types_) {
    if (!path.empty() && short_name(*table) == path[0]) return where(*table, path.size() > 1 ? path[1] : "").place;
  }
  return where_namespace(game_).place;
}

}  // namespace tickflock::generator
