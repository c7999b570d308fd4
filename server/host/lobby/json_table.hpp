#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tickflock/detail/table.hpp>
#include <vector>

#include "protocol/wire/value_tree.hpp"
#include "server/cli/json.hpp"

// Between a game's tables and JSON, in the shape that tickflock.mjs gives them.
namespace tickflock::host {

/// The message names the field and what it must be.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

cli::Json json_of(const detail::Node& node);
/// From a value for each field.
cli::Json json_of(const Type& type, std::span<const detail::Value> values);
/// From a verified table.
cli::Json json_of(const Type& type, Bytes table);
/// Each field as text: a string or an enum's name as it is, and any other value as JSON.
TextMap texts_of(const Type& type, Bytes table);

// These give a table that is within the schema's limits, or throw BadValue. A field that is left out has its default.
// Any value may be given as text, and an enum's name in any case.

/// From a JSON object. It passes over members that the type lacks, as a backend's answer may have many.
std::vector<std::uint8_t> table_from_json(const Type& type, std::string_view json);
/// From what texts_of() gives, or a person types. It refuses a name that the type lacks.
std::vector<std::uint8_t> table_from_texts(const Type& type, const TextMap& texts);

/// Each member of a JSON object as text. Throws BadValue, which begins with `what`, if it is no object.
TextMap texts_from_json(const std::string& what, std::string_view json);

}  // namespace tickflock::host
