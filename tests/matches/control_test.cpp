// What a game can do with its sessions and its room.
#include "server/testing/internals.hpp"
#include "tests/matches/support.hpp"

namespace tickflock::testing {
namespace {

constexpr SessionPolicy takes_over{.second_login = SecondLogin::take_over, .drops = true};

TEST(Joins, TheGameSeesClaimsAndOptionsAndRefusesWithAReason) {
  Club club({.claims = true});
  EXPECT_EQ(club.refusal_of({.join_options = {{"level", "-1"}}}), "your level is too low");
  EXPECT_EQ(club.refusal_of({.token = club.token({.account = "eve", .claims = {{"tier", "trial"}}})}),
            "trials are over");
  EXPECT_EQ(club.refusal_of({.join_options = {{"level", "high"}}}),
            "Badge.level must be a whole number from -2147483648 to 2147483647");
  club.join({.token = club.token({.account = "ada", .claims = {{"tier", "gold"}}}), .join_options = {{"name", "Ada"}}});
  EXPECT_THAT(club.heard(), ElementsAre("1 joined as ada named Ada of tier gold"));
}

TEST(Joins, AGameThatAsksForNothingHearsAndStoresNothingNew) {
  Club club;
  Player& ada = club.join({.token = club.token({.account = "ada", .claims = {{"tier", "a private matter"}}})});
  ada.path->blackout = true;
  club.run(7s);
  ada.path->blackout = false;
  club.run(7s);
  EXPECT_EQ(ada.client->stats().reconnects, 1);
  EXPECT_THAT(club.heard(), ElementsAre("1 joined as ada"));
  EXPECT_EQ(club.save().find("a private matter"), std::string::npos);
}

TEST(Joins, TheFixtureChecksTokensAndHonoursRooms) {
  Club club({}, {.needs_token = true});
  const std::string for_den = club.token({.account = "ada", .room = "den", .life = 10s});
  EXPECT_EQ(club.refusal_of({}), "this server needs a join token");
  EXPECT_EQ(club.refusal_of({.token = for_den, .room = "hall"}), "the token is for another room");
  const Player& ada = club.join({.token = for_den});
  EXPECT_EQ(room_of(ada), "den");
  EXPECT_CONVERGES(club, ada);
  EXPECT_EQ(ada.client->replica().size(), 1);
  EXPECT_THAT(club.heard(), ElementsAre());
  club.run(11s);
  EXPECT_EQ(club.refusal_of({.token = for_den}), "the token has expired");
}

TEST(Joins, SpectatorsTakeNoSeatAndEnterALockedRoom) {
  Club club({.spectators = 1});
  club.world().set_capacity(1);
  club.join();
  club.world().lock();
  EXPECT_CONVERGES(club, club.join({.spectator = true}));
  EXPECT_EQ(club.refusal_of({.spectator = true}), "the room main is full, at 1 spectators");
  club.restart(club.save());
  club.world().set_capacity(2);
  club.world().unlock();
  club.join();
  EXPECT_THAT(club.heard(), ElementsAre("1 joined", "2 watches", "3 joined"));
  EXPECT_EQ(Club().refusal_of({.spectator = true}), "this room takes no spectators");
}

TEST(Kicking, TheReasonArrivesAfterTheLastEventsOnABadLink) {
  Club club;
  const Player& ada = club.join({}, bad_link);
  std::string told;
  ada.client->on_event<club::Told>([&](const club::Told& event) { told = event.text; }).detach();
  club.run(2s);
  club.world().kick(1, "no spam");
  club.world().send(1, club::Told{"bye"});
  ada.client->send(club::Say{"more spam"});
  EXPECT_EQ(club.goodbye_of(ada).reason, Reason::kicked);
  EXPECT_EQ(ada.client->goodbye().text, "no spam");
  EXPECT_EQ(told, "bye");
  EXPECT_THAT(club.heard(), ElementsAre("1 joined", "1 left"));
}

TEST(Kicking, APlayerWhoHearsNothingIsGoneInASecondAndLearnsWhyLater) {
  Club club;
  Player& ada = club.join({.room = "den"});
  ada.path->blackout = true;
  club.world("den").send(1, club::Told{"bye"});
  club.world("den").kick(1, "no spam");
  club.run(1200ms);
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
  ada.path->blackout = false;
  EXPECT_EQ(club.goodbye_of(ada).text, "no spam");
}

TEST(Links, DropsAndResumesAlternateAlsoAcrossARestart) {
  Club club({.drops = true});
  Player& ada = club.join();
  ada.path->blackout = true;
  club.run(6s);
  club.restart(club.save());
  ada.path->blackout = false;
  club.run(8s);
  EXPECT_THAT(club.heard(), ElementsAre("1 joined", "1 dropped", "1 resumed"));
  ada.client->reconnect(club.endpoint(ada.path));
  club.run(1s);
  EXPECT_THAT(club.heard(), ElementsAre("1 joined", "1 dropped", "1 resumed", "1 dropped", "1 resumed"));
}

TEST(Links, TheRoundTripComesOnceASecond) {
  Club club({.round_trips = true});
  club.join({}, {.latency = 60ms});
  club.run(10s);
  const std::vector<std::string> lines = club.heard();
  EXPECT_NEAR(static_cast<double>(lines.size()), 11, 1);
  EXPECT_NEAR(std::stod(lines.back().substr(std::string("1 ping ").size())), 130, 25);
}

TEST(SecondLogins, ACrashedPlayerGetsTheirSeatBackAtOnceInAFullRoom) {
  Club club(takes_over);
  club.world().set_capacity(1);
  Player& crashed = club.join_as("ada");
  crashed.client->send(club::Say{"one"});
  club.run(500ms);
  crashed.frozen = true;
  crashed.path->blackout = true;
  club.world().lock();
  club.world().send(1, club::Told{"missed"});

  const Time start = club.now();
  const Player& again = club.connect({.token = club.token({"ada"})});
  std::string told;
  again.client->on_event<club::Told>([&](const club::Told& event) { told = event.text; }).detach();
  again.client->send(club::Say{"two"});
  EXPECT_CONVERGES(club, again);
  EXPECT_LT(club.now() - start, 500ms);
  EXPECT_EQ(told, "missed");
  EXPECT_THAT(club.heard(), ElementsAre("1 joined as ada", "1 said one", "1 dropped", "1 resumed", "1 said two"));

  crashed.frozen = crashed.path->blackout = false;
  EXPECT_EQ(club.goodbye_of(crashed).reason, Reason::replaced);
  EXPECT_EQ(again.client->state(), State::playing);
}

TEST(SecondLogins, MatchmakingLeadsBackToTheSameSeat) {
  Club club(takes_over);
  const auto ask = [&](const std::string& account) -> Player& {
    return club.join({.token = club.token({account}), .match = {{.options = {{"seats", "2"}}}}});
  };
  ask("bob");
  const Player& first = ask("ada");
  ask("cyd");
  const Player& second = ask("ada");
  EXPECT_EQ(std::pair(room_of(second), second.client->welcome().player), std::pair(room_of(first), PlayerId{2}));
}

TEST(SecondLogins, MatchmakingDoesNotLeadBackToASessionThatIsLeaving) {
  Club club(takes_over);
  const ClientOptions ada{.token = club.token({"ada"}), .match = Matchmaking()};
  const Player& first = club.join(ada);
  club.world(room_of(first)).lock();
  first.path->stalled = true;
  club.world(room_of(first)).send(PlayerId{1}, club::Told{"it waits for this"});
  first.client->leave();
  club.run(500ms);
  const Player& second = club.join(ada);
  EXPECT_EQ(second.client->state(), State::playing) << second.client->goodbye().text;
  EXPECT_NE(room_of(second), room_of(first));
}

TEST(SecondLogins, ThePolicyCanRefuseOrAllowAndTheOperatorHasTheLastWord) {
  Club refusing({.second_login = SecondLogin::refuse});
  refusing.join_as("ada");
  EXPECT_EQ(refusing.refusal_of({.token = refusing.token({"ada"})}), "this account is in the room already");
  Club overruled(takes_over, {.settings = {.second_login = SecondLogin::allow}});
  overruled.join_as("ada");
  EXPECT_EQ(overruled.join_as("ada").client->welcome().player, 2);
  Club open(takes_over);
  open.join();
  EXPECT_EQ(open.join().client->welcome().player, 2);
}

TEST(Rooms, CapacityAndTheLockKeepNewPlayersOutAndLetOthersResume) {
  Club club;
  club.world().set_capacity(1);
  const Player& ada = club.join();
  EXPECT_EQ(club.refusal_of({}), "the room main is full, at 1 players");
  club.world().set_capacity(2);
  club.world().lock();
  club.restart(club.save());
  EXPECT_EQ(club.refusal_of({}), "the room main is locked");
  EXPECT_TRUE(club.run_until([&] { return ada.client->stats().reconnects == 1; }));
  club.world().unlock();
  EXPECT_EQ(club.refusal_of({}), "it has joined");
}

TEST(Rooms, ClosingDeliversTheLastEventAndMainBeginsAfresh) {
  Club club;
  const Player& ada = club.join({}, bad_link);
  std::string told;
  ada.client->on_event<club::Told>([&](const club::Told& event) { told = event.text; }).detach();
  club.world().broadcast(club::Told{"you won"});
  club.world().close("the match is over");
  EXPECT_EQ(club.goodbye_of(ada).reason, Reason::closed);
  EXPECT_EQ(std::pair(told, ada.client->goodbye().text),
            std::pair(std::string("you won"), std::string("the match is over")));
  club.join();
  EXPECT_THAT(club.heard(), ElementsAre("1 joined"));
}

TEST(Rooms, OneThatWasClosingAtACrashStillCloses) {
  Club club;
  club.join({.room = "den"});
  club.world("den").close("over");
  club.restart_all(club.save_all());
  club.tick(2);
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
}

TEST(Rooms, AListingHasLimits) {
  const Club club;
  EXPECT_THAT(error_of<std::length_error>([&] { club.world().set_listing({{"a", std::string(256, 'x')}}); }),
              HasSubstr("256 bytes"));
  EXPECT_THAT(error_of<std::invalid_argument>([&] { club.world().send_to_room({1}, {.room = "a b"}); }),
              HasSubstr("a room's name is"));
}

TEST(SendingOn, PlayersArriveTogetherWithWhoTheyAreAndEachCommandIsAppliedOnce) {
  Club club({.claims = true}, {.needs_token = true});
  const std::string token = club.token({.account = "ada", .room = "main", .claims = {{"tier", "gold"}}, .life = 3s});
  const Player& ada = club.join({.token = token, .join_options = {{"name", "Ada"}}}, bad_link);
  Player& bob = club.join_as("bob");
  ada.client->send(club::Say{"here"});
  club.run(4s);
  bob.path->blackout = true;
  club.world().send_to_room({1, 2}, {.options = {{"mode", "ranked"}}, .is_private = true});
  ada.client->send(club::Say{"there"});
  club.run(3s);
  bob.path->blackout = false;
  ASSERT_TRUE(club.run_until([&] { return room_of(bob) != "main" && room_of(ada) != "main"; }));
  EXPECT_CONVERGES(club, ada);
  EXPECT_CONVERGES(club, bob);

  EXPECT_EQ(room_of(ada), room_of(bob));
  EXPECT_EQ(club.world(room_of(ada)).options<club::Setup>().mode, club::Mode::Ranked);
  EXPECT_THAT(club.heard(room_of(ada)),
              ::testing::UnorderedElementsAre("1 joined as ada named Ada of tier gold in a party", "1 said there",
                                              "2 joined as bob in a party"));
  EXPECT_THAT(club.heard(), ::testing::IsSupersetOf({"1 said here", "1 left", "2 left"}));
  EXPECT_THAT(club.heard(), ::testing::Not(Contains("1 said there")));
  EXPECT_EQ(ada.client->stats().commands_lost, 0);
}

TEST(SendingOn, APlayerWhoseWelcomeWasLostFollowsToo) {
  Club club;
  const Player& ada = club.connect();
  ada.path->to_client = [](Packet&) { return false; };
  ASSERT_TRUE(club.run_until([&] { return !club.heard().empty(); }));
  club.world().send_to_room({1}, {.room = "den"});
  club.tick(2);
  ada.path->to_client = nullptr;
  ASSERT_TRUE(club.run_until([&] { return ada.client->state() == State::playing; }));
  EXPECT_EQ(room_of(ada), "den");
}

TEST(SendingOn, APlayerIsToldWhyTheNextRoomHasNoPlace) {
  Club club;
  const Player& ada = club.join();
  club.join({.room = "den"});
  club.world("den").lock();
  club.world().send_to_room({1}, {.room = "den"});
  EXPECT_EQ(club.goodbye_of(ada).text, "the room den is locked");
}

TEST(SendingOn, APlayerWhoNeverResumesFollowsAsASpectatorAndIsNoNewcomer) {
  Club club({.spectators = 1});
  const Player& ada = club.join({.resume_timeout = 0s});
  club.world().send_to_room({1}, {.room = "den", .as_spectators = true});
  ASSERT_TRUE(club.run_until([&] { return room_of(ada) == "den"; }));
  club.tick(2);
  EXPECT_THAT(club.heard("den"), ElementsAre("1 watches"));
  EXPECT_EQ(internals(club).counters.sessions_begun, 1);
}

TEST(Rooms, OneThatHasNotOpenedAgainIsInTheNextSaveToo) {
  Club club;
  const Player& ada = club.join({.room = "den"});
  club.restart_all(club.save_all());
  club.restart_all(club.save_all());
  ASSERT_TRUE(club.run_until([&] { return ada.client->stats().reconnects == 1; }));
  EXPECT_EQ(room_of(ada), "den");
}

TEST(Joining, AClientKeepsTryingALobbyThatSaysItIsBusy) {
  Club club;
  auto& inside = internals(club);
  const auto admit = inside.admit;
  int refusals = 0;
  inside.admit = [&](const host::JoinRequest& request, std::unique_ptr<host::Transport> transport) {
    if (refusals++ >= 8) return admit(request, std::move(transport));
    host::say_goodbye(*transport, {Reason::full, "too many are waiting", true});
  };
  EXPECT_EQ(club.join().client->state(), State::playing);
}

}  // namespace
}  // namespace tickflock::testing
