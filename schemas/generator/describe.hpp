#pragma once

#include <flatbuffers/reflection_generated.h>

#include <tickflock/schema.hpp>

namespace tickflock::generator {

/// Checks a game's schema and turns it into the form that the engine uses. Throws SchemaError.
Schema describe(const reflection::Schema& source);

}  // namespace tickflock::generator
