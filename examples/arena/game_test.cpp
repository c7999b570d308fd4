#include "server/game.hpp"

#include <gtest/gtest.h>

#include <tickflock/testing.hpp>

#include "bots/duelist.hpp"
#include "bots/hunter.hpp"
#include "server/database.hpp"

namespace arena {
namespace {

using namespace std::chrono_literals;
using tickflock::testing::Player;

class ArenaTest : public ::testing::Test {
 protected:
  static constexpr tickflock::LinkConditions bad_link{.latency = 75ms, .jitter = 20ms, .loss = 0.05};

  ArenaTest() {
    server.on_frame = [this, start = server.now()](tickflock::Time now) {
      for (const auto& [bot, client] : bots) bot->play(*client, tickflock::to_seconds(now - start), now);
    };
  }

  void seat(std::unique_ptr<Bot> bot) {
    tickflock::Client& client = *server.join({}, bad_link).client;
    bot->start(client);
    bots.emplace_back(std::move(bot), &client);
  }

  Game::Entity fighter(const Player& player) const {
    return Arena(server.world()).fighter_of(player.client->welcome().player);
  }

  Player& join_at(Position place) {
    Player& player = server.join();
    player.client->set_input(Controls());
    server.run(1s);
    fighter(player).replace(place);
    return player;
  }

  void press(const Player& player, const Controls& controls) {
    player.client->set_input(controls);
    server.run(1500ms);
  }

  tickflock::testing::Fixture<Types> server{set_up};
  std::vector<std::pair<std::unique_ptr<Bot>, tickflock::Client*>> bots;
};

TEST_F(ArenaTest, AFighterSlidesAlongAWallAndStopsInTheCorner) {
  const Player& ada = join_at({20, 13});
  press(ada, {.x = 1000, .y = 1000});
  EXPECT_EQ(fighter(ada).get<Position>(), (Position{24 - radius, 15 - radius}));
}

TEST_F(ArenaTest, AWallStopsABullet) {
  const Player& ada = join_at({14, 0});
  const Player& bob = join_at({19, 0});
  press(ada, {.aim_x = 19, .rifle = true});
  EXPECT_EQ(fighter(bob).get<Health>().points, 100);

  fighter(ada).replace(Position{22, 0});
  press(ada, {.aim_x = 19, .rifle = true});
  EXPECT_EQ(fighter(bob).get<Health>().points, 88);
}

TEST_F(ArenaTest, ARocketKillsAndTheFallenComeBack) {
  const Player& ada = join_at({-5, 0});
  const Player& bob = join_at({5, 0});
  fighter(bob).replace(Health{30});
  press(ada, {.aim_x = 5, .rocket = true});
  EXPECT_EQ(fighter(ada).get<Score>(), (Score{.kills = 1}));
  EXPECT_EQ(fighter(bob).get<Score>(), (Score{.deaths = 1}));
  server.run(2s);
  EXPECT_EQ(fighter(bob).get<Health>().points, 100);
}

TEST_F(ArenaTest, AnEnemyBehindAWallIsHiddenUntilATeammateSeesThem) {
  const Player& ada = join_at({14, 0});
  const Player& bob = join_at({19, 0});
  const Player& teammate = join_at({10, 0});
  const auto ada_sees_bob = [&] { return ada.client->replica().find(fighter(bob).id()).has_value(); };
  int shots_heard = 0;
  const auto listening = ada.client->on_event<Shot>([&](const Shot&) { ++shots_heard; });
  server.tick();
  press(bob, {.rifle = true});
  EXPECT_FALSE(ada_sees_bob());
  EXPECT_EQ(shots_heard, 0);

  fighter(teammate).replace(Position{22, 3});
  server.tick();
  press(bob, {.rifle = true});
  EXPECT_TRUE(ada_sees_bob());
  EXPECT_EQ(shots_heard, 1);
}

TEST_F(ArenaTest, AFlareIsCarriedInSightOfTheTeamOnlyAndLiftsTheFog) {
  const Player& ada = join_at({0, 7.5F});
  const Player& bob = join_at({0, 0});
  const Player& teammate = join_at({0, -3});
  const auto ada_as_seen_by = [&](const Player& player) {
    return player.client->replica().find(fighter(ada).id()).value();
  };
  server.run(500ms);
  EXPECT_EQ(ada_as_seen_by(teammate).get<Inventory>().items, std::vector{Item::Flare});
  EXPECT_FALSE(ada_as_seen_by(bob).has<Inventory>());

  fighter(bob).replace(Position{19, 0});
  ada.client->send(Use{Item::Flare});
  server.run(1s);
  EXPECT_TRUE(ada.client->replica().find(fighter(bob).id()));
  EXPECT_TRUE(ada_as_seen_by(ada).get<Inventory>().items.empty());
  server.run(5s);
  EXPECT_FALSE(ada.client->replica().find(fighter(bob).id()));
}

TEST_F(ArenaTest, ChatAndMercyAreForOnesOwnTeam) {
  const Player& ada = join_at({-5, 0});
  const Player& bob = join_at({5, 0});
  const Player& teammate = join_at({0, 0});
  std::vector<std::string> heard;
  const auto by_bob = bob.client->on_event<Chat>([&](const Chat& chat) { heard.push_back("bob: " + chat.text); });
  const auto by_teammate = teammate.client->on_event<Chat>([&](const Chat& chat) { heard.push_back(chat.text); });
  ada.client->send(Say{"duck"});
  ada.client->send(Say{"too soon"});
  press(ada, {.aim_x = 5, .rifle = true});
  EXPECT_EQ(heard, std::vector<std::string>{"duck"});
  EXPECT_EQ(fighter(teammate).get<Health>().points, 100);
  EXPECT_EQ(fighter(bob).get<Health>().points, 88);
}

TEST_F(ArenaTest, ShotsAtTheDrawnEnemyHitOnABadLink) {
  Tally tally;
  for (const std::size_t side : {0, 1}) seat(std::make_unique<Duelist>(side, tally));
  server.run(2min);
  EXPECT_GT(tally.shots, 150U);
  EXPECT_GE(tally.hits * 100, tally.shots * 99);
  EXPECT_LT(tally.frozen_frames * 100, tally.frames);
}

TEST_F(ArenaTest, EveryBotFindsAFightAcrossARestart) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) seat(std::make_unique<Hunter>("Bot", tickflock::Random(seed)));
  server.run(2s);
  server.restart(server.save());
  server.run(2min);
  ASSERT_EQ(server.world().game.group<Score>().size(), 4U);
  for (const Game::Entity bot : server.world().game.group<Score>()) EXPECT_GT(bot.get<Score>().kills, 0U);
}

