#pragma once

#include <flatbuffers/reflection_generated.h>

#include <string>
#include <tickflock/schema.hpp>

namespace tickflock::generator {

/// The C++ header for a game: plain structs, its contexts, and what the engine needs to walk their fields.
std::string write_header(const reflection::Schema& source, const Schema& schema);

}  // namespace tickflock::generator
