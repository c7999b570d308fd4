// What a replica holds when it follows lines, and what that costs.
#include <fmt/ranges.h>

#include <map>

#include "tests/lines/support.hpp"

namespace tickflock::testing {
namespace {

namespace engine = tickflock::detail;
using namespace flight;
using ::testing::ElementsAre;

/// Each replicated float of each entity, as the ECS had it in each tick.
class Log {
 public:
  void record(flight::World& world) {
    for (const auto entity : world.game.entities()) {
      Game::for_each_type([&]<class C>() {
        if constexpr (engine::Reflect<C>::line_count != 0) {
          if (!entity.template has<C>()) return;
          const auto values = engine::reals_of(entity.template get<C>());
          values_[{world.tick(), entity.id(), engine::type_of<C>().name}] = {values.begin(), values.end()};
        }
      });
    }
  }

  /// What is wrong with the entity as a replica has it at that tick, if anything.
  [[nodiscard]] std::string judge(const Client& client, Replica::Entity entity, Tick tick, bool is_exact) const {
    for (const Type& type : client.schema()->types()) {
      if (type.layout.line_count == 0 || !entity.has(type)) continue;
      const std::vector<double>& now = values_.at({tick, entity.id(), type.name});
      const auto before = values_.find({tick - 1, entity.id(), type.name});
      const bool is_at_rest = before == values_.end() || before->second == now;
      for (std::size_t at = 0; at < now.size(); ++at) {
        const Field& field = type.fields[at];
        if (!engine::is_smooth(field)) continue;
        const auto word = [&](double value) { return engine::to_word(field, value); };
        const auto error = std::abs(engine::steps_between(field, word(now[at]), word(entity.number(type, at))));
        // A float has too few digits to tell the steps of a large value apart.
        const bool is_readable = std::abs(word(now[at])) < (1 << 22);
        if (is_readable && error > (is_exact || is_at_rest ? 0 : field.tolerance))
          return fmt::format("{}.{} of {} is {} steps off at tick {}", type.name, field.name, entity.id().value, error,
                             tick);
      }
    }
    return {};
  }

 private:
  std::map<std::tuple<Tick, ecs::EntityId, std::string>, std::vector<double>> values_;
};

/// Holds a client to the log whenever an entity changes, and checks it against the server now and then.
void watch(Client& client, const Log& log, bool is_exact, int& checks) {
  const auto judge = [&client, &log, is_exact](Replica::Entity entity) {
    EXPECT_EQ(log.judge(client, entity, entity.tick(), is_exact), "");
  };
  client.replica().on_add(judge).detach();
  client.replica().on_change([judge](Replica::Entity entity, auto) { judge(entity); }).detach();
  client
      .on_check([&checks](const Client::Check& check) {
        EXPECT_TRUE(check.matched);
        ++checks;
      })
      .detach();
}

class LinesInAnyWeather : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(LinesInAnyWeather, EveryWholeTickIsWithinTheToleranceAndExactAtRest) {
  const std::uint64_t seed = GetParam();
  Sky sky({.world_size = 256, .seed = seed, .cell_size = 8, .send_rate = std::array{0U, 10U, 22U}[seed % 3]});
  Weather weather(sky.world(), seed, 40);
  Log log;
  int checks = 0;
  std::vector<Player*> players{&sky.connect(), &sky.connect({}, {.latency = 50ms, .jitter = 25ms, .loss = 0.03}),
                               &sky.connect({.view = Rect::around(0, 0, 30, 30)}, bad_link)};
  for (const Player* player : players) watch(*player->client, log, false, checks);
  internals(sky).tick_room = [&, tick = internals(sky).tick_room] { tick(), log.record(sky.world()); };

