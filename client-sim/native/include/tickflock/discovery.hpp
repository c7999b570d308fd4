#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock {

/// Finds the servers on the LAN by asking every network that this machine is on. Servers only ever answer.
class Discovery {
 public:
  struct Room {
    std::string name;
    std::uint32_t players;
  };
  /// Its texts are made safe to print.
  struct Server {
    std::string url, name, game;
    bool needs_token;
    std::vector<Room> rooms;
  };

  /// Asks on `port`. With a host's IPv4 address it asks that host alone.
  explicit Discovery(std::uint16_t port = 7777, const std::string& host = "");
  ~Discovery();

  /// Asks again about once a second, and takes in the answers. It never waits.
  void update(Time now);
  /// Those that answered in the last few seconds, by name.
  [[nodiscard]] std::vector<Server> servers() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tickflock
