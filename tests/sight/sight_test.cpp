// What a game can say about who sees what.
#include "server/testing/internals.hpp"
#include "tests/sight/support.hpp"

namespace spies {
namespace {

using namespace tickflock;
using namespace tickflock::testing;
using Numbers = std::vector<int>;

class Sight : public ::testing::Test {
 protected:
  /// Once things have settled, and a checksum agrees.
  std::optional<Replica::Entity> seen_by(const Player& player, ecs::EntityId id) {
    scene.run(500ms);
    EXPECT_CONVERGES(scene, player);
    EXPECT_TRUE(check(scene, *player.client).matched);
    return player.client->replica().find(id);
  }
  bool sees(const Player& player, Game::Entity entity) { return seen_by(player, entity.id()).has_value(); }

  static void listen(const Player& player, Numbers& heard) {
    player.client->on_event<Whisper>([&heard](const Whisper& whisper) { heard.push_back(whisper.number); }).detach();
  }

  Spies scene;
  World<Types>& world = scene.world();
  Player &ada = scene.join_in(red), &bob = scene.join_in(blue), &cat = scene.join_in(red);
  Game::Entity spy = scene.game().create(At{1, 1}, Plan{7, "attack"});
};

TEST_F(Sight, AnEntityIsShownToGroupsAndPlayersHoweverNearTheOthersAre) {
  world.show(spy, Viewers::group(red));
  EXPECT_TRUE(sees(ada, spy) && sees(cat, spy));
  EXPECT_FALSE(sees(bob, spy));

  world.show(spy, Viewers::group(blue) | Viewers::player(3));
  EXPECT_FALSE(sees(ada, spy));
  EXPECT_TRUE(sees(bob, spy) && sees(cat, spy));

  world.show(spy, Viewers::nobody());
  EXPECT_FALSE(sees(bob, spy));
  world.show(spy, Viewers::everyone());
  EXPECT_TRUE(sees(ada, spy));
}

TEST_F(Sight, AComponentIsShownToNobodyUntilTheGameChooses) {
  EXPECT_FALSE(seen_by(ada, spy.id())->has<Plan>());
  world.show<Plan>(spy, Viewers::group(red));
  EXPECT_EQ(seen_by(ada, spy.id())->get<Plan>(), (Plan{7, "attack"}));
  EXPECT_FALSE(seen_by(bob, spy.id())->has<Plan>());
  world.show<Plan>(spy, Viewers::player(2));
  EXPECT_FALSE(seen_by(ada, spy.id())->has<Plan>());
  EXPECT_TRUE(seen_by(bob, spy.id())->has<Plan>());
}

TEST_F(Sight, AnEntityOfSecretsAloneExistsOnlyForThoseWhoAreSentOne) {
  const auto note = scene.game().create(Plan{1});
  world.show<Plan>(note, Viewers::group(blue));
  EXPECT_TRUE(sees(bob, note));
  EXPECT_FALSE(sees(ada, note));
}

TEST_F(Sight, APlayerWhoChangesGroupsSeesWhatTheNewOneDoes) {
  const auto scout = scene.game().create(At{2, 2});
  world.show(scout, Viewers::group(red));
  world.show<Plan>(spy, Viewers::group(blue));
  ASSERT_TRUE(sees(ada, scout));
  world.leave_group(1, red);
  world.join_group(1, blue);
  EXPECT_FALSE(sees(ada, scout));
  EXPECT_TRUE(seen_by(ada, spy.id())->has<Plan>());
  world.join_group(1, red);
  EXPECT_TRUE(sees(ada, scout));
}

TEST_F(Sight, ThoseWhoGoOnSeeingAnEntityNeverLoseIt) {
  ada.path->conditions = bad_link;
  int removals = 0;
  const auto listening = ada.client->replica().on_remove([&](Replica::Entity) { ++removals; });
  for (int tick = 0; tick < 300; ++tick) {
    world.show(spy, tick % 3 == 0 ? Viewers::group(red) : Viewers::group(red) | Viewers::group(blue));
    scene.tick();
  }
  EXPECT_TRUE(sees(ada, spy));
  EXPECT_EQ(removals, 0);
}

TEST_F(Sight, TheGamesViewOverrulesTheClientsUntilItIsReleased) {
  const auto base = scene.game().create(At{400, 400});
  world.set_view(1, Rect::around(0, 0, 20, 20));
  ada.client->set_view(Rect::around(400, 400, 20, 20));
  EXPECT_TRUE(sees(ada, spy));
  EXPECT_FALSE(sees(ada, base));
  ada.client->reconnect(scene.endpoint(ada.path));
  EXPECT_FALSE(sees(ada, base));

  world.release_view(1);
  EXPECT_TRUE(sees(ada, base));
  EXPECT_FALSE(sees(ada, spy));
  EXPECT_THAT(error_of<std::invalid_argument>([&] { world.set_view(1, {0, 0, NAN, 1}); }), HasSubstr("must be finite"));
}

TEST_F(Sight, AnAttachedViewFollowsItsEntityAndStaysWhereThatWasLast) {
  const auto base = scene.game().create(At{400, 400});
  const auto eye = scene.game().create();
  world.attach_view(1, eye, 20, 20);
  EXPECT_FALSE(sees(ada, spy) || sees(ada, base));
  eye.add(At{0, 0});
  EXPECT_TRUE(sees(ada, spy));
  eye.replace(At{395, 395});
  scene.tick();
  eye.destroy();
  EXPECT_TRUE(sees(ada, base));
  EXPECT_FALSE(sees(ada, spy));
}

TEST_F(Sight, WhoeverJoinsAPausedRoomSeesNothingUntilTheGameHasHadItsSay) {
  world.set_view(1, Rect::around(0, 0, 20, 20));
  ada.client->leave();
  scene.run(1s);
  const ecs::EntityId id = std::exchange(spy, {}).id();
  scene.restart(scene.save());
  auto& inside = internals(scene);
  inside.tick_room = [&] { inside.room->tick(inside.now, true); };
  const Player& late = scene.join();
  scene.run(1s);
  EXPECT_EQ(late.client->replica().size(), 0U);
  inside.tick_room = [&] { inside.room->tick(inside.now); };
  EXPECT_TRUE(seen_by(late, id));
}

TEST_F(Sight, AnEventGoesToGroupsPlayersOrThoseNearAPoint) {
  Numbers by_ada, by_bob, by_cat;
  listen(ada, by_ada), listen(bob, by_bob), listen(cat, by_cat);
  world.set_view(1, Rect::around(0, 0, 20, 20));
  bob.client->set_view(Rect::around(100, 0, 20, 20));
  scene.run(1s);
  world.send(Viewers::group(red), Whisper{1});
  world.send(Viewers::player(2) | Viewers::player(3), Whisper{2});
  world.send_near(100, 10, Whisper{3});
  world.send_near(10, 0, Whisper{4});
  world.send_near(10.5, 0, Whisper{5}, Viewers::group(red));
  world.effect(1, Whisper{6}, Viewers::group(blue));
  world.send(Viewers::nobody(), Whisper{7});
  scene.run(1s);
  EXPECT_EQ(by_ada, (Numbers{1, 4}));
  EXPECT_EQ(by_bob, (Numbers{2, 3, 6}));
  EXPECT_EQ(by_cat, (Numbers{1, 2, 3, 4, 5}));
}

TEST_F(Sight, AfterARestartNothingIsNearAPlayerWhoHasNotResumed) {
  Numbers heard;
  listen(ada, heard);
  ada.client->set_view(Rect::around(0, 0, 20, 20));
  scene.run(1s);
  scene.restart(scene.save());
  scene.world().send_near(100, 0, Whisper{1});
  scene.world().broadcast(Whisper{2});
  scene.run(10s);
  scene.world().send_near(0, 0, Whisper{3});
  scene.run(1s);
  EXPECT_EQ(heard, (Numbers{2, 3}));
}

TEST_F(Sight, AClientThatFallsBehindMissesEffectsAndKeepsItsSessionAndItsEvents) {
  Numbers heard;
  listen(ada, heard);
  for (int count = 0; count < 20'000; ++count) world.effect(2, Whisper{1});
  world.broadcast(Whisper{2});
  scene.run(2s);
  EXPECT_EQ(ada.client->state(), State::playing);
  EXPECT_THAT(heard.size(), ::testing::AllOf(::testing::Gt(100U), ::testing::Lt(1000U)));
  EXPECT_EQ(std::ranges::count(heard, 2), 1);
}

TEST_F(Sight, AllOfItOutlastsARestart) {
  const ecs::EntityId id = spy.id();
  const auto base = scene.game().create(At{400, 400});
  const ecs::EntityId base_id = base.id();
  world.show(spy, Viewers::group(red));
  world.show<Plan>(spy, Viewers::player(3));
  world.attach_view(3, spy, 20, 20);
  scene.tick();
  scene.restart(scene.save());
  scene.run(10s);
  EXPECT_FALSE(seen_by(ada, id)->has<Plan>());
  EXPECT_FALSE(seen_by(bob, id));
  EXPECT_TRUE(seen_by(cat, id)->has<Plan>());
  EXPECT_FALSE(seen_by(cat, base_id));
  scene.game().find(id).replace(At{400, 395});
  EXPECT_TRUE(seen_by(cat, base_id));
}

TEST_F(Sight, NothingIsKeptOfEntitiesAndPlayersThatAreGone) {
  const tickflock::detail::Sight& sight = tickflock::detail::StageAccess::of(world).sight;
  for (const auto entity : {spy, scene.game().create(At{})}) {
    world.show(entity, Viewers::group(red));
    scene.tick();
    entity.destroy();
  }
  ada.client->leave();
  scene.run(1s);
  EXPECT_FALSE(sight.has_entities());
  EXPECT_TRUE(sight.viewer(1).groups.empty());
}

TEST_F(Sight, ATeamSharesItsBlocks) {
  for (int joined = 0; joined < 20; ++joined) scene.join_in(red);
  world.show(spy, Viewers::group(red));
  world.show<Plan>(spy, Viewers::group(red));
  scene.run(1s);
  const replication::Encoder& encoder = internals(scene).room->replicator().encoder();
  const std::uint64_t before = encoder.blocks_encoded();
  spy.replace(At{2, 2}).replace(Plan{8});
  scene.tick();
  EXPECT_EQ(encoder.blocks_encoded() - before, 1U);
}

}  // namespace
}  // namespace spies
