#include <limits>

#include "server/testing/internals.hpp"
#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

using lab::At;
using lab::Count;

class Replication : public ::testing::Test {
 protected:
  Replication() {
    player.client->replica().on_add([this](auto) { ++adds; }).detach();
    player.client->replica().on_remove([this](auto) { ++removes; }).detach();
  }

  void lose_packets(std::uint64_t ticks) {
    player.path->to_client = [this](Packet& packet) { return lost.push_back(packet), false; };
    scene.tick(ticks);
    player.path->to_client = nullptr;
  }
  [[nodiscard]] bool holds(lab::Game::Entity entity) const {
    return player.client->replica().find(entity.id()).has_value();
  }

  LabScene scene;
  lab::Game& game = scene.game();
  Player& player = scene.join({.view = Rect{-40, -40, 40, 40}});
  std::vector<Packet> lost;
  int adds = 0, removes = 0;
};

TEST_F(Replication, EveryKindOfFieldArrivesAndChanges) {
  const auto other = game.create(lab::Glowing{});
  const auto entity = game.create(lab::Everything{}, lab::Label{"h\u00e9llo", "kind"});
  EXPECT_CONVERGES(scene, player);
  constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
  for (const lab::Everything& value :
       {lab::Everything{true,
                        -128,
                        65535,
                        -2'000'000'000,
                        lowest,
                        ~0ULL,
                        -1e30F,
                        1e-300,
                        -90,
                        lab::Team::Neutral,
                        {true, {3.0625F, -7}, 0.1},
                        other.id()},
        lab::Everything{
            false, 127, 65534, -1'999'999'999, lowest + 1, ~0ULL - 1, 0, 0, 725, lab::Team::Blue, {}, {}}}) {
    entity.replace(value).replace(lab::Label{std::to_string(value.small), ""});
    scene.tick();
    EXPECT_EQ(scene.difference(*player.client), "");
    EXPECT_EQ(player.client->replica().find(entity.id()).value().get<lab::Everything>().large, value.large);
    EXPECT_TRUE(check(scene, *player.client).matched);
  }
}

TEST_F(Replication, FlagsAndRemovedComponentsArrive) {
  const auto entity = game.create(At{}, Count{1});
  scene.tick();
  bool count_changed = false;
  const auto listening = player.client->replica().on_change(
      [&](auto, Replica::Changes changes) { count_changed = changes.has<Count>() && !changes.has<At>(); });
  entity.set<lab::Glowing>().remove<Count>();
  scene.tick();
  EXPECT_EQ(scene.difference(*player.client), "");
  EXPECT_TRUE(count_changed);
  EXPECT_EQ(adds, 1);
}

TEST_F(Replication, AReplaceThatLeavesTheQuantisedValueSendsNothing) {
  const auto entity = game.create(At{1, 1});
  scene.run(1s);
  player.path->to_client = [](Packet& packet) {
    EXPECT_FALSE(has_state(packet));
    return true;
  };
  entity.replace(At{1.001F, 1});
  scene.run(1s);
}

TEST_F(Replication, ATextIsCutToItsLimitBetweenCharactersAndLongOnesSpreadOverChunks) {
  std::string text = "x";
  while (text.size() < 300) text += "\u00e9";
  for (int count = 0; count < 40; ++count) game.create(At{}, lab::Label{"", ""});
  scene.tick();
  for (const auto entity : game.entities()) entity.replace(lab::Label{text, ""});
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(player.client->replica().entities().at(0).get<lab::Label>().text.size(), 199);
  EXPECT_EQ(removes, 0);
}

TEST_F(Replication, ALostChangeArrivesAlthoughALaterOneWasAcknowledged) {
  const auto first = game.create(At{-30, -30}, Count{});
  const auto second = game.create(At{30, 30}, Count{});
  scene.run(1s);
  first.replace(Count{1});
  lose_packets(1);
  second.replace(Count{2});
  EXPECT_CONVERGES(scene, player);
}

TEST_F(Replication, AValueThatReturnsToTheAcknowledgedOneIsSentAgain) {
  const auto entity = game.create(Count{1});
  scene.run(1s);
  player.path->to_server = [](Packet&) { return false; };
  entity.replace(Count{2});
  scene.tick();
  entity.replace(Count{1});
  scene.tick();
  EXPECT_EQ(scene.difference(*player.client), "");
}

TEST_F(Replication, OneEntityEntersTheViewInTheTickThatAnotherLeaves) {
  const auto entering = game.create(At{300, 0});
  const auto leaving = game.create(At{0, 0});
  scene.run(1s);
  entering.replace(At{0, 0});
  leaving.replace(At{300, 0});
  scene.tick();
  EXPECT_TRUE(holds(entering));
  EXPECT_EQ(player.client->replica().size(), 1);
}

TEST_F(Replication, AnEntityThatKeepsLeavingAndReturningIsHeldOnceOrNotAtAll) {
  player.path->conditions = {.latency = 30ms, .jitter = 30ms, .loss = 0.3};
  const auto entity = game.create(At{});
  for (int round = 0; round < 60; ++round) {
    entity.replace(At{round % 2 == 0 ? 300.0F : static_cast<float>(round - 30), 0});
    scene.tick(3);
    ASSERT_EQ(adds - removes, player.client->replica().size());
    ASSERT_LE(adds - removes, 1);
    if (player.client->replica().whole() && player.client->replica().tick() == scene.world().tick()) {
      EXPECT_EQ(holds(entity), round % 2 == 1);
    }
  }
  EXPECT_CONVERGES(scene, player);
  EXPECT_GT(removes, 10);
}

TEST_F(Replication, CrossingCellsInsideTheViewNeverRemovesAnEntityEvenUnderLoss) {
  player.path->conditions = {.latency = 30ms, .jitter = 30ms, .loss = 0.3};
  for (int count = 0; count < 400; ++count) game.create(At{-10, static_cast<float>((count % 80) - 40)});
  for (int round = 0; round < 30; ++round, scene.tick(4)) {
    for (const auto entity : game.entities()) entity.patch<At>([](At& at) { at.x = -at.x; });
  }
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(removes, 0);
}

TEST_F(Replication, NeitherAnEntityNorAViewFlickersAtACellsEdge) {
  const auto entity = game.create(At{63.9F, 0});
  game.create(At{-70, 0});
  for (int round = 0; round < 20; ++round, scene.tick(2)) {
    entity.replace(At{round % 2 == 0 ? 63.9F : 64.1F, 0});
    player.client->set_view({round % 2 == 0 ? -65.0F : -61.0F, -40, 40, 40});
  }
  EXPECT_EQ(adds, 2);
  EXPECT_EQ(removes, 0);
}

TEST_F(Replication, AMovedViewGainsWhatItCoversAndDropsTheRest) {
  const auto near = game.create(At{0, 0});
  const auto far = game.create(At{400, 400});
  const auto outside_the_world = game.create(At{9000, 9000});
  const auto nowhere = game.create(Count{});
  scene.tick();
  EXPECT_TRUE(holds(near) && !holds(far) && holds(nowhere));
  player.client->set_view({390, 390, 9001, 9001});
  scene.tick();
  EXPECT_TRUE(!holds(near) && holds(far) && holds(outside_the_world) && holds(nowhere));
  EXPECT_TRUE(check(scene, *player.client).matched);
}

TEST_F(Replication, AnOldPacketNeitherTouchesTheSlotsNewEntityNorBringsBackTheOld) {
  const auto old = game.create(At{1, 1});
  lose_packets(2);
  old.destroy();
  scene.tick();
  const auto young = game.create(At{2, 2});
  ASSERT_EQ(young.id().slot(), old.id().slot());
  EXPECT_CONVERGES(scene, player);
  player.path->injected = lost;
  scene.tick();
  EXPECT_EQ(scene.difference(*player.client), "");
  EXPECT_EQ(adds, 1);
}

TEST_F(Replication, OneReplacedThenDestroyedIsRemovedAndOneCreatedThenDestroyedIsNeverSeen) {
  const auto first = game.create(At{});
  scene.tick();
  first.replace(At{1, 1}).destroy();
  game.create(At{}).destroy();
  game.create(At{}, lab::Spark{});
  scene.tick();
  EXPECT_EQ(adds, 1);
  EXPECT_EQ(removes, 1);
}

TEST_F(Replication, HiddenDataNeverReachesAnotherClient) {
  const Player& owner = scene.join();
  const PlayerId id = owner.client->welcome().player;
  const auto shared = game.create(At{}, lab::Holder{id}, lab::Secret{1, "swordfish"});
  const auto own = game.create(At{}, lab::Holder{id}, lab::Private{}, lab::Label{"", "ambush"});
  game.create(At{}, lab::Backstage{}, lab::Label{"", "backstage"}, lab::Note{"server"});
  player.path->to_client = [&](Packet& packet) { return lost.push_back(packet), true; };
  scene.run(1s);
  EXPECT_TRUE(std::ranges::none_of(lost, [](const Packet& packet) {
    return contains(packet, "swordfish") || contains(packet, "ambush") || contains(packet, "backstage");
  }));
  EXPECT_EQ(player.client->replica().size(), 1);

  // Not even that something changed.
  lost.clear();
  for (int code = 2; code < 100; ++code, scene.tick()) {
    shared.replace(lab::Secret{code, "marlin"});
    own.replace(At{static_cast<float>(code), 0});
  }
  EXPECT_TRUE(std::ranges::none_of(lost, has_state));
  EXPECT_LE(lost.size(), 8);
  for (const Player* each : {&std::as_const(player), &owner}) {
    EXPECT_CONVERGES(scene, *each);
    EXPECT_TRUE(check(scene, *each->client).matched);
  }
  EXPECT_EQ(owner.client->replica().find(shared.id()).value().get<lab::Secret>().code, 99);
}

TEST_F(Replication, AGameMayDestroyEverythingAtOnce) {
  game.create(At{});
  scene.tick();
  game.destroy_all();
  scene.tick();
  EXPECT_EQ(removes, 1);
}

TEST_F(Replication, SecretsFollowAChangeOfOwner) {
  const Player& first = scene.join();
  const auto entity = game.create(At{}, lab::Holder{first.client->welcome().player}, lab::Secret{5, ""});
  scene.tick(2);
  entity.replace(lab::Holder{player.client->welcome().player});
  scene.tick();
  EXPECT_FALSE(first.client->replica().find(entity.id()).value().has<lab::Secret>());
  EXPECT_TRUE(player.client->replica().find(entity.id()).value().has<lab::Secret>());
  entity.set<lab::Private>();
  scene.tick();
  EXPECT_EQ(first.client->replica().size(), 0);
  EXPECT_EQ(removes, 0);
}

TEST(Views, TheServerCapsTheirSize) {
  LabScene scene({.settings = {.world_size = 1024, .max_view = 100}});
  scene.game().create(At{45, 45});
  scene.game().create(At{200, 0});
  for (const Player* player : {&scene.join(), &scene.join({.view = Rect{-500, -500, 500, 500}})}) {
    EXPECT_CONVERGES(scene, *player);
    EXPECT_EQ(player->client->replica().size(), 1);
  }
}

TEST(Wrapping, ChangesArriveAcrossTheWrapOfEveryCounter) {
  LabScene scene({.first_count = (std::uint64_t{1} << 32U) - 40});
  const Player& player = scene.join({}, {.latency = 20ms, .loss = 0.1});
  const auto idle = scene.game().create(At{-20, -20});
  const auto busy = scene.game().create(At{20, 20}, Count{});
  for (int count = 0; count < 100; ++count, scene.tick()) busy.replace(Count{count});
  idle.replace(At{-21, -20});
  EXPECT_CONVERGES(scene, player);
  EXPECT_GT(player.client->replica().tick(), std::uint64_t{1} << 32U);
  EXPECT_EQ(player.client->stats().reconnects, 0);
}

TEST(Wrapping, AnEntityThatWasIdleForAWholeWrapOfTicksStillChanges) {
  LabScene scene;
  const Player& player = scene.join();
  const auto idle = scene.game().create(At{});
  scene.run(1s);
  for (int quarter = 0; quarter < 4; ++quarter, scene.run(1s))
    internals(scene).room->simulation().stage().tick += (1U << 30U) - 30;
  idle.replace(At{1, 0});
  scene.tick();
  EXPECT_EQ(scene.difference(*player.client), "");
  EXPECT_EQ(player.client->replica().tick(), scene.world().tick());
}

}  // namespace
}  // namespace tickflock::testing
