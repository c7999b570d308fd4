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

/// From the schema that a file was written with to the game's present one, by the names of types and fields.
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

  /// A stored command or event, as a table of `own`.
  [[nodiscard]] static Buffer table(const Type& stored, const Type& own, Bytes bytes);

 private:
  void lacks(const std::string& name) const;

  Schema stored_;
  const Schema& own_;
  std::set<std::string>* discarded_;
};

}  // namespace tickflock::storage
