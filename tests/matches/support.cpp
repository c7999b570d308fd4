#include "tests/matches/support.hpp"

namespace tickflock::testing {

Club::Club(const SessionPolicy& policy, const Options& options)
    : Fixture([policy](club::World& opened) { club::set_up(opened, policy); }, options) {}

std::vector<std::string> Club::heard(const std::string& room) const {
  std::vector<std::string> lines;
  for (const auto entity : world(room).game.group<club::Heard>()) lines.push_back(entity.get<club::Heard>().what);
  return lines;
}

std::vector<int> Club::crowds(const std::vector<Player*>& players) {
  std::map<std::string, int> by_room;
  for (const Player* player : players) {
    if (player->client->state() == State::playing) ++by_room[room_of(*player)];
  }
  std::vector<int> counts;
  counts.reserve(by_room.size());
  for (const auto& [room, count] : by_room) counts.push_back(count);
  std::ranges::sort(counts, std::greater());
  return counts;
}

const Goodbye& Club::goodbye_of(const Player& player) {
  EXPECT_TRUE(run_until([&] { return player.client->state() == State::closed; }));
  return player.client->goodbye();
}

std::string Club::refusal_of(ClientOptions options) {
  const Player& player = join(std::move(options));
  return player.client->state() == State::closed ? player.client->goodbye().text : "it has joined";
}

void Club::await(const std::vector<Player*>& players) {
  EXPECT_TRUE(run_until([&] {
    return std::ranges::none_of(players,
                                [](const Player* player) { return player->client->state() == State::joining; });
  }));
}

std::vector<ListedRoom> Club::list(const TextMap& filter, const LinkConditions& link) {
  const Player& asker = connect({.match = {{Kind::list, filter}}}, link);
  EXPECT_EQ(goodbye_of(asker).reason, Reason::left) << asker.client->goodbye().text;
  return asker.client->rooms();
}

}  // namespace tickflock::testing
