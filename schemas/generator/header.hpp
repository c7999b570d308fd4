#pragma once

#include <string>
#include <tickflock/schema.hpp>

#include "source.hpp"

namespace tickflock::generator {

/// The text of a game's header. Throws SchemaError for a name that could not compile.
std::string write_header(const Source& source, const Schema& schema);

}  // namespace tickflock::generator
