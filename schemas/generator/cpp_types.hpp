#pragma once

#include <string>

#include "source.hpp"

namespace tickflock::generator {

/// The C++ for a game's enums, unions, structs and tables, each after all that it needs.
std::string write_cpp_types(const Source& source);

}  // namespace tickflock::generator
