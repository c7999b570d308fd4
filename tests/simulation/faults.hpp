#pragma once

#include <tickflock/random.hpp>
#include <tickflock/virtual_network.hpp>

#include "tests/simulation/scenario.hpp"

namespace tickflock::simulation {

constexpr int faulty_ticks = 600;

/// Chooses what goes wrong for each player, and counts it.
struct Faults {
  Faults(std::uint64_t seed, Tally& own_tally) : random(seed), tally(own_tally) {}

  bool happens(const char* what, double chance_a_tick) {
    const bool now = random.chance(chance_a_tick);
    if (now) ++tally[what];
    return now;
  }

  LinkConditions choose_link() {
    const auto sometimes = [&](double most) { return random.chance(0.6) ? random.between(0, most) : 0; };
    return {from_seconds(sometimes(0.2)), from_seconds(sometimes(0.1)), sometimes(0.4), sometimes(0.3),
            random.chance(0.15) ? random.between(32'000, 256'000) : 0};
  }

  /// Call it in every tick.
  void disturb(testing::VirtualNetwork& network, testing::Player& player, Time& trouble_ends) {
    testing::Path& path = *player.path;
    if (network.now() < trouble_ends) return;
    path.blackout = happens("blackouts", 0.002);
    path.stalled = happens("stalls", 0.001);
    player.frozen = happens("freezes", 0.0005);
    if (path.blackout || path.stalled || player.frozen)
      trouble_ends = network.now() + from_seconds(random.between(0.1, 9));
    if (happens("link changes", 0.005)) path.conditions = choose_link();
    if (happens("address changes", 0.003)) player.client->reconnect(network.endpoint(player.path));
  }

  /// Gives the player a perfect link.
  void end(testing::Player& player) {
    tally["packets lost"] += player.path->lost;
    tally["packets duplicated"] += player.path->duplicated;
    tally["packets reordered"] += player.path->reordered;
    *player.path = {};
    player.frozen = false;
  }

  Random random;
  Tally& tally;
};

}  // namespace tickflock::simulation
