// A room that is saved and opened again carries on as if nothing had happened.
#include "tests/server/storage/support.hpp"
#include "tests/support/journaling.hpp"
#include "tests/support/lab_scene.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

using namespace lab;
using ::testing::ElementsAre;

/// Draws random numbers, and leaves work in the collectors of the systems before it at the end of every tick.
class Churn final : public ecs::System {
 public:
  explicit Churn(World<Types>& world) : world_(world) {}

  void execute() override {
    Random& random = world_.random();
    for (const Game::Entity entity : by_holder_.find(random.below(8))) {
      if (random.chance(0.3)) {
        entity.destroy();
      } else if (entity.has<Note>()) {
        entity.remove<Note>();
      } else {
        entity.add(Note{std::to_string(random())});
      }
    }
    for (int made = 0; made < 3; ++made)
      world_.game.create(Holder{random.below(8)}, At{static_cast<float>(random.between(-9, 9)), 0}, Note{"new"});
  }

 private:
  World<Types>& world_;
  ecs::Index<Game, &Holder::player> by_holder_{world_.game};
};

/// Folds what it is told of, destroyed entities too, into a component.
class Tally final : public ecs::ReactiveSystem<Game> {
 public:
  explicit Tally(Game& game) : ReactiveSystem(game, ecs::added<Holder>(), ecs::removed<Note>()), game_(game) {}

  void initialize() override { game_.create(Everything{}); }

 private:
  void execute(Batch batch) override {
    const Entity total = game_.group<Everything>().single();
    Everything value = total.get<Everything>();
    for (const Entity entity : batch) {
      const Note* gone = entity.last_removed<Note>();
      value.huge = (value.huge * 31) + entity.id().value + entity.creation_index() + (entity.alive() ? 1 : 0) +
                   (gone != nullptr ? std::hash<std::string>()(gone->text) : 0);
    }
    total.replace(value);
  }

  Game& game_;
};

void add_churn(World<Types>& world) {
  world.systems.add<Tally>(world.game);
  world.systems.add<Churn>(world);
}

TEST(Restore, ARoomThatRestartsAtEveryTickEndsAsOneThatNeverDid) {
  Fixture<Types> steady(add_churn);
  Fixture<Types> restarted(add_churn);
  std::size_t retained = 0;
  for (int tick = 0; tick < 150; ++tick) {
    steady.tick();
    retained += steady.world().game.retained_count();
    restarted.tick();
    restarted.restart(restarted.save());
    ASSERT_TRUE(steady.save() == restarted.save()) << "tick " << tick;
  }
  EXPECT_GT(retained, 50) << "many saves should have a destroyed entity in a collector";
}

TEST(Restore, ARoomThatIsKilledAgainAndAgainEndsAsOneThatNeverWas) {
  Fixture<Types> steady(add_churn);
  Fixture<Types> killed(add_churn);
  Journaling saves(killed, {.interval = 200ms, .min_growth_bytes = 0});
  for (unsigned ticks = 1; ticks < 25; ++ticks) {
    ASSERT_TRUE(saves.is_saved_exactly()) << ticks;
    saves.tick(ticks);
    saves.restart();
    ASSERT_EQ(saves.loss, std::nullopt);
  }
  saves.tick();
  steady.tick(killed.world().tick());
  EXPECT_TRUE(steady.save() == killed.save());
}

TEST(Restore, OnRestoredSeesTheSavedEntitiesInPlaceOfTheInitialOnes) {
  std::vector<std::size_t> sizes;
  Fixture<Types> scene([&](World<Types>& world) {
    world.systems.add<Tally>(world.game);
    world.on_restored([&] { sizes.push_back(world.game.size()); });
  });
  scene.world().game.create(Glowing{});
  scene.restart(scene.save());
  scene.restart();
  EXPECT_THAT(sizes, ElementsAre(2));
}

TEST(Restore, MoversCarryOnToTheirTargetsAndTheClientResumes) {
  MoversScene scene;
  const Player& player = scene.join({}, bad_link);
  const PlayerId id = player.client->welcome().player;
  right_click(player, 0, 0);
  left_click(player, 30, 0);
  ASSERT_TRUE(scene.run_until([&] { return player.client->pending_commands() == 0; }));
  scene.restart(scene.save());

  ASSERT_TRUE(scene.movers().at(0).has<movers::Move>());
  ASSERT_TRUE(scene.run_until_still());
  EXPECT_NEAR(scene.movers().at(0).get<movers::Position>().x, 30, 0.5);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(player.client->welcome().player, id);
  EXPECT_TRUE(check(scene, *player.client).matched);
  EXPECT_EQ(scene.join().client->welcome().player, id + 1);
}

class Restart : public ::testing::Test {
 protected:
  void order(int number) { client.send(Order{.number = number}); }

