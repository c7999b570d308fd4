#pragma once

#include <optional>
#include <set>
#include <string>
#include <tickflock/schema.hpp>

#include "server/host/storage/frames.hpp"

namespace tickflock::storage {

/// The file holds a value that the game has no place for.
class UnknownValue : public BadFile {
 public:
  using BadFile::BadFile;
};

/// The game's type that has the name of a stored one, or had it. Null if there is none.
const Type* present_type(const Schema& own, const Type& stored);

/// From the schema that a file was written with to the game's present one, by the names of types and fields.
/// What the game has renamed is found by its earlier name.
/// Everything here throws BadFile.
class Translation {
 public:
  /// A value that the game has no place for is an error, unless `discarded` is given to collect such names.
  Translation(Bytes stored_schema, const Schema& own, std::set<std::string>* discarded = nullptr);

  [[nodiscard]] const Schema& stored() const { return stored_; }
  [[nodiscard]] const Schema& own() const { return own_; }

  [[nodiscard]] const Type& stored_type(std::size_t index, Role role) const;
  /// Null if the game lacks it.
  [[nodiscard]] const Type* find(const Type& stored) const;
  /// The same, for a type of which the file holds a value.
  [[nodiscard]] const Type* place(const Type& stored) const;
  /// Which of a stored type's fields has the value of one of the game's. A new field has none.
  [[nodiscard]] static std::optional<std::size_t> source(const Type& stored, const Field& own);

  /// The exact packed value of a stored compound, as one of the game's.
  [[nodiscard]] static std::string compound(const Field& stored, const Field& own, std::string_view bytes);
  /// The name of a collector, with the game's names for the components in it.
  [[nodiscard]] std::string collector(const std::string& stored) const;

  /// A stored command or event, as a table of `own`.
  [[nodiscard]] static Buffer table(const Type& stored, const Type& own, Bytes bytes);

 private:
  void lacks(const std::string& name) const;
  void check_places(const std::string& path, std::span<const Field> stored, std::span<const Field> own,
                    unsigned depth) const;

  Schema stored_;
  const Schema& own_;
  std::set<std::string>* discarded_;
  /// The lists of fields that check_places() has been through.
  mutable std::set<std::pair<const Field*, const Field*>> checked_;
};

}  // namespace tickflock::storage
