#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>
#include <utility>
#include <vector>

namespace tickflock {

/// What a field holds. Those after `text` are compounds, which hold other fields.
// clang-format off
enum class Scalar : std::uint8_t {
  boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, text,
  list, array, structure, table, one_of, optional
};
// clang-format on
enum class Role : std::uint8_t { component, command, event, input, room_options, join_options, job, job_result };
enum class Audience : std::uint8_t { all, owner, server, chosen };

class Schema;

namespace detail {

/// How a field's quantised word is written in a block. Compounds and long texts are `patched`.
enum class Coding : std::uint8_t { fixed, unsigned_varying, signed_varying, text, patched };

struct FieldLayout {
  // In the game's FlatBuffers table.
  std::uint16_t slot = 0, slot_bytes = 0, slot_alignment = 0, offset = 0;
  std::uint64_t default_bits = 0;
  // In a block. For a text, the bits leave out its bytes.
  Coding coding = Coding::fixed;
  std::uint32_t max_bits = 0;
  /// For a member of a union: the number that FlatBuffers knows it by.
  std::uint8_t tag = 0;
  /// How many tables and structs its default value has inside each other.
  std::uint8_t height = 0;
  /// For a string of an event that states no max_bytes.
  bool is_unlimited = false;
  /// For a field with a tolerance: its number among those of its component, and the bits of a velocity that lie below
  /// one step a tick.
  std::uint8_t line = 0, fraction_bits = 0;
};

struct TypeLayout {
  /// If it is replicated: its number among the replicated components, and its first field's among all of theirs.
  /// For an input, its first field's among those of all inputs.
  std::size_t component = 0, first_word = 0;
  /// The oldest version of the protocol whose clients can read it.
  std::uint16_t protocol = 1;
  /// How many of its fields have a tolerance, and the first one's number among all such.
  std::size_t line_count = 0, first_line = 0;
};

struct SchemaLayout {
  /// As a GameSchema of schema.fbs.
  std::vector<std::uint8_t> bytes;
  /// Where the replicated components are among the types.
  std::vector<std::size_t> components;
  std::size_t word_count = 0;
  /// A bit for each of those that is predicted.
  std::uint64_t predicted = 0;
  /// And for each that only some of an entity's viewers are sent.
  std::uint64_t secrets = 0;
  /// Where the inputs are among the types.
  std::vector<std::size_t> inputs;
  std::size_t input_word_count = 0;
  /// A bit for each replicated component that has a field with a tolerance, and how many such fields there are.
  std::uint64_t lined = 0;
  std::size_t line_count = 0;
};

inline constexpr std::size_t max_types = 1024;
inline constexpr std::size_t max_fields = 256;
inline constexpr std::size_t max_name_bytes = 256;
inline constexpr std::size_t max_replicated_components = 64;
inline constexpr std::size_t max_replicated_fields = 256;
/// An entity up to this size fits one packet. Version 1 of the protocol has no larger ones.
inline constexpr std::size_t small_entity_bytes = 1000;
/// With every replicated component, each at its largest.
inline constexpr std::size_t max_entity_bytes = std::size_t{16} * 1024 * 1024;
/// Of one compound field, as it is sent.
inline constexpr std::size_t max_compound_bytes = std::size_t{256} * 1024;
inline constexpr std::size_t max_list_items = 65536;
/// How many tables and structs a compound that is sent may have inside each other.
inline constexpr unsigned max_depth = 32;
inline constexpr std::size_t max_components_per_command = 16;
/// In all of a game's inputs together.
inline constexpr std::size_t max_input_fields = 32;

/// Reads a GameSchema from any source. On failure sets `error`.
std::optional<Schema> parse_schema(Bytes bytes, std::string& error);

}  // namespace detail

/// A scalar, a string or a compound. A type lists the members of a struct one by one, as "outer.inner", unless that
/// struct has an array in it.
struct Field {
  std::string name;
  Scalar type = Scalar::boolean;
  double steps = 0;
  unsigned angle_bits = 0;
  bool symbol = false;
  bool entity = false;
  /// Of a text, or of a compound as it is sent.
  std::size_t max_bytes = 0;
  /// An enum's names and values.
  std::vector<std::pair<std::string, std::int64_t>> values;
  detail::FieldLayout layout;
  bool press = false;
  /// Of a struct, a table or a union. A list, an array and an optional have one, which describes their items.
  std::span<const Field> members;
  /// A list's limit, or an array's length.
  std::size_t max_items = 0;
  /// From 1 to 4 for the four floats of a rotation, which follow each other.
  unsigned rotation = 0;
  /// In place of `values`, for an enum with bit_flags.
  std::vector<std::pair<std::string, std::int64_t>> flags;
  /// Its earlier names.
  std::vector<std::string> was;
  /// How many steps a replica may be off while the value moves.
  unsigned tolerance = 0;

