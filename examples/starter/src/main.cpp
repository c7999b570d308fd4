#include <game_page.hpp>
#include <tickflock/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
  tickflock::Server<starter::Types> server("starter-server", "Run for the coins.");
  server.page = game_page();
  return server.run(argc, argv, starter::set_up);
}
