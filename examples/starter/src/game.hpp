#pragma once

#include <starter.hpp>
#include <tickflock/world.hpp>

namespace starter {

using World = tickflock::World<Types>;

/// The systems that run both on the server and in each player's client. They are in shared.cpp.
void add_shared_systems(World& world);

/// Those, and the systems that only the server runs. They are in rules.cpp.
void set_up(World& world);

}  // namespace starter
