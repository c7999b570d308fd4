#pragma once

#include <tickflock/schema.hpp>

#include "source.hpp"

namespace tickflock::generator {

/// Checks a game's schema and turns it into the form that the engine uses. Throws SchemaError.
Schema describe(const Source& source);

}  // namespace tickflock::generator