  for (int tick = 0; tick < 300 && !HasFailure(); ++tick) {
    if (tick == 100) {
      claim_version(*players.emplace_back(&sky.connect({}, {.latency = 30ms, .loss = 0.05})), 1);
      watch(*players.back()->client, log, true, checks);
    }
    weather.step();
    sky.tick();
    for (const Player* player : players) {
      Client& client = *player->client;
      if (tick % 20 == 0) client.check();
      if (!client.replica().whole()) continue;
      for (const Replica::Entity entity : client.replica().entities())
        ASSERT_EQ(log.judge(client, entity, client.replica().tick(), player->path->to_server != nullptr), "");
    }
  }
  for (const Player* player : players) EXPECT_CONVERGES(sky, *player);
  EXPECT_GT(checks, 20);
}

INSTANTIATE_TEST_SUITE_P(Seeds, LinesInAnyWeather, ::testing::Range<std::uint64_t>(1, 7));

TEST(Lines, AnEntityOnItsLineCostsOnlyHeartbeatsAndStillChangesInEveryTick) {
  Sky sky({.world_size = 256, .cell_size = 256});
  const Player& player = sky.join();
  const auto kite = sky.game().create(At{1, 1});
  sky.fly(kite, {0.1F, 0.03F}, 30);
  int packets = 0;
  player.path->to_client = [&](const Packet& packet) {
    EXPECT_FALSE(has_blocks(packet));
    return ++packets != 0;
  };
  std::vector<Tick> ticks;
  const auto hearing =
      player.client->replica().on_change([&](Replica::Entity entity, auto) { ticks.push_back(entity.tick()); });
  const std::uint64_t updates = player.client->stats().updates;

  sky.fly(kite, {0.1F, 0.03F}, 60);
  EXPECT_EQ(packets, 10);
  ASSERT_EQ(ticks.size(), 60);
  EXPECT_EQ(ticks.back() - ticks.front(), 59);
  EXPECT_EQ(player.client->stats().updates - updates, 60);
}

TEST(Lines, AHeartbeatThatFallsBetweenTwoSendsTakesTheEarlier) {
  Sky sky({.tick_rate = 60, .world_size = 256, .cell_size = 256, .send_rate = 6});
  const Player& player = sky.join();
  const auto kite = sky.game().create(At{1, 1});
  sky.fly(kite, {0.125F, 0}, 60);
  int packets = 0;
  player.path->to_client = [&](const Packet&) { return ++packets != 0; };
  sky.fly(kite, {0.125F, 0}, 120);
  EXPECT_EQ(packets, 12);
}

TEST(Lines, TheServerCountsTheUpdatesThatItDoesNotSend) {
  for (const unsigned send_rate : {0, 10}) {
    Sky sky({.world_size = 256, .send_rate = send_rate});
    const Player& player = sky.join();
    const auto kite = sky.game().create(At{1, 1});
    const Client::Check first = check(sky, *player.client);
    sky.fly(kite, {0.5F, 0}, 150);
    sky.run(1s);
    const Client::Check last = check(sky, *player.client);
    EXPECT_NEAR(static_cast<double>(last.server_updates - first.server_updates), 150, 1);
    EXPECT_NEAR(static_cast<double>(last.updates - first.updates), 150, 4);
  }
}

TEST(Lines, AnEntityOnItsLineIsInAViewAsSoonAsItEnters) {
  Sky sky;
  const Player& player = sky.join({.view = Rect{65.1F, -10, 90, 10}});
  const auto kite = sky.game().create(At{-20, 0});
  for (int tick = 0; tick < 1200; ++tick) {
    sky.fly(kite, {0.13F, 0}, 1);
    ASSERT_EQ(sky.difference(*player.client), "") << tick;
  }
  sky.fly(kite, {0.13F, 0}, 1);
  EXPECT_EQ(player.client->replica().size(), 0);
}

TEST(Lines, ACheckCatchesAWithheldCorrection) {
  Sky sky;
  const Player& player = sky.join();
  const auto kite = sky.game().create(At{1, 1});
  sky.fly(kite, {0.01F, 0}, 30);
  player.path->to_client = [](Packet& packet) { return withhold_state(packet), true; };
  sky.fly(kite, {0.01F, 0.01F}, 10);
  player.path->to_client = nullptr;
  std::optional<bool> matched;
  const auto checking = player.client->on_check([&](const Client::Check& check) { matched = check.matched; });
  player.client->check();
  sky.fly(kite, {0.01F, 0.01F}, 10);
  EXPECT_EQ(matched, false);
  EXPECT_THAT(sky.difference(*player.client), HasSubstr("wrong At"));
}

TEST(Lines, ACheckCatchesALineThatTheEcsHasLeftUnnoticed) {
  Sky sky;
  const Player& player = sky.join();
  const auto kite = sky.game().create(At{1, 1});
  EXPECT_TRUE(check(sky, *player.client).matched);
  const_cast<At&>(kite.get<At>()).x += static_cast<float>(step);
  EXPECT_FALSE(check(sky, *player.client).matched);
}

/// Turns the entity, and returns how many packets with blocks that takes. Those with these numbers are lost.
int packets_for_a_turn(Sky& sky, const Player& player, Game::Entity kite, float dy, std::vector<int> lost = {}) {
  int packets = 0;
  player.path->to_client = [&](const Packet& packet) {
    return !has_blocks(packet) || std::ranges::count(lost, ++packets) == 0;
  };
  sky.fly(kite, {0.01F, dy}, 20);
  player.path->to_client = nullptr;
  EXPECT_EQ(sky.difference(*player.client), "");
  return packets;
}

TEST(Lines, ACorrectionIsRepeatedOnlyOnceTheLinkHasLostOne) {
  Sky sky({.world_size = 256, .cell_size = 256});
  const Player& player = sky.join({}, {.latency = 50ms});
  const auto kite = sky.game().create(At{1, 1});
  sky.fly(kite, {0.01F, 0}, 30);
  EXPECT_EQ(packets_for_a_turn(sky, player, kite, 0.1F), 1);
  EXPECT_EQ(packets_for_a_turn(sky, player, kite, -0.1F, {1}), 3);
  EXPECT_EQ(packets_for_a_turn(sky, player, kite, 0.1F), 2);
  EXPECT_EQ(packets_for_a_turn(sky, player, kite, -0.1F, {1}), 2);
}

/// Enough entities that a change to all of them takes several packets. Each is in a cell of its own.
void make_crowd(Sky& sky) {
  for (int row = 0; row < 15; ++row) {
    for (int column = 0; column < 15; ++column)
      sky.game().create(At{(16.0F * static_cast<float>(column)) - 120, (16.0F * static_cast<float>(row)) - 120});
  }
  sky.run(8s);
}

void jolt_all(Sky& sky, Random& random) {
  const auto near = [&](float value) { return value + static_cast<float>(random.between(-0.3, 0.3)); };
  for (const auto kite : sky.game().entities()) kite.replace(At{near(kite.get<At>().x), near(kite.get<At>().y)});
  sky.tick();
}

TEST(Lines, PacketsThatAreSkippedAreNotTakenForTooLarge) {
  Sky sky({.world_size = 256, .cell_size = 16});
  const Player& player = sky.join({}, {.latency = 150ms});
  make_crowd(sky);
  Random random(1);
  int packets = 0;
  std::size_t largest = 0;
  player.path->to_client = [&](const Packet& packet) {
    largest = std::max(largest, packet.size());
    return !has_blocks(packet) || ++packets > 1;
  };
  for (int tick = 0; tick < 60; ++tick) jolt_all(sky, random);

  largest = 0;
  jolt_all(sky, random);
  EXPECT_GT(largest, 1000);
  EXPECT_CONVERGES(sky, player);
}

TEST(Lines, APacketThatIsOvertakenWithinItsTickIsNotReliedOnForEver) {
  Sky sky({.world_size = 256, .cell_size = 16});
  const Player& player = sky.join();
  make_crowd(sky);
  std::optional<Packet> overtaken;
  player.path->to_client = [&](const Packet& packet) {
    if (overtaken || !has_blocks(packet)) return true;
    overtaken = packet;
    return false;
  };
  player.path->to_server = [&, is_late = true](const Packet&) mutable {
    if (overtaken && std::exchange(is_late, false)) player.path->injected.push_back(*overtaken);
    return true;
  };
  for (const auto kite : sky.game().entities()) kite.add(Spin{1 << 30});
  sky.run(3s);
  ASSERT_TRUE(overtaken.has_value());

  player.path->to_client = [](const Packet& packet) {
    EXPECT_FALSE(has_state(packet));
    return true;
  };
  sky.run(1s);
  EXPECT_CONVERGES(sky, player);
}

TEST(Lines, MotionThatCannotBePredictedTakesNoMoreBytesThanPoints) {
  Sky sky;
  const Player& follower = sky.join({}, {.latency = 20ms});
  const Player& old = sky.join_as_version_1({.latency = 20ms});
  Random random(1);
  const auto any = [&](double most) { return static_cast<float>(random.between(-most, most)); };
  for (int made = 0; made < 200; ++made) sky.game().create(At{any(30), any(30)});
  for (int tick = 0; tick < 150; ++tick) jolt_all(sky, random);
  EXPECT_LT(follower.client->stats().bytes_received, old.client->stats().bytes_received);
}

TEST(Lines, VersionOneIsSentEveryPointAndCostsNothingOnceItHasGone) {
  Sky sky({.world_size = 256, .send_rate = 10});
  const auto has_points = [&] { return internals(sky).room->replicators().has_second(); };
  sky.join();
  const auto kite = sky.game().create(At{1, 1}, Name{"kite"});
  sky.fly(kite, {0.013F, 0}, 10);
  EXPECT_FALSE(has_points());

  const Player& old = sky.join_as_version_1();
  for (int tick = 0; tick < 30; ++tick) {
    sky.fly(kite, {0.013F, 0.001F * static_cast<float>(tick)}, 1);
    ASSERT_EQ(held(old, kite), detail::as_replicated(kite.get<At>()));
  }
  EXPECT_TRUE(has_points());
  old.client->leave();
  sky.run(32s);
  EXPECT_FALSE(has_points());
}

TEST(Lines, AnothersSecretLineChangesNoPacket) {
  const auto packets_with = [](double litres_a_tick) {
    Sky sky;
    const Player& player = sky.join({}, {.latency = 40ms});
    const auto own = sky.game().create(At{1, 1}, Pilot{1}, Fuel{});
    const auto other = sky.game().create(At{2, 1}, Pilot{2}, Fuel{});
    std::vector<Packet> packets;
    player.path->to_client = [&](const Packet& packet) { return packets.push_back(packet), true; };
    for (int tick = 0; tick < 90; ++tick, sky.tick()) {
      own.replace(Fuel{tick < 40 ? 0.01 * tick * tick : 5});
      other.replace(Fuel{litres_a_tick * (tick % 7)});
    }
    return packets;
  };
  EXPECT_EQ(packets_with(0), packets_with(30));
}

TEST(SendRate, OnlySoManyTicksHavePacketsAndEachIsWhole) {
  Sky sky({.tick_rate = 60, .world_size = 256, .send_rate = 20});
  const Player& player = sky.join();
  const auto kite = sky.game().create(Spin{});
  std::vector<Tick> ticks;
  player.path->to_client = [&](const Packet& packet) { return ticks.push_back(parse(packet).tick()), true; };
  for (int tick = 0; tick < 120; ++tick, sky.tick()) kite.replace(Spin{tick});
  EXPECT_EQ(ticks.size(), 40);
  EXPECT_EQ(std::ranges::adjacent_find(ticks, [](Tick one, Tick next) { return next != one + 3; }), ticks.end());
  EXPECT_CONVERGES(sky, player);
}

// The examples in docs/protocol.md.
TEST(Golden, LinesAreLaidOutAsDocumented) {
  Sky sky;
  const Player& player = sky.join();
  sky.run(1s);
  std::vector<std::string> states;
  player.path->to_client = [&](const Packet& packet) {
    if (has_state(packet))
      states.push_back(fmt::format("{:02x}", fmt::join(protocol::bytes_of(parse(packet).state()), " ")));
    return true;
  };
  const auto kite = sky.game().create(At{1, 1});
  sky.tick();
  sky.fly(kite, {0.125F, 0}, 8);
  sky.tick();
  EXPECT_THAT(states,
              ElementsAre("00 00 00 0f 08 06 12 80 09 40", "01 00 00 c8 20 c8 02 10 00 00", "00 00 00 c8 00 00 00"));
}

}  // namespace
}  // namespace tickflock::testing
