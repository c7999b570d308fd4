#pragma once

#include <map>
#include <set>

#include "attributes.hpp"
#include "source_map.hpp"

namespace tickflock::generator {

/// The type of one value: a field's, a list's item or a union's member.
struct ValueType {
  reflection::BaseType base = reflection::None;
  /// For a table or a struct.
  const Object* object = nullptr;
  /// For an enum or a union.
  const reflection::Enum* values = nullptr;

  [[nodiscard]] bool is_union() const { return base == reflection::Union; }
  [[nodiscard]] bool is_table() const { return object != nullptr && !object->is_struct(); }
};

/// A game's schema as flatc compiled it, with the files that it includes. Everything here throws SchemaError.
class Source {
 public:
  /// It writes to the bytes of `schema`, as own_attributes.hpp explains.
  Source(const reflection::Schema& schema, const std::filesystem::path& file);

  /// The namespace of the game's own tables.
  [[nodiscard]] const std::string& game() const { return game_; }
  /// The tables with a role, in the order of the game's types.
  [[nodiscard]] const std::vector<const Object*>& types() const { return types_; }
  /// What code is written for: all that those use, and the game's own structs and enums.
  [[nodiscard]] const std::vector<const Object*>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<const reflection::Enum*>& enums() const { return enums_; }
  /// The tables of the game's own file that have no role and are part of none.
  [[nodiscard]] const std::vector<const Object*>& idle_tables() const { return idle_tables_; }

  /// For a list or an array, that of its items.
  [[nodiscard]] ValueType type_of(const reflection::Type& type) const;
  /// The tables and structs that it has a field, a list or a union of, at any depth.
  [[nodiscard]] const std::set<const Object*>& reach_of(const Object& object) const;
  /// Whether this field is a table that leads back to its `owner` through such fields. It then has to be optional.
  [[nodiscard]] bool is_boxed(const Object& owner, const reflection::Field& field) const;
  /// Whether this member of a union can hold that union again.
  [[nodiscard]] bool is_boxed(const reflection::Enum& one_of, const reflection::EnumVal& member) const;
  /// Whether this field of a type is a struct whose members the type lists one by one.
  [[nodiscard]] bool is_flattened(const reflection::Field& field) const;
  [[nodiscard]] std::uint64_t default_bits(const Object& owner, const reflection::Field& field) const;

  template <class Definition>
  [[nodiscard]] Where where(const Definition& definition, const std::string& member = "") const {
    return {map_.find(definition.name()->str(), member).place,
            short_name(definition) + (member.empty() ? "" : "." + member)};
  }
  [[nodiscard]] Where where_namespace(const std::string& name) const {
    return {map_.find_namespace(name).place, "namespace " + name};
  }
  /// The place of what a message begins with, such as "Bag" or "Bag.items".
  [[nodiscard]] std::string place_of(const std::string& message) const;

 private:
  void choose_game();
  void collect_definitions();
  [[nodiscard]] std::vector<const Object*> held_by(const reflection::Field& field) const;
  [[nodiscard]] bool has_array(const Object& structure) const;

  template <class Definition>
  [[nodiscard]] bool is_in_root(const Definition& definition) const {
    return map_.find(definition.name()->str()).is_in_root;
  }

  const reflection::Schema& schema_;
  SourceMap map_;
  std::string game_;
  std::vector<const Object*> types_, objects_, idle_tables_;
  std::vector<const reflection::Enum*> enums_;
  mutable std::map<const Object*, std::set<const Object*>> reach_;
};

}  // namespace tickflock::generator
