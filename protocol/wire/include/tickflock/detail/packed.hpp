#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/schema.hpp>

// Outside a game's own types, a compound field's value is one run of bytes. That is its *packed* value:
//
//   scalar            see Form
//   text              a count, and that many bytes
//   list              a count, and that many items
//   array             its items
//   struct, table     its members in order; or a count of 0, if it has none
//   union             a count that is 0 for none, or 1 + the member's place; and that member
//   optional          a count of 0 or 1, and that many items
//
// A count is LEB128. Equal values have equal bytes, and no value has none.
namespace tickflock::detail {

enum class Form : std::uint8_t {
  /// A scalar is its own little-endian bytes. Saves have this.
  exact,
  /// A scalar is its word: in whole bytes if it has a fixed width, and otherwise as a count. Blocks have this.
  sent
};

/// How many tables and structs a value that is only saved may have inside each other.
inline constexpr unsigned max_stored_depth = 256;

struct Packer {
  void put_count(std::uint64_t count) {
    for (; count >= 0x80; count >>= 7U) bytes.push_back(static_cast<char>(count | 0x80U));
    bytes.push_back(static_cast<char>(count));
  }
  void put_raw(const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); }
  void put_text(std::string_view text) {
    put_count(text.size());
    bytes.append(text);
  }
  /// From the bits of its exact value.
  void put_scalar(const Field& field, std::uint64_t bits, Form form);

  std::string bytes;
};

/// Past the end it reads zeros, and remembers that it failed.
struct Unpacker {
  std::uint64_t get_count();
  std::string_view take(std::uint64_t size);
  std::uint64_t get_raw(std::size_t size);
  std::string_view get_text() { return take(get_count()); }
  std::uint64_t get_scalar(const Field& field, Form form);
  /// A count that fails if it is above `most`.
  std::size_t get_count_up_to(std::size_t most);
  /// How many items of a list, an array or an optional follow.
  std::size_t get_item_count(const Field& field);

  std::string_view rest;
  bool failed = false;
};

using EntityMap = std::function<std::uint64_t(std::uint64_t)>;

struct Recoded {
  std::string bytes;
  /// The bytes were no value of the field. The result is then its default.
  bool failed = false;
  bool was_cut = false;
};

/// A packed value in another form, cut to the field's limits. A list or a text loses its end, and what is nested too
/// deeply is left out. An exact value that is still too large becomes the default. Each entity's id passes through
/// `map`.
Recoded recode(const Field& field, std::string_view bytes, Form from, Form to, const EntityMap& map = {});

std::string packed_default(const Field& field, Form form);

}  // namespace tickflock::detail
