#pragma once

#include <cstdint>
#include <movers.hpp>
#include <tickflock/world.hpp>

namespace movers {

using World = tickflock::World<Types>;

/// Whose movers a left click sends.
enum class Control : std::uint8_t { own, shared };

struct Settings {
  std::uint32_t max_movers = 10'000;
  std::uint32_t scatter = 0;
  Control control = Control::own;
};

/// Adds the game's systems to a room.
void set_up(World& world, const Settings& settings);

}  // namespace movers