  void wait_for_commands() {
    ASSERT_TRUE(scene.run_until([&] { return client.pending_commands() == 0; }));
  }

  [[nodiscard]] std::vector<int> numbers() const {
    std::vector<int> all;
    all.reserve(scene.orders.size());
    for (const Order& each : scene.orders) all.push_back(each.number);
    return all;
  }

  LabScene scene;
  Player& player = scene.join();
  Client& client = *player.client;
  std::vector<int> news;
  ecs::Subscription listening = client.on_event<News>([this](const News& item) { news.push_back(item.number); });
};

TEST_F(Restart, ACommandThatWasSavedButNotConfirmedIsNotAppliedAgain) {
  player.path->to_client = [](Packet&) { return false; };
  order(1);
  scene.tick(3);
  ASSERT_THAT(numbers(), ElementsAre(1));
  scene.restart(scene.save());
  player.path->to_client = nullptr;
  order(2);
  wait_for_commands();
  EXPECT_THAT(numbers(), ElementsAre(1, 2));
  EXPECT_EQ(client.stats().commands_lost, 0);
}

TEST_F(Restart, WhatFollowedTheSaveIsUndoneInTheReplicaAndCountedOnce) {
  order(1);
  wait_for_commands();
  const std::string save = scene.save();
  order(2);
  order(3);
  scene.game().create(Count{1});
  EXPECT_CONVERGES(scene, player);

  for (std::uint64_t restarts = 1; restarts <= 2; ++restarts) {
    scene.restart(save);
    scene.game().create(Label{"the same id", ""});
    ASSERT_TRUE(scene.run_until([&] { return client.stats().reconnects == restarts; }));
    EXPECT_CONVERGES(scene, player);
    EXPECT_EQ(client.stats().commands_lost, 2);
  }
  order(4);
  wait_for_commands();
  EXPECT_THAT(numbers(), ElementsAre(1, 2, 3, 4));
}

TEST_F(Restart, SavedEventsArriveOnceAndNewOnesAreNotTakenForThoseThatWereUndone) {
  player.path->to_server = [](Packet&) { return false; };
  scene.world().broadcast(News{1, "arrives, but the save does not know it"});
  const std::string save = scene.save();
  scene.world().broadcast(News{2, "arrives, and is not saved"});
  scene.tick(3);
  player.path->to_server = nullptr;
  scene.restart(save);
  scene.world().broadcast(News{3, "takes the place of the last"});
  scene.run(10s);
  EXPECT_THAT(news, ElementsAre(1, 2, 3));
}

TEST_F(Restart, NorAreTheyAfterASecondRestartThatTheClientMissed) {
  const std::string save = scene.save();
  scene.world().broadcast(News{1, "arrives, and is not saved"});
  scene.tick(3);
  scene.restart(save);
  scene.world().broadcast(News{2, "takes its place"});
  scene.restart(scene.save());
  scene.run(10s);
  EXPECT_THAT(news, ElementsAre(1, 2));
}

TEST_F(Restart, AnEventThatHadNotLeftIsDeliveredAfterwards) {
  scene.world().broadcast(News{1, ""});
  scene.restart(scene.save());
  scene.run(10s);
  EXPECT_THAT(news, ElementsAre(1));
}

TEST(Restore, APlayerWhoDoesNotComeBackLeavesInTheUsualTime) {
  MoversScene scene;
  Player& player = scene.join();
  right_click(player, 0, 0);
  EXPECT_CONVERGES(scene, player);
  player.frozen = true;
  scene.restart(scene.save());
  scene.run(29s);
  EXPECT_EQ(scene.movers().size(), 1);
  scene.run(2s);
  EXPECT_EQ(scene.movers().size(), 0);
}

TEST_F(Restart, ASaveIsRefusedWhereverItIsDamagedOrCutOff) {
  scene.game().create(Everything{}, Label{"text", "kind"});
  const std::string save = scene.save();
  for (std::size_t at = 0; at < save.size(); ++at) {
    ASSERT_THAT(error_of([&] { scene.restart(with_bit_flipped(save, at)); }), HasSubstr("it is damaged")) << at;
    ASSERT_THAT(error_of([&] { scene.restart(save.substr(0, at)); }), HasSubstr("it is damaged")) << at;
  }
}

TEST_F(Restart, ANewerSaveAndAnotherGamesAreRefusedAsSuch) {
  const std::string newer = scene.save().replace(8, 8, std::string("\3\0\0\0\xfc\xff\xff\xff", 8));
  EXPECT_THAT(error_of([&] { scene.restart(newer); }), HasSubstr("it is newer than this server: its format is 3"));
  EXPECT_EQ(error_of([&] { scene.restart(MoversScene().save()); }), "it is of the game movers, and this is lab");
}

}  // namespace
}  // namespace tickflock::testing
