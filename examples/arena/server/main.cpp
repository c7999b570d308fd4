#include <arena_page.hpp>
#include <tickflock/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
  tickflock::Server<arena::Types> server("arena-server", "A top-down shooter.");
  server.page = arena_page();
  return server.run(argc, argv, arena::set_up);
}
