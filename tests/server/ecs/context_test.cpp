#include "support.hpp"

namespace tickflock::ecs::test {
namespace {

class Ecs : public ::testing::Test {
 protected:
  Game game;
  std::vector<std::string> log;
};

static_assert(Game::knows<Health> && !Ui::knows<Health>);
static_assert(Game::component_name(1) == "Name" && Game::find_component("Frozen") == 3 &&
              !Game::find_component("Nope"));
static_assert(std::is_same_v<decltype(GameEntity().get<Health>()), const Health&>);

TEST_F(Ecs, MisuseNamesTheOperationEntityComponentAndRemedy) {
  const GameEntity entity = game.create(Health{1});
  EXPECT_EQ(error_of([&] { entity.add(Health{2}); }),
            "cannot add Health to entity 0 in Game: it already has one; use replace()");
  EXPECT_EQ(error_of([&] { std::ignore = entity.get<Name>(); }),
            "cannot get Name of entity 0 in Game: it has none; check has() first");
  EXPECT_THAT(error_of([&] { entity.remove<Name>(); }), HasSubstr("cannot remove Name from entity 0"));
  EXPECT_THAT(error_of([&] { entity.remove(99); }), HasSubstr("no such index"));
  EXPECT_THAT(error_of([] { GameEntity().replace(Health{}); }), HasSubstr("null entity of Game"));
  EXPECT_THAT(error_of([&] { game.group<Name>().each<Health>([](Health) {}); }), HasSubstr("add it to all_of"));
  EXPECT_THAT(error_of([&] { std::ignore = game.group(none_of<Frozen>()); }),
              HasSubstr("none_of(Frozen) in Game: it needs all_of or any_of"));
}

TEST_F(Ecs, AStaleHandleNeverMeansTheEntityThatReusedItsSlot) {
  const GameEntity old = game.create(Health{1});
  old.destroy();
  const GameEntity young = game.create(Health{2});
  ASSERT_EQ(young.id().slot(), old.id().slot());
  EXPECT_FALSE(old.alive() || old.has<Health>() || game.find(old.id()) || game.group<Health>().contains(old));
  EXPECT_THAT(error_of([&] { old.replace(Health{3}); }), HasSubstr("it has been destroyed"));
  EXPECT_EQ(game.find(young.id()).get<Health>().points, 2);
  EXPECT_FALSE(game.find({}) || game.find({~0ULL}));
}

TEST_F(Ecs, AnEntityHasAReadableForm) {
  const GameEntity entity = game.create(Health{7}, Frozen{});
  EXPECT_EQ(entity.to_string(), "entity 0 in Game {Health(7), Frozen}");
  entity.retain("me");
  entity.destroy();
  EXPECT_EQ(entity.to_string(), "entity 0 in Game (destroyed)");
}

TEST_F(Ecs, AReferenceToAComponentSurvivesGrowth) {
  const Health& health = game.create(Health{5}).get<Health>();
  for (int count = 0; count < 10'000; ++count) game.create(Health{0});
  EXPECT_EQ(health.points, 5);
}

TEST_F(Ecs, AUniqueComponentHasOneHolder) {
  EXPECT_THAT(error_of([&] { std::ignore = game.get<Score>(); }), HasSubstr("set() it first"));
  const GameEntity holder = game.set(Score{1});
  EXPECT_EQ(game.set(Score{2}), holder);
  EXPECT_EQ(game.get<Score>().points, 2);
  EXPECT_THAT(error_of([&] { game.create(Score{3}); }), HasSubstr("it is unique and entity 0 has it"));
  EXPECT_EQ(game.size(), 1);
  EXPECT_EQ(game.set<Paused>(), game.set<Paused>());
  game.unset<Paused>();
  holder.destroy();
  EXPECT_FALSE(game.has<Paused>() || game.has<Score>() || game.holder<Score>());
}

TEST_F(Ecs, EntityAndContextEventsCarryTheValuesAndEndWithTheirSubscription) {
  const auto created = game.on_created([&](GameEntity) { log.emplace_back("created"); });
  const auto grouped = game.on_group_created([&](Game::Group group) { log.push_back(group.to_string()); });
  const GameEntity entity = game.create();
  const auto added = entity.on_added(
      [&](GameEntity, Game::Component component) { log.push_back("+" + std::string(component.name())); });
  auto replaced = entity.on_replaced([&](GameEntity, Game::Component was, Game::Component now) {
    log.push_back(std::to_string(was.as<Health>()->points) + ">" + std::to_string(now.as<Health>()->points));
  });
  const auto removed = entity.on_removed([&](GameEntity, Game::Component component) {
    log.push_back("-" + std::to_string(component.as<Health>()->points));
  });
  const auto dying = entity.on_destroying([&](GameEntity own) { log.push_back(own.to_string()); });
  entity.add(Health{1}).patch<Health>([](Health& health) { ++health.points; });
  replaced.cancel();
  entity.replace(Health{3}).destroy();
  std::ignore = game.group(all_of<Name, Health>().none_of<Frozen>());
  game.create(Health{9});
  EXPECT_THAT(log, ElementsAre("created", "+Health", "1>2", "entity 0 in Game {Health(3)}", "-3",
                               "all_of(Health, Name).none_of(Frozen)", "created"));
}

TEST_F(Ecs, HandlersMayChangeAndDestroyEntities) {
  const auto first = game.group<Health>().on_added([&](GameEntity entity, auto) {
    if (entity.get<Health>().points == 0) {
      entity.destroy();
      game.create(Name{"corpse"});
    }
  });
  const auto second = game.group<Health>().on_added(
      [&](GameEntity, Game::Component value) { log.push_back(std::to_string(value.as<Health>()->points)); });
  const auto again = game.on_destroying([](GameEntity entity) { entity.destroy(); });
  game.create(Health{1}).replace(Health{0});
  EXPECT_THAT(log, ElementsAre("1", "0"));
  EXPECT_TRUE(game.group<Health>().empty());
  EXPECT_EQ(game.entities().single().get<Name>().text, "corpse");
}

TEST_F(Ecs, AHandlerMayCancelItselfAndDestroyTheEntityThatIsBeingDestroyed) {
  Subscription once;
  once = game.on_destroying([&](GameEntity entity) {
    once.cancel();
    entity.destroy();
  });
  game.create();
  game.create().destroy();
  EXPECT_EQ(game.size(), 1);
}

TEST_F(Ecs, AHandlerThatThrowsDuringDestroyLeavesNoDeadMember) {
  const auto failing = game.group<Health>().on_removed([](auto...) { throw std::runtime_error("handler"); });
  const Game::Group named = game.group<Name>();
  EXPECT_THROW(game.create(Health{1}, Name{"x"}).destroy(), std::runtime_error);
  EXPECT_TRUE(named.empty());
  EXPECT_EQ(game.create().id().slot(), 0);
}

TEST_F(Ecs, ALoopSkipsThoseThatLeftAndThoseThatJoined) {
  for (int points = 0; points < 200; ++points) game.create(Health{points});
  const auto all = game.entities().to_vector();
  const auto visit = [&](GameEntity entity) {
    const auto points = static_cast<std::size_t>(entity.get<Health>().points);
    log.push_back(std::to_string(points));
    for (std::size_t other = points + 1; other < std::min<std::size_t>(200, points + 90); ++other) {
      if (all[other].alive()) all[other].destroy();
    }
    game.create(Health{-1});
  };
  for (const GameEntity entity : game.group<Health>()) visit(entity);
  EXPECT_THAT(log, ElementsAre("0", "90", "180"));
  std::size_t visited = 0;
  game.group<Health>().each<Health>([&](GameEntity, const Health&) {
    ++visited;
    for (const GameEntity entity : game.entities()) entity.destroy();
  });
  EXPECT_EQ(visited, 1);
}

TEST_F(Ecs, ADuplicatePrimaryKeyIsRefusedBeforeAnythingChanges) {
  const PrimaryIndex<Game, &Name::text> awake(game, all_of<Name>().none_of<Frozen>());
  const GameEntity first = game.create(Name{"a"});
  const GameEntity second = game.create(Name{"b"});
  const GameEntity frozen = game.create(Frozen{}, Name{"a"});
  const Collector changes(game, added_or_removed(any_of<Name, Frozen>()));
  EXPECT_THAT(error_of([&] { second.replace(Name{"a"}); }), HasSubstr("entity 0 has the same primary key"));
  EXPECT_THAT(error_of([&] { frozen.remove<Frozen>(); }), HasSubstr("same primary key"));
  EXPECT_TRUE(changes.empty() && frozen.has<Frozen>());
  EXPECT_EQ(awake.find("a"), first);
  EXPECT_EQ(awake.find("b"), second);
  EXPECT_THAT(error_of([&] { const PrimaryIndex<Game, &Name::text> everyone(game); }), HasSubstr("same primary key"));
}

bool is_low(const Health& health) { return health.points < 10; }

TEST_F(Ecs, AnIndexOnAComputedKeyMayBeChangedWhileItIsRead) {
  const Index<Game, &is_low> index(game);
  for (const int points : {1, 50, 2, 3}) game.create(Health{points});
  for (const GameEntity entity : index.find(true)) {
    log.push_back(std::to_string(entity.get<Health>().points));
    entity.replace(Health{100});
  }
  EXPECT_THAT(log, ElementsAre("1", "2", "3"));
  EXPECT_EQ(index.count(false), 4);
}

TEST_F(Ecs, ALinkThatIsNeverUndoneShowsInTheLeakReport) {
  Link<Game> link("sprite");
  link.link(game.create());
  const Collector collector(game, added<Health>());
  game.create(Health{});
  EXPECT_THAT(error_of([&] { link.link(game.entities().to_vector()[1]); }), HasSubstr("unlink() it first"));
  const std::string report = error_of([&] { game.destroy_all(); });
  EXPECT_THAT(report, HasSubstr("entity 0 is held by sprite"));
  EXPECT_THAT(report, HasSubstr("entity 1 is held by collector added all_of(Health)"));
  link.unlink();
  EXPECT_EQ(game.retained_count(), 1);
}

TEST(EcsLifetime, ComponentsEndWithTheirEntityOrContextWhichOthersMayOutlive) {
  const auto held = std::make_shared<int>();
  auto game = std::make_unique<Game>();
  Link<Game> link;
  link.link(game->create(Resource{held}));
  const Collector collector(*game, removed<Name>());
  const Index<Game, &Health::points> index(*game);
  const Subscription subscription = game->group<Health>().on_added([](auto...) {});
  game->create(Resource{held}).destroy();
  EXPECT_EQ(held.use_count(), 2);
  game.reset();
  EXPECT_EQ(held.use_count(), 1);
}

template <int N>
struct Numbered {
  int value;
};
template <int... Ns>
auto wide_context(std::integer_sequence<int, Ns...>) -> Context<"Wide", Numbered<Ns>...>;

TEST(EcsWidth, AContextMayHaveMoreComponentsThanAWordHasBits) {
  decltype(wide_context(std::make_integer_sequence<int, 70>())) wide;
  const auto group = wide.group(all_of<Numbered<1>, Numbered<69>>().any_of<Numbered<33>>().none_of<Numbered<64>>());
  const auto entity = wide.create(Numbered<1>{1}, Numbered<69>{69}, Numbered<33>{33});
  EXPECT_EQ(group.single().get<Numbered<69>>().value, 69);
  EXPECT_FALSE(group.contains(entity.add(Numbered<64>{})));
  entity.remove<Numbered<64>>().destroy();
  EXPECT_TRUE(group.empty());
}

}  // namespace
}  // namespace tickflock::ecs::test