  [[nodiscard]] bool compound() const { return type > Scalar::text; }
};

/// A table that has a role.
struct Type {
  std::string name;
  Role role = Role::component;
  Audience audience = Audience::server;
  Audience restriction = Audience::all;
  bool position = false;
  bool owner = false;
  std::vector<Field> fields;
  detail::TypeLayout layout;
  bool predict = false;
  /// For the position: the two fields that place an entity in views.
  std::array<std::size_t, 2> ground{0, 1};
  /// Its earlier names.
  std::vector<std::string> was;

  [[nodiscard]] bool replicated() const { return role == Role::component && audience != Audience::server; }
};

/// What a game's .fbs declares, at run time.
class Schema {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Type>& types() const { return types_; }
  [[nodiscard]] const Type* find(std::string_view name) const;
  /// The place in types() of one of them.
  [[nodiscard]] std::size_t index_of(const Type& type) const { return static_cast<std::size_t>(&type - types_.data()); }
  /// The component that places entities in views, or null.
  [[nodiscard]] const Type* position() const { return position_ ? &types_[*position_] : nullptr; }
  /// The replicated component that names an entity's owner, or null.
  [[nodiscard]] const Type* owner() const { return owner_ ? &types_[*owner_] : nullptr; }

  [[nodiscard]] const detail::SchemaLayout& layout() const { return layout_; }

 private:
  friend std::optional<Schema> detail::parse_schema(Bytes bytes, std::string& error);
  std::string number_components();
  std::string number_inputs();
  void number_lines(Type& type);

  std::string name_;
  std::vector<Type> types_;
  /// What the fields' `members` point into.
  std::shared_ptr<const std::vector<std::vector<Field>>> members_;
  std::optional<std::size_t> position_, owner_;
  detail::SchemaLayout layout_;
};

namespace detail {

/// Specialised by the generator for each table: `Types`, `index`, and `fields(value, visit)`.
template <class T>
struct Reflect;

/// Specialised for each table and struct inside a compound: `each(value, visit)` visits its members in order.
template <class T>
struct Members;

/// For the bytes that the generator embeds.
Schema trusted_schema(Bytes bytes);

/// The one table of options that has this role, or null.
const Type* options_type(const Schema& schema, Role role);

/// The replicated component with this number.
inline const Type& component_of(const Schema& schema, std::size_t number) {
  return schema.types()[schema.layout().components[number]];
}

/// For a text or a compound, it is the size of the length that is stored in front of it.
std::size_t scalar_bytes(Scalar type);

/// Whether its value is a run of bytes, and not a number.
inline bool has_bytes(const Field& field) { return field.type >= Scalar::text; }
inline bool is_real(const Field& field) { return field.type == Scalar::f32 || field.type == Scalar::f64; }
/// Whether FlatBuffers has its value in the table itself, and not behind an offset.
inline bool is_inline(const Field& field) {
  return field.type < Scalar::text || field.type == Scalar::structure || field.type == Scalar::array;
}
/// Whether all that it holds is described by one member.
inline bool has_items(const Field& field) {
  return field.type == Scalar::list || field.type == Scalar::array || field.type == Scalar::optional;
}

/// The most that a replicated component takes in a block.
std::size_t max_bits_of(const Type& type);

template <class T>
concept Declared = requires { Reflect<T>::index; };

template <Declared T>
const Type& type_of() {
  return Reflect<T>::Types::schema().types()[Reflect<T>::index];
}

}  // namespace detail
}  // namespace tickflock
