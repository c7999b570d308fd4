#pragma once

#include <map>
#include <memory>
#include <string>
#include <tickflock/schema.hpp>
#include <vector>

#include "schema_generated.h"

namespace tickflock::detail {

/// Reads and checks the fields of a GameSchema, which may come from anywhere.
///
/// The fields form a graph, since a table can hold a list of its own kind. Whatever passes here can be walked without
/// further checks: every place lies inside its parent, and every default value is finite and small.
class FieldReader {
 public:
  using MemberLists = std::vector<std::vector<Field>>;

  explicit FieldReader(const wire::GameSchema& schema);

  /// Adds a type's fields to it. Returns what is wrong with them, or nothing.
  std::string read(const wire::TypeInfo& info, Type& type);
  /// What the fields' `members` point into.
  [[nodiscard]] std::shared_ptr<const MemberLists> members() const { return lists_; }

 private:
  // Each of these returns what is wrong, as the rest of a sentence that begins with the name of a type's field.
  std::string read_field(const wire::FieldInfo& info, Field& field);
  std::string read_members();
  std::string check_compound(Field& field);
  std::string measure_default(const Field& field, unsigned depth);

  std::size_t most_bytes(const Field& field, unsigned depth);

  struct Default {
    std::size_t bytes = 0;
    std::uint8_t height = 0;
  };

  const wire::GameSchema& schema_;
  std::shared_ptr<MemberLists> lists_;
  std::vector<bool> is_reached_;
  /// The lists that have been reached. Those from `checked_` on are new.
  std::vector<flatbuffers::uoffset_t> reached_;
  std::size_t checked_ = 0;
  std::map<const Field*, Default> defaults_;
  std::map<const Field*, std::size_t> most_bytes_;
};

/// Cut to max_name_bytes.
std::string name_of(const flatbuffers::String& name);
std::vector<std::string> names_of(const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>* names);

}  // namespace tickflock::detail
