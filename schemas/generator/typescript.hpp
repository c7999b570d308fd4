#pragma once

#include <string>
#include <tickflock/schema.hpp>

#include "source.hpp"

namespace tickflock::generator {

/// The text of a game's TypeScript declarations: all that a client can read or send, as tickflock.mjs shows it.
std::string write_typescript(const Source& source, const Schema& schema);

}  // namespace tickflock::generator
