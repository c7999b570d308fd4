#pragma once

#include <tickflock.h>

#include <memory>
#include <optional>
#include <tickflock/schema.hpp>
#include <vector>

namespace tickflock::c {

/// A schema as the C API shows it: flat lists of its types and of all their fields.
class Catalogue {
 public:
  /// What a field's number stands for.
  struct Source {
    /// Null inside a compound.
    const Type* type;
    const Field* field;
    /// Among its type's fields.
    std::size_t place;
  };

  Catalogue() = default;
  explicit Catalogue(std::shared_ptr<const Schema> from);

  std::shared_ptr<const Schema> schema;
  std::vector<tickflock_type> types;
  std::vector<tickflock_field> fields;
  std::vector<Source> sources;

 private:
  void add(const Source& source);

  std::vector<std::vector<const char*>> enum_names_;
  std::vector<std::vector<std::int64_t>> enum_values_;
};

/// By a name such as "Position.x".
std::optional<Catalogue::Source> find_field(const Schema& schema, std::string_view name);

}  // namespace tickflock::c
