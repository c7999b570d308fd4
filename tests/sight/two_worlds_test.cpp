// Runs two worlds that differ only in what is hidden from one player, and compares every packet that this player gets.
#include <scouts.hpp>

#include "tests/data/support.hpp"
#include "tests/sight/support.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::testing {
namespace {

using Packets = std::vector<Packet>;

constexpr int ticks = 240;
constexpr LinkConditions steady_link{.latency = 40ms};

/// Who the watched player is, and what their link does. Both worlds have the same.
struct Watcher {
  std::uint64_t seed;
  std::uint8_t version;
};

/// Keeps what the watched player is sent. It loses the same packets in both worlds, and resumes at the same tick.
template <class Types>
class Watched : public Fixture<Types> {
 public:
  explicit Watched(
      const Watcher& watcher, const std::function<void(World<Types>&)>& set_up = [](World<Types>&) {})
      : Fixture<Types>(set_up, world_of(256)),
        open(watcher.seed),
        losses_(watcher.seed),
        player_(this->connect({}, steady_link)) {
    claim_version(player_, watcher.version);
    player_.path->to_client = [this](const Packet& packet) {
      packets.push_back(packet);
      return !losses_.chance(0.1);
    };
    player_.client->on_check([](const Client::Check& check) { EXPECT_TRUE(check.matched); }).detach();
  }

  void play(const std::function<void()>& change) {
    for (int tick = 0; tick < ticks; ++tick) {
      if (tick == ticks / 2) player_.client->reconnect(this->endpoint(player_.path));
      if (tick % 20 == 0) player_.client->check();
      change();
      this->tick();
    }
    EXPECT_CONVERGES(*this, player_);
  }

  /// Draws what is the same in both worlds.
  Random open;
  Packets packets;