class MatchTest : public ArenaTest {
 protected:
  MatchTest() {
    database.file = ":memory:";
    server.jobs.handle<CountWins>([this](const CountWins& request, const tickflock::JobContext& job) {
      return database.count_wins(request, job.key);
    });
  }

  Player& quick_match(const std::string& name, const std::string& mode) {
    return server.join({.match = {{.options = {{"mode", mode}}}}, .join_options = {{"name", name}}});
  }

  Game& game_of(const Player& player) const { return server.world(player.client->welcome().room).game; }

  [[nodiscard]] bool reaches(const Player& player, Phase phase) {
    return server.run_until([&] { return game_of(player).get<Match>().phase == phase; }, 1min);
  }

  Database database;
};

TEST_F(MatchTest, ADuelHasAWinnerWhoseWinIsKeptAndARematch) {
  const Player& ada = quick_match("Ada", "duel");
  const Player& bob = quick_match("Bob", "duel");
  ASSERT_TRUE(reaches(ada, Phase::Playing));
  EXPECT_NE(quick_match("Cyd", "duel").client->welcome().room, ada.client->welcome().room);
  for (int kill = 0; kill < usual_duel_goal; ++kill) count_kill(game_of(ada), Side::Red);
  ASSERT_TRUE(reaches(ada, Phase::Result));
  EXPECT_EQ(game_of(ada).get<Match>().winner, Winner::Red);
  EXPECT_EQ(game_of(ada).group<Weapons>().size(), 0U);

  for (const Player* player : {&ada, &bob}) player->client->send(Ready{});
  ASSERT_TRUE(reaches(ada, Phase::Playing));
  EXPECT_EQ(game_of(ada).get<Match>().red, 0);
  EXPECT_EQ(game_of(ada).group<Weapons>().size(), 2U);
  EXPECT_EQ(game_of(ada).get<Scoreboard>().lines.at(0).wins, 1U);
  EXPECT_EQ(database.count_wins({"name:Bob", false}, "").count, 0U);
}

TEST_F(MatchTest, WhoeverLeavesLosesAndTheSeatIsOfferedAgain) {
  const Player& ada = quick_match("Ada", "duel");
  const Player& bob = quick_match("Bob", "duel");
  ASSERT_TRUE(reaches(ada, Phase::Playing));
  count_kill(game_of(ada), Side::Blue);
  bob.client->leave();
  ASSERT_TRUE(reaches(ada, Phase::Result));
  EXPECT_EQ(game_of(ada).get<Match>().winner, Winner::Red);
  ada.client->send(Ready{});
  ASSERT_TRUE(reaches(ada, Phase::Waiting));
  EXPECT_EQ(quick_match("Cyd", "duel").client->welcome().room, ada.client->welcome().room);

  ASSERT_TRUE(reaches(ada, Phase::Playing));
  server.run(std::chrono::seconds(match_seconds + result_seconds + 2));
  EXPECT_EQ(ada.client->goodbye().text, "you did not ask to play again");
}

TEST_F(MatchTest, APartyIsOneTeamAndFewerCanBeginWhenAllAreReady) {
  const tickflock::Matchmaking together{.options = {{"mode", "teams"}}, .party = "friends", .party_size = 2};
  const Player& ada = server.join({.match = together});
  const Player& bob = server.join({.match = together});
  for (const Player* player : {&ada, &bob}) player->client->send(Ready{});
  server.run(1s);
  EXPECT_EQ(game_of(ada).get<Match>().phase, Phase::Waiting);
  bob.client->send(ChangeTeam{});
  EXPECT_TRUE(reaches(ada, Phase::Playing));
}

TEST_F(MatchTest, AWinThatIsStoredTwiceCountsOnce) {
  database.count_wins({"it's me", true}, "job 1");
  EXPECT_EQ(database.count_wins({"it's me", true}, "job 1").count, 1U);
  EXPECT_EQ(database.count_wins({"it's me", true}, "job 2").count, 2U);
}

}  // namespace
}  // namespace arena
