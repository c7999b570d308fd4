// Entities that are larger than a packet, and what changing them costs.
#include "protocol/wire/patch.hpp"
#include "tests/data/support.hpp"

namespace tickflock::testing {
namespace {

using namespace bazaar;

class LargeEntities : public BazaarTest {
 protected:
  void edit(const std::function<void(std::vector<Slot>&)>& change) const {
    Bag bag = entity.get<Bag>();
    change(bag.slots);
    entity.replace(std::move(bag));
  }

  Game::Entity entity = game.create(Place{}, Owner{1}, bag_of(500));
};

TEST_F(LargeEntities, ChangingOneItemCostsAboutThatItem) {
  const std::vector<std::function<void(std::vector<Slot>&)>> changes{
      [](auto& slots) { slots[250] = {999'999, 7, 1}; }, [](auto& slots) { slots.erase(slots.begin()); },
      [](auto& slots) { slots.insert(slots.begin() + 100, {1, 2, 3}); },
      [](auto& slots) { slots.push_back({4, 5, 6}); },
      [](auto& slots) { std::rotate(slots.begin() + 10, slots.begin() + 11, slots.begin() + 400); }};
  for (const auto& change : changes) EXPECT_LE(cost_of([&] { edit(change); }).largest, 32U);
}

TEST_F(LargeEntities, SoDoesALongTextAndAListDeepInside) {
  std::string text(40'000, 'a');
  Stall stall{.tree = {.children = std::vector(200, wares::Node{1, {{2}, {3}}})}};
  entity.add(Story{text}).add(stall);
  text.insert(20'000, "news");
  stall.tree.children[100].children.push_back({4});
  EXPECT_LE(cost_of([&] { entity.replace(Story{text}).replace(stall); }).largest, 64U);
}

TEST_F(LargeEntities, ItIsNotSentAgainWhenItMovesFarJumpsOrGainsAComponent) {
  EXPECT_LE(cost_of([&] { entity.replace(Place{{300, 0, -300}}); }).largest, 32U);
  EXPECT_LE(cost_of([&] { scene.world().teleport(entity); }).largest, 32U);
  EXPECT_LE(cost_of([&] { entity.add(Facing{}).add(Ledger{{1, 2}}); }).largest, 48U);
  EXPECT_LE(cost_of([&] { scene.world().show(entity, Viewers::player(1)); }).total, 0U);
}

TEST_F(LargeEntities, NorAfterAnOutageLongerThanTheHistory) {
  const Cost cost = cost_of([&] {
    player.path->blackout = true;
    for (int tick = 0; tick < 90; ++tick) {
      entity.replace(Place{{static_cast<float>(tick), 0, 0}});
      if (tick == 5) edit([](auto& slots) { slots[7].count = 1000; });
      scene.tick();
    }
    player.path->blackout = false;
  });
  EXPECT_LE(cost.largest, 48U);
}

TEST_F(LargeEntities, OneThatKeepsChangingIsNeverSeenHalfMadeOnABadLink) {
  player.path->conditions = bad_link;
  entity.replace(bag_of(15'000)).add(Story{"0"});
  int changes_seen = 0;
  const auto verify = [&](Replica::Entity copy) {
    const Bag bag = copy.get<Bag>();
    ASSERT_EQ(bag.slots.size(), 15'000U);
    EXPECT_EQ(std::to_string(bag.slots.front().count), copy.get<Story>().text);
    EXPECT_EQ(bag.slots.front().count, bag.slots.back().count);
    ++changes_seen;
  };
  const auto added = client.replica().on_add(verify);
  const auto changed = client.replica().on_change([&](Replica::Entity copy, auto) { verify(copy); });
  for (std::uint16_t tick = 0; tick < 600; ++tick) {
    edit([&](auto& slots) { slots.front().count = slots.back().count = tick; });
    entity.replace(Story{std::to_string(tick)});
    scene.tick();
  }
  EXPECT_GT(changes_seen, 100) << "it never caught up";
  EXPECT_CONVERGES(scene, player);
  EXPECT_TRUE(check(scene, client).matched);
}

TEST_F(LargeEntities, OthersGoOnMovingWhileOneIsOnItsWay) {
  player.path->conditions = {.latency = 50ms};
  const auto walker = game.create(Place{});
  scene.run(1s);
  const auto large = game.create(bag_of(20'000), Story{std::string(50'000, 's')});
  for (float step = 1; !client.replica().find(large.id()); ++step) {
    walker.replace(Place{{step / 8, 0, 0}});
    scene.tick();
    ASSERT_LE(step - (held(walker).get<Place>().at.x * 8), 5);
  }
  EXPECT_CONVERGES(scene, player);
}

TEST_F(LargeEntities, SeveralThatChangeWhollyInEveryTickAllGetTheirTurn) {
  player.path->conditions = {.latency = 50ms};
  const std::array all{game.create(), game.create(), game.create(), game.create()};
  for (std::uint64_t tick = 0; tick < 150; ++tick) {
    for (const auto each : all) each.replace(bag_of(4000, tick));
    scene.tick();
  }
  for (const auto each : all) EXPECT_GT(held(each).tick() + 45, scene.world().tick());
}

TEST_F(LargeEntities, ARemovalArrivesThoughLargeBlocksKeepTheStreamFull) {
  player.path->conditions = {.latency = 100ms};
  const auto doomed = game.create(Place{});
  const ecs::EntityId id = doomed.id();
  for (std::uint64_t tick = 0; tick < 180; ++tick) {
    entity.replace(bag_of(12'000, tick));
    if (tick == 60) doomed.destroy();
    scene.tick();
  }
  EXPECT_FALSE(client.replica().find(id));
}

TEST_F(LargeEntities, WholeTicksGoOnWhileLargeBlocksDo) {
  player.path->conditions = {.latency = 50ms};
  scene.run(1s);
  int whole = 0;
  for (std::uint64_t tick = 0; tick < 60; ++tick) {
    entity.replace(bag_of(400, tick));
    scene.tick();
    whole += client.replica().whole() ? 1 : 0;
  }
  EXPECT_GE(whole, 55);
}

TEST(Patches, TurnAnyBytesIntoAnyOthers) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    const auto some_bytes = [&, letters = 1 + random.below(255)](std::uint32_t most) {
      std::string bytes(random.below(most), 0);
      for (char& byte : bytes) byte = static_cast<char>(random.below(letters));
      return bytes;
    };
    const std::string before = some_bytes(600);
    std::string after = before;
    for (std::uint32_t edits = random.below(5); edits > 0; --edits)
      after.replace(random.below(static_cast<std::uint32_t>(after.size()) + 1), random.below(40), some_bytes(40));
    const std::string patch = protocol::make_patch(before, after);
    ASSERT_EQ(protocol::apply_patch(before, patch, after.size()), after) << "seed " << seed;
    ASSERT_TRUE(after.empty() || !protocol::apply_patch(before, patch, after.size() - 1)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tickflock::testing
