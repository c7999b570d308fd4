// The bazaar game as a program, for the tests of other clients and of the inspector.
#include <tickflock/server.hpp>

#include "tests/support/bazaar_game.hpp"

int main(int argc, char** argv) {
  tickflock::Server<bazaar::Types> server("tickflock-bazaar-server", "A game with every kind of compound.");
  return server.run(argc, argv, bazaar::set_up);
}
