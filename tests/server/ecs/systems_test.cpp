#include "support.hpp"
#include "tests/support/allocations.hpp"

namespace tickflock::ecs::test {
namespace {

class React final : public ReactiveSystem<Game> {
 public:
  React(Game& game, const Game::Trigger& trigger, std::function<void(Entity)> act)
      : ReactiveSystem(game, std::vector{trigger}), act_(std::move(act)) {}

 private:
  void execute(Batch batch) override {
    for (const Entity entity : batch) act_(entity);
  }

  std::function<void(Entity)> act_;
};

class Systems : public ::testing::Test {
 protected:
  void tick() {
    root.execute();
    root.cleanup();
  }

  Game game;
  Feature root{"Root"};
  std::vector<std::string> log;
};

TEST_F(Systems, OneTriggeredByARemovalGetsTheRemovedValue) {
  root.add<React>(game, removed<Name>(), [&](GameEntity entity) { log.push_back(entity.last_removed<Name>()->text); });
  game.create(Name{"removed, and too long for a small string"}).remove<Name>();
  game.create(Name{"destroyed"}).destroy();
  game.create(Name{"old"}).remove<Name>().add(Name{"new"});
  tick();
  EXPECT_THAT(log, ElementsAre("removed, and too long for a small string", "destroyed", "old"));
  EXPECT_EQ(game.create().last_removed<Name>(), nullptr);
}

TEST_F(Systems, AnExceptionLeavesTheContextAndTheSystemUsable) {
  root.add<React>(game, added<Health>(), [&](GameEntity entity) {
    const int points = entity.get<Health>().points;
    entity.destroy();
    if (points == 0) throw std::runtime_error("system");
    log.push_back(std::to_string(points));
  });
  game.create(Health{0});
  EXPECT_THROW(tick(), std::runtime_error);
  EXPECT_EQ(game.retained_count(), 0);
  EXPECT_EQ(game.create(Health{1}).id().slot(), 0);
  tick();
  EXPECT_THAT(log, ElementsAre("1"));
}

TEST_F(Systems, OneCanReactToSeveralContexts) {
  class Names final : public MultiReactiveSystem<Game, Ui> {
   public:
    Names(Game& world, Ui& ui, std::vector<std::string>& out)
        : MultiReactiveSystem({world, {added<Name>()}}, {ui, {added<Name>()}}), out_(out) {}

   private:
    [[nodiscard]] bool filter(const Entity& entity) const override {
      return std::visit([](auto own) { return own.alive(); }, entity);
    }
    void execute(Batch batch) override {
      for (const Entity& entity : batch)
        out_.push_back(std::visit([](auto own) { return own.template get<Name>().text; }, entity));
    }
    std::vector<std::string>& out_;
  };
  Ui ui;
  root.add<Names>(game, ui, log);
  ui.create(Name{"button"});
  root.execute();
  ui.create(Name{"label"});
  game.create(Name{"hero"});
  game.create(Name{"ghost"}).destroy();
  root.execute();
  root.deactivate();
  ui.create(Name{"unseen"});
  root.execute();
  EXPECT_THAT(log, ElementsAre("button", "hero", "label"));
}

TEST_F(Systems, ListenersHearTheFinalValueOnceATick) {
  auto& listeners = root.add<ListenerSystem<Game, Health>>(game);
  const auto note = [&](const std::string& what) {
    return [this, what](GameEntity, const Health& health) { log.push_back(what + std::to_string(health.points)); };
  };
  const GameEntity watched = game.create(Health{1}).replace(Health{2});
  listeners.on_changed(watched, note("own ")).detach();
  listeners.on_removed(watched, note("own lost ")).detach();
  listeners.on_changed(note("any ")).detach();
  game.create(Health{7});
  tick();
  watched.destroy();
  tick();
  tick();
  EXPECT_THAT(log, ElementsAre("own 2", "any 2", "any 7", "own lost 2"));
}

TEST_F(Systems, OneTickComponentsAreSeenAndThenCleanedUp) {
  root.add<CleanupSystem<Game>>(game);
  root.add<React>(game, added<Hit>(), [&](GameEntity entity) { log.push_back(entity.to_string()); });
  const GameEntity entity = game.create(Hit{});
  tick();
  EXPECT_THAT(log, ElementsAre("entity 0 in Game {Hit}"));
  EXPECT_TRUE(entity.alive() && !entity.has<Hit>());
}

TEST_F(Systems, TimingCountsNestedSystemsOnlyWhileItIsOn) {
  auto& inner = root.add<Feature>("Inner");
  inner.add<CleanupSystem<Game>>(game);
  inner.add<React>(game, added<Hit>(), [](GameEntity) {});
  tick();
  root.set_timing(true);
  tick();
  tick();
  EXPECT_EQ(root.children()[0].name, "Inner");
  EXPECT_EQ(inner.children()[1].name, "React");
  EXPECT_EQ(inner.children()[1].timing.executions, 2);
}

TEST_F(Systems, ASteadyTickAllocatesNothing) {
  const Index<Game, &Health::points> index(game);
  const Game::Group healthy = game.group<Health>();
  root.add<React>(game, added<Hit>(), [](GameEntity entity) { entity.destroy(); });
  root.add<React>(game, added_or_removed<Health>(), [](GameEntity) {});
  for (int count = 0; count < 3000; ++count) game.create(Health{count % 3});
  const auto play = [&] {
    for (const GameEntity entity : healthy)
      entity.patch<Health>([](Health& health) { health.points = (health.points + 1) % 3; });
    for (const GameEntity entity : index.find(0)) entity.set<Frozen>(!entity.has<Frozen>());
    for (int count = 0; count < 100; ++count) game.create(Health{1}, Hit{});
    tick();
  };
  for (int warm_up = 0; warm_up < 6; ++warm_up) play();
  const std::uint64_t before = tickflock::testing::allocation_count();
  for (int steady = 0; steady < 20; ++steady) play();
  EXPECT_GT(before, 0);
  EXPECT_EQ(tickflock::testing::allocation_count(), before);
}

}  // namespace
}  // namespace tickflock::ecs::test
