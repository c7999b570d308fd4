#include <iostream>
#include <pickups.hpp>
#include <tickflock/client.hpp>
#include <tickflock/network.hpp>

// Plays as Ada until a round is won.
int main(int argc, char** argv) {
  tickflock::Network network;
  tickflock::Client client(network.endpoint(argc > 1 ? argv[1] : "udp://127.0.0.1:7777"),
                           {.schema = &pickups::Types::schema()});
  const auto listening = client.on_event<pickups::RoundWon>([&](const pickups::RoundWon& win) {
    std::cout << win.name << " won round " << win.round << "\n";
    client.leave();
  });
  client.send(pickups::Rename{"Ada"});
  client.send(pickups::Steer{1, 0});
  while (client.state() != tickflock::Client::State::closed) {
    network.run_until(tickflock::Clock::now() + std::chrono::milliseconds(16));
    client.update(tickflock::Clock::now());  // a frame would now draw client.replica()
  }
  std::cout << client.goodbye().text << "\n";
}
