#pragma once

#include "schema_generated.h"
#include "source.hpp"

namespace tickflock::generator {

/// Checks the fields of a game's tables, and writes them into its GameSchema.
class FieldDescriber {
 public:
  FieldDescriber(const Source& source, wire::GameSchemaT& game) : source_(source), game_(game) {}

  void describe(const Object& table, wire::TypeInfoT& type);

 private:
  using Fields = std::vector<std::unique_ptr<wire::FieldInfoT>>;

  /// What a struct's floats take from the field that holds it.
  struct Precision {
    double steps = 0;
    std::uint8_t angle_bits = 0;
    bool is_rotation = false;
    friend auto operator<=>(const Precision&, const Precision&) = default;
  };

  /// A field as it is written, and the precision that it has.
  struct Written {
    const Object& owner;
    const reflection::Field& field;
    Where where;
    Precision precision;
  };

  [[nodiscard]] Written check(const Object& owner, const reflection::Field& field, Precision outer) const;
  void add_flattened(const Written& written, const wire::FieldInfoT* outer, Fields& fields);
  /// Of a struct that is flattened, it gives only the name and the place.
  wire::FieldInfoT describe_field(const Written& written, bool is_flattened);
  wire::FieldInfoT describe_list(const Written& written, wire::FieldInfoT item);
  wire::FieldInfoT describe_value(const Written& written, const ValueType& type);
  wire::FieldInfoT wrap(wire::ScalarType kind, wire::FieldInfoT item);
  std::uint16_t members_of_object(const Object& object, Precision precision);
  std::uint16_t members_of_union(const Written& written, const reflection::Enum& one_of);
  std::uint16_t add_members();

  const Source& source_;
  wire::GameSchemaT& game_;
  std::map<std::pair<const Object*, Precision>, std::uint16_t> described_;
  unsigned depth_ = 0;
};

}  // namespace tickflock::generator
