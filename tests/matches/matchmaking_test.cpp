#include "tests/matches/support.hpp"

namespace tickflock::testing {
namespace {

using ::testing::Each;

ClientOptions in_party(const std::string& party, unsigned size, Kind kind = Kind::join_or_create) {
  return {.match = {{.kind = kind, .party = party, .party_size = size}}};
}

TEST(Matchmaking, AThousandWhoAskAtOnceFillRoomsExactly) {
  Club club;
  std::vector<Player*> players;
  players.reserve(1000);
  for (int made = 0; made < 1000; ++made)
    players.push_back(&club.connect({.match = {{.options = {{"seats", "8"}}}}}, bad_link));
  club.await(players);
  EXPECT_EQ(Club::crowds(players), std::vector(125, 8));
  EXPECT_EQ(club.rooms().size(), 126);
}

TEST(Matchmaking, AClientThatAsksAgainGetsTheSameSeat) {
  Club club;
  Player& ada = club.connect({.match = {{.options = {{"seats", "1"}}}}});
  ada.path->to_client = [](Packet&) { return false; };
  club.run(7s);
  ada.path->to_client = nullptr;
  club.await({&ada});
  EXPECT_THAT(club.rooms(), ElementsAre("main", room_of(ada)));
  EXPECT_THAT(club.heard(room_of(ada)), ElementsAre("1 joined"));
}

TEST(Matchmaking, OptionsMatchByValueAndNotBySpelling) {
  Club club;
  const std::string room = room_of(club.match({{"mode", "ranked"}, {"extent", R"({"width": 3})"}}));
  EXPECT_EQ(room_of(club.match({{"mode", "Ranked"}, {"seats", " 4.0"}, {"extent.width", "3"}})), room);
  EXPECT_NE(room_of(club.match({{"mode", "ranked"}})), room);
  EXPECT_NE(room_of(club.match()), "main");
}

TEST(Matchmaking, EveryKindOfOptionIsTypedAndOutlastsARestart) {
  Club club;
  const Player& ada = club.match({{"map", "é<b>"},
                                  {"banned", R"(["eve"])"},
                                  {"seed", "-9007199254740993"},
                                  {"shape", R"({"type": "Circle", "value": {"radius": 0.5}})"}});
  const std::string room = room_of(ada);
  club.restart_all(club.save_all());
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
  ASSERT_TRUE(club.run_until([&] { return ada.client->stats().reconnects == 1; }));
  EXPECT_EQ(club.world(room).options<club::Setup>(),
            (club::Setup{.map = "é<b>", .banned = {"eve"}, .shape = club::Circle{0.5F}, .seed = -9007199254740993}));
  EXPECT_EQ(room_of(club.match(club.list().at(0).options)), room);
  EXPECT_EQ(club.refusal_of({.token = club.token({"eve"}), .room = room}), "you are banned");
}

TEST(Matchmaking, ABadOptionIsRefusedByName) {
  Club club;
  const std::map<TextMap, std::string> mistakes{
      {{{"mdoe", "x"}}, "Setup has no mdoe; it has mode, seats, map, banned, extent.width"},
      {{{"mode", "duel"}}, "Setup.mode must be one of Casual, Ranked"},
      {{{"mode", "7"}}, "Setup.mode has no value 7"},
      {{{"seats", "256"}}, "Setup.seats must be a whole number from 0 to 255"},
      {{{"seats", "-1"}}, "Setup.seats must be a whole number from 0 to 255"},
      {{{"map", "much too long"}}, "Setup.map is longer than 8 bytes"},
      {{{"map", "\xff"}}, "Setup.map is not UTF-8"},
      {{{"banned", "eve"}}, "Setup.banned must be a list of up to 2 items"},
      {{{"banned", "[[]]"}}, "Setup.banned[0] must be one value"},
      {{{"extent", "3"}}, "Setup.extent must be a JSON object"},
      {{{"shape", R"({"type": "Square"})"}}, "Setup.shape must have a value, and as its type one of Circle"},
      {{{"seats", "0"}}, "is full, at 0 players"}};
  for (const auto& [options, message] : mistakes)
    EXPECT_THAT(club.refusal_of({.match = {{.options = options}}}), HasSubstr(message));
  club.tick();
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
  EXPECT_THAT(error_of<std::invalid_argument>(
                  [&] { club.connect({.match = {{.options = {{"map", std::string(2000, 'x')}}}}}); }),
              HasSubstr("at most 32 room options, in 1024 bytes"));
}

TEST(Matchmaking, ItPassesOverARoomThatIsLockedAtTheLastMoment) {
  Club club;
  const std::string room = room_of(club.match());
  club.world(room).lock();
  const std::string other = room_of(club.match());
  EXPECT_NE(other, room);
  EXPECT_THAT(club.heard(other), ElementsAre("1 joined"));
}

TEST(Matchmaking, JoinOpensNoRoomAndASpectatorGoesToTheFullest) {
  Club club({.spectators = 1});
  EXPECT_EQ(club.refusal_of({.match = {{Kind::join}}}), "no room with these options has a place");
  std::vector<Player*> players(5);
  std::ranges::generate(players, [&] { return &club.match(); });
  EXPECT_EQ(room_of(club.match({}, Kind::join)), room_of(*players[4]));
  EXPECT_EQ(room_of(club.join({.match = Matchmaking(), .spectator = true})), room_of(*players[0]));
}

TEST(Matchmaking, ItStopsAtTheLimitOfRooms) {
  Club club({}, {.max_rooms = 2});
  club.match({{"seats", "1"}});
  EXPECT_EQ(club.refusal_of({.match = {{.options = {{"seats", "1"}}}}}), "the server is at its limit of 2 rooms");
}

TEST(PrivateRooms, OnlyTheCodeLeadsThereAlsoAfterARestart) {
  Club club;
  Player& host = club.match({}, Kind::create_private);
  std::string code = room_of(host);
  EXPECT_THAT(code, ::testing::MatchesRegex("[2-9A-HJ-NP-Z]{6}"));
  host.frozen = true;
  club.restart_all(club.save_all());
  std::ranges::transform(code, code.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  EXPECT_EQ(room_of(club.join({.room = code, .match = {{Kind::join}}})), room_of(host));
  EXPECT_THAT(club.list(), ElementsAre());
  EXPECT_NE(room_of(club.match()), room_of(host));
  EXPECT_EQ(club.refusal_of({.room = "ZZZZZZ", .match = {{Kind::join}}}), "there is no room ZZZZZZ");
}

TEST(Listing, AFilterTakesOptionsAndWhatTheGameLists) {
  Club club;
  const std::string casual = room_of(club.match());
  const std::string ranked = room_of(club.match({{"mode", "ranked"}}));
  club.join({.room = "den"});
  club.world(casual).set_listing({{"phase", "waiting"}});
  club.tick();
  EXPECT_EQ(club.list().size(), 2);
  EXPECT_THAT(club.list({{"mode", "RANKED"}}), ElementsAre(::testing::Field(&ListedRoom::name, ranked)));
  const std::vector<ListedRoom> waiting = club.list({{"phase", "waiting"}});
  ASSERT_EQ(waiting.size(), 1);
  EXPECT_EQ(std::tuple(waiting[0].name, waiting[0].players, waiting[0].capacity, waiting[0].options.at("mode")),
            std::tuple(casual, 1U, 4U, "Casual"));
}

TEST(Listing, AListOfManyPacketsArrivesWholeAndInOrderOnABadLink) {
  Club club;
  for (int made = 0; made < 30; ++made) club.match({{"seats", "1"}});
  const std::string with_a_seat = room_of(club.match());
  const std::vector<ListedRoom> rooms = club.list({}, bad_link);
  ASSERT_EQ(rooms.size(), 31);
  EXPECT_EQ(rooms[0].name, with_a_seat);
}

TEST(Parties, TheyStayTogetherInABurstOfOthers) {
  Club club;
  std::vector<Player*> players;
  std::map<int, std::vector<Player*>> parties;
  for (int made = 0; made < 120; ++made) {
    const int party = made % 4 == 0 ? -1 : made % 40;
    players.push_back(&club.connect(party < 0 ? in_party("", 1) : in_party(std::to_string(party), 3), bad_link));
    if (party >= 0) parties[party].push_back(players.back());
  }
  club.await(players);
  for (const auto& [party, members] : parties) EXPECT_THAT(Club::crowds(members), ElementsAre(3));
  EXPECT_THAT(Club::crowds(players), Each(::testing::Le(4)));
  EXPECT_THAT(players,
              Each(::testing::ResultOf([](const Player* player) { return player->client->state(); }, State::playing)));
}

TEST(Parties, ReservedSeatsHoldAgainstStrangersAndTheLock) {
  Club club;
  const std::string room = room_of(club.join(in_party("friends", 4, Kind::create_private)));
  EXPECT_THAT(club.refusal_of({.room = room}), HasSubstr("is full"));
  club.world(room).lock();
  EXPECT_EQ(room_of(club.join(in_party("friends", 4))), room);
  EXPECT_THAT(club.heard(room), ElementsAre("1 joined in a party", "2 joined in a party"));
}

TEST(Parties, AnAbandonedReservationExpiresAndItsRoomCloses) {
  Club club({}, {.settings = {.reservation_time = 5s}});
  const Player& first = club.join(in_party("friends", 4));
  const std::string room = room_of(first);
  first.client->leave();
  club.run(4s);
  EXPECT_EQ(club.list().at(0).players, 3);
  club.run(2s);
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
  EXPECT_NE(room_of(club.join(in_party("friends", 4))), room);
}

TEST(Parties, AMemberWhomTheGameRefusesCanAskAgainWithoutSplittingIt) {
  Club club;
  std::vector<Player*> members{&club.join(in_party("friends", 3))};
  ClientOptions unfit = in_party("friends", 3);
  unfit.join_options = {{"level", "-1"}};
  EXPECT_EQ(club.refusal_of(unfit), "your level is too low");
  for (int more = 0; more < 2; ++more) members.push_back(&club.join(in_party("friends", 3)));
  EXPECT_THAT(Club::crowds(members), ElementsAre(3));
}

TEST(Parties, SeatsAreReservedThoughASpectatorComesFirst) {
  Club club({.spectators = 1});
  ClientOptions coach = in_party("friends", 4, Kind::create_private);
  coach.spectator = true;
  const std::string room = room_of(club.join(coach));
  EXPECT_EQ(room_of(club.join(in_party("friends", 4))), room);
  EXPECT_THAT(club.refusal_of({.room = room}), HasSubstr("is full"));
}

TEST(Parties, AReservationDoesNotOutlastItsRoom) {
  Club club;
  ClientOptions member = in_party("friends", 4);
  member.room = "den";
  const Player& first = club.join(member);
  club.world("den").close("");
  club.goodbye_of(first);
  club.run(1s);
  club.join({.room = "den"});
  EXPECT_THAT(club.refusal_of(member), HasSubstr("the party is too large"));
}

TEST(Parties, TheirNameDoesNotGetRoundATokensOptions) {
  Club club;
  club.join(in_party("friends", 2));
  ClientOptions member = in_party("friends", 2);
  member.token = club.token({.account = "ada", .options = {{"mode", "ranked"}}});
  EXPECT_EQ(club.refusal_of(member), "the party is in a room with other options");
}

TEST(PrivateRooms, OneThatTheGameClosesAtOnceIsOpenedOnlyOnce) {
  int opened = 0;
  Fixture<club::Types> server([&](club::World& world) {
    if (world.room() == "main") return;
    ++opened;
    world.close("");
  });
  const Player& player = server.join({.match = {{Kind::create_private}}, .spectator = true});
  EXPECT_THAT(player.client->goodbye().text, HasSubstr("is closing"));
  EXPECT_EQ(opened, 1);
}

TEST(Parties, OneThatFitsNoRoomIsToldSo) {
  Club club;
  EXPECT_THAT(club.refusal_of(in_party("crowd", 5)), HasSubstr("the party is too large"));
  club.tick();
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
}

TEST(Tokens, MatchmakingNeedsOneAndATokensOptionsCannotBeChanged) {
  Club club({}, {.needs_token = true});
  EXPECT_EQ(club.refusal_of({.match = {{Kind::list}}}), "this server needs a join token");
  EXPECT_THAT(room_of(club.join({.token = club.token({"bob"}), .match = Matchmaking()})), HasSubstr("match-"));

  const std::string token = club.token({.account = "ada", .room = "final", .options = {{"mode", "ranked"}}});
  EXPECT_EQ(club.refusal_of({.token = token, .match = {{.options = {{"seats", "9"}}}}}),
            "the token decides the room and its options");
  EXPECT_EQ(room_of(club.join({.token = token})), "final");
  EXPECT_EQ(club.world("final").options<club::Setup>().mode, club::Mode::Ranked);
  EXPECT_EQ(
      club.refusal_of({.token = club.token({.account = "eve", .room = "final", .options = {{"mode", "casual"}}})}),
      "the room final is open with another mode");
}

}  // namespace
}  // namespace tickflock::testing
