#include <movers_page.hpp>
#include <tickflock/server.hpp>

#include "movers_game.hpp"

int main(int argc, char** argv) {
  movers::Settings settings;
  tickflock::Server<movers::Types> server(
      "tickflock-server", "Serves the mover game: right-click makes a mover, left-click sends your movers there.");
  server.flags.number("--max-movers", settings.max_movers, 0, 10'000'000, "For each player");
  server.flags.number("--scatter", settings.scatter, 0, 10'000'000, "Ownerless movers that each room starts with");
  server.flags.choice("--control", settings.control, {"own", "shared"}, "Whose movers a left click sends");
  server.page = movers_page();
  server.page_policy = "default-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; frame-ancestors 'none'";
  return server.run(argc, argv, [&](movers::World& world) { movers::set_up(world, settings); });
}
