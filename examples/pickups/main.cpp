#include <tickflock/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
  pickups::Settings settings;
  tickflock::Server<pickups::Types> server("pickups-server", "Steer to collect pickups.");
  server.flags.number("--pickups", settings.pickups, 0, 10'000, "In each room");
  server.flags.number("--goal", settings.goal, 1, 1'000'000, "The points that win a round");
  return server.run(argc, argv, [&](pickups::World& world) { pickups::set_up(world, settings); });
}
