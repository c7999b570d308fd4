#pragma once

#include <string>

#include "client-sim/core/address.hpp"

namespace tickflock::client {

/// Throws std::invalid_argument.
Address parse_url(const std::string& text);

}  // namespace tickflock::client
