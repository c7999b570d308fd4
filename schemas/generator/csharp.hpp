#pragma once

#include <string>
#include <tickflock/schema.hpp>

#include "source.hpp"

namespace tickflock::generator {

/// A struct for each table that a client sees or sends, for the library in client-sim/csharp.
std::string write_csharp(const Source& source, const Schema& schema);

}  // namespace tickflock::generator