 private:
  Random losses_;
  Player& player_;
};

float coordinate(Random& random, double least, double most) { return static_cast<float>(random.between(least, most)); }
std::string word(Random& random) { return std::string(random.below(12), static_cast<char>('a' + random.below(26))); }

/// Some set that the watched player, who is player 1 and red, is not in.
Viewers others(Random& random) {
  return std::array{Viewers::nobody(), Viewers::group(blue), Viewers::player(2),
                    Viewers::group(9) | Viewers::player(3)}[random.below(4)];
}

template <class Entity>
Entity any_of(const std::vector<Entity>& entities, Random& random) {
  return entities[random.below(static_cast<std::uint32_t>(entities.size()))];
}

/// Moves and renames some entities that the watched player is never shown, and shows them to others.
void change_unseen(World<spies::Types>& world, const std::vector<spies::Game::Entity>& unseen, Random& hidden) {
  using namespace spies;
  for (std::uint32_t count = hidden.below(20); count > 0; --count) {
    const auto entity = any_of(unseen, hidden);
    entity.replace(At{coordinate(hidden, -40, 40), coordinate(hidden, -40, 40)}).replace(Name{word(hidden)});
    if (hidden.chance(0.1)) entity.remove<At>();
    world.show(entity, others(hidden));
  }
}

/// `secret` seeds all that is hidden: entities, components, events and the other players' groups.
Packets with_hidden_things(const Watcher& watcher, std::uint64_t secret, bool leaks = false) {
  using namespace spies;
  Watched<Types> scene(watcher);
  World<Types>& world = scene.world();
  Random hidden(secret);
  Random& open = scene.open;
  world.join_group(1, red);
  std::vector<Game::Entity> shown(80), unseen(80);
  for (auto& entity : shown) entity = world.game.create(At{}, Owner{1 + open.below(3)});
  for (auto& entity : unseen) world.show(entity = world.game.create(), Viewers::nobody());
  scene.connect({}, {.latency = 200ms});

  scene.play([&] {
    for (int count = 0; count < 10; ++count)
      any_of(shown, open).replace(At{coordinate(open, -40, 40), coordinate(open, -40, 40)});
    any_of(shown, open).replace(Name{word(open)});
    if (open.chance(0.2)) world.show(any_of(shown, open), open.chance(0.5) ? Viewers::group(red) : Viewers::everyone());
    if (open.chance(0.2)) world.send(Viewers::group(red), Whisper{1});

    change_unseen(world, unseen, hidden);
    for (std::uint32_t count = hidden.below(4); count > 0; --count) {
      const auto entity = any_of(shown, hidden);
      entity.replace(Plan{static_cast<int>(hidden.below(100'000)), word(hidden)});
      world.show<Plan>(entity, leaks && hidden.chance(0.01) ? Viewers::group(red) : others(hidden));
      if (hidden.chance(0.3)) entity.remove<Plan>();
      if (entity.get<Owner>().player != 1) entity.replace(Purse{static_cast<int>(hidden.below(1000))});
    }
    if (hidden.chance(0.2)) world.send(others(hidden), Whisper{2});
    hidden.chance(0.5) ? world.join_group(2, blue) : world.leave_group(2, blue);
  });
  return scene.packets;
}

/// The game sets the view as the player joins, though their client asks for the whole world.
Packets with_things_out_of_view(const Watcher& watcher, std::uint64_t secret) {
  using namespace spies;
  Watched<Types> scene(watcher, [](World<Types>& world) {
    world.input.on_created([&world](Input::Entity) { world.set_view(1, Rect::around(0, 0, 40, 40)); }).detach();
  });
  World<Types>& world = scene.world();
  Random hidden(secret);
  const auto far_away = [&] { return At{coordinate(hidden, 70, 120), coordinate(hidden, -120, 120)}; };
  std::vector<Game::Entity> near(30), far(100);
  for (auto& entity : near) entity = world.game.create(At{}, Name{"near"});
  for (auto& entity : far) entity = world.game.create(far_away(), Name{word(hidden)});

  scene.play([&] {
    any_of(near, scene.open).replace(At{coordinate(scene.open, -20, 20), coordinate(scene.open, -20, 20)});
    any_of(far, hidden).replace(far_away()).replace(Name{word(hidden)});
    if (hidden.chance(0.2) && world.tick() > 10) world.send_near(100, 0, Whisper{3});
  });
  return scene.packets;
}

Packets with_hidden_lists(const Watcher& watcher, std::uint64_t secret) {
  using namespace bazaar;
  Watched<Types> scene(watcher);
  World<Types>& world = scene.world();
  Random hidden(secret);
  const auto keeper = world.game.create(Place{}, Owner{2}, bag_of(500), Ledger{});
  const auto walker = world.game.create(Place{});
  const auto unseen = world.game.create(Place{});
  world.show(unseen, Viewers::group(blue));

  scene.play([&] {
    if (scene.open.chance(0.3)) keeper.replace(Place{{coordinate(scene.open, -40, 40), 0, 0}});
    if (scene.open.chance(0.02)) keeper.replace(bag_of(500, scene.open()));
    if (scene.open.chance(0.3)) walker.replace(Place{{coordinate(scene.open, -40, 40), 0, 0}});
    if (hidden.chance(0.5)) keeper.replace(Ledger{std::vector(hidden.below(5000), 1)});
    walker.replace(Plan{0, std::vector<std::uint8_t>(hidden.below(40))});
    unseen.replace(bag_of(hidden.below(2000), hidden()));
  });
  return scene.packets;
}

/// Entities cross cells along their lines, while their secrets come, change and go.
Packets with_secrets_on_lines(const Watcher& watcher, std::uint64_t secret) {
  using namespace scouts;
  Watched<Types> scene(watcher);
  Random hidden(secret);
  Random& open = scene.open;
  std::vector<Game::Entity> walkers(80);
  std::vector<At> steps(walkers.size());
  for (auto& walker : walkers) walker = scene.world().game.create(At{});

  scene.play([&] {
    steps[open.below(80)] = {coordinate(open, -1, 1), coordinate(open, -1, 1)};
    for (std::size_t at = 0; at < walkers.size(); ++at) {
      const At from = walkers[at].get<At>();
      walkers[at].replace(
          At{std::clamp(from.x + steps[at].x, -99.F, 99.F), std::clamp(from.y + steps[at].y, -99.F, 99.F)});
    }
    for (std::uint32_t count = hidden.below(20); count > 0; --count) {
      const auto walker = any_of(walkers, hidden);
      walker.replace(Orders{word(hidden)}).replace(Charge{coordinate(hidden, 0, 1)});
      scene.world().show<Charge>(walker, others(hidden));
      if (hidden.chance(0.3)) walker.remove<Orders>();
    }
  });
  return scene.packets;
}

/// An entity and a component begin to move while they are hidden. Both are in the same place when they are shown.
Packets with_a_hidden_start(const Watcher& watcher, int start) {
  using namespace scouts;
  Watched<Types> scene(watcher);
  World<Types>& world = scene.world();
  const auto lurker = world.game.create(At{});
  const auto tower = world.game.create(At{}, Charge{});
  world.show(lurker, Viewers::nobody());

  int tick = 0;
  scene.play([&] {
    const float gone = static_cast<float>(std::max(++tick, start)) / 8;
    lurker.replace(At{gone, 0});
    tower.replace(Charge{gone}).replace(Rank{tick});
    if (tick == 80) world.show(lurker, Viewers::everyone());
    if (tick == 90) world.show<Charge>(tower, Viewers::everyone());
  });
  return scene.packets;
}

/// A link that has been clean loses the packet with an entity's first open change in seconds.
Packets with_one_loss(bool secret_changes) {
  using namespace scouts;
  Fixture<Types> scene([](World<Types>&) {}, world_of(256));
  const auto tower = scene.world().game.create(At{}, Rank{}, Charge{});
  Player& player = scene.connect({}, steady_link);
  Packets packets;
  bool loses = false;
  player.path->to_client = [&](const Packet& packet) {
    packets.push_back(packet);
    return !loses;
  };
  for (int tick = 0; tick < 2 * ticks; ++tick) {
    if (secret_changes) tower.replace(Charge{static_cast<float>(tick % 2)});
    loses = tick == ticks;
    if (loses) tower.replace(Rank{1});
    scene.tick();
  }
  EXPECT_CONVERGES(scene, player);
  return packets;
}

/// The place of the first packet that differs, or -1.
std::ptrdiff_t first_difference(const Packets& a, const Packets& b) {
  EXPECT_GT(a.size(), ticks / 4U);
  return a == b ? -1 : std::ranges::mismatch(a, b).in1 - a.begin();
}

class TwoWorlds : public ::testing::TestWithParam<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Seed, TwoWorlds, ::testing::Range<std::uint64_t>(1, 5));

TEST_P(TwoWorlds, HiddenEntitiesComponentsAndEventsChangeNoByte) {
  for (const Watcher watcher : {Watcher{GetParam(), 1}, Watcher{GetParam(), 2}})
    EXPECT_EQ(first_difference(with_hidden_things(watcher, 100), with_hidden_things(watcher, 200)), -1);
}

TEST_P(TwoWorlds, NorDoesWhatLiesOutsideAViewThatTheGameSets) {
  for (const Watcher watcher : {Watcher{GetParam(), 1}, Watcher{GetParam(), 2}})
    EXPECT_EQ(first_difference(with_things_out_of_view(watcher, 100), with_things_out_of_view(watcher, 200)), -1);
}

TEST_P(TwoWorlds, NorDoHiddenListsOfAnySize) {
  const Watcher watcher{GetParam(), 2};
  EXPECT_EQ(first_difference(with_hidden_lists(watcher, 100), with_hidden_lists(watcher, 200)), -1);
}

TEST_P(TwoWorlds, NorDoTheSecretsOfEntitiesThatFollowLines) {
  for (const Watcher watcher : {Watcher{GetParam(), 1}, Watcher{GetParam(), 2}})
    EXPECT_EQ(first_difference(with_secrets_on_lines(watcher, 100), with_secrets_on_lines(watcher, 200)), -1);
}

TEST_P(TwoWorlds, ALineDoesNotTellWhatHappenedBeforeItWasShown) {
  const Watcher watcher{GetParam(), 2};
  EXPECT_EQ(first_difference(with_a_hidden_start(watcher, 20), with_a_hidden_start(watcher, 50)), -1);
}

TEST(TwoWorldsTest, ALossIsMendedAlikeWhetherOrNotSecretsHaveBeenChanging) {
  EXPECT_TRUE(with_one_loss(false) == with_one_loss(true));
}

TEST(TwoWorldsTest, NoticesALeak) {
  EXPECT_NE(first_difference(with_hidden_things({1, 2}, 100, true), with_hidden_things({1, 2}, 200, true)), -1);
}

}  // namespace
}  // namespace tickflock::testing
