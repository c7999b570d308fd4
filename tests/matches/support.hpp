#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/club_game.hpp"
#include "tests/support/scenes.hpp"

namespace tickflock::testing {

using ::testing::Contains;
using ::testing::ElementsAre;
using Kind = Matchmaking::Kind;

class Club : public Fixture<club::Types> {
 public:
  explicit Club(const SessionPolicy& policy = {}, const Options& options = {});

  /// What that room's game has heard, in order.
  [[nodiscard]] std::vector<std::string> heard(const std::string& room = "main") const;
  /// How many of these are playing in each room, most first.
  [[nodiscard]] static std::vector<int> crowds(const std::vector<Player*>& players);

  /// Runs until it has closed.
  const Goodbye& goodbye_of(const Player& player);
  /// Joins, and gives the text of its refusal.
  std::string refusal_of(ClientOptions options);
  Player& match(const TextMap& options = {}, Kind kind = Kind::join_or_create) {
    return join({.match = {{kind, options}}});
  }
  Player& join_as(const std::string& account) { return join({.token = token({account})}); }
  /// Runs until none of these is joining.
  void await(const std::vector<Player*>& players);
  std::vector<ListedRoom> list(const TextMap& filter = {}, const LinkConditions& link = {});
};

inline const std::string& room_of(const Player& player) { return player.client->welcome().room; }

}  // namespace tickflock::testing
