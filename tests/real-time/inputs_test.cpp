#include "protocol/wire/inputs.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "server/host/storage/replay.hpp"
#include "tests/real-time/support.hpp"
#include "tests/support/journaling.hpp"

namespace tickflock::testing {
namespace {

using Inputs = Race;

TEST_F(Inputs, EachTickGetsOneAndEachPressCountsOnce) {
  Racer& ada = join(lossy_link);
  const auto pressed = fire(ada, 1000, 2);
  EXPECT_EQ(shots(ada.id()), pressed);
  const auto& applied = log[ada.id()];
  EXPECT_EQ(applied.back().tick - applied.front().tick + 1, applied.size());
  EXPECT_LT(counts().missed * 200, counts().due);
  EXPECT_LT(counts().ticks_waited, 3 * counts().due);
  EXPECT_LE(counts().due - ada.client.stats().inputs_due, 6);
}

TEST_F(Inputs, AxesAreHeldBrieflyAndAPressInABlackoutExpires) {
  Racer& ada = join();
  ada.stick.x = 1;
  server.run(1s);
  ada.player.path->blackout = true;
  server.run(1s);
  EXPECT_EQ(std::ranges::count(log[ada.id()], 1, [](const race::Applied& one) { return one.stick.x; }), 30 + 7);
  fire(ada, 7, 30);
  ada.player.path->blackout = false;
  server.run(5s);
  EXPECT_THAT(shots(ada.id()), IsEmpty());
  EXPECT_EQ(log[ada.id()].back().stick.x, 1);
}

TEST_F(Inputs, APressThatIsALittleLateStillCountsOnce) {
  Racer& ada = join();
  ada.stick.shot = 1;
  ada.player.path->to_server = [](Packet&) { return false; };
  server.tick(5);
  ada.player.path->to_server = nullptr;
  server.run(1s);
  EXPECT_THAT(shots(ada.id()), ElementsAre(1));
  EXPECT_GT(counts().missed, 0);
  EXPECT_EQ(ada.client.stats().inputs_missed, counts().missed);
}

TEST_F(Inputs, AButtonHeldThroughAStallStopsWhenItIsLetGo) {
  Racer& ada = join();
  for (int tick = 0; tick < 40; ++tick, server.tick()) {
    ada.player.path->to_server = [tick](Packet&) { return tick < 10 || tick > 16; };
    ada.stick = {.x = 1, .shot = 1};
    ada.on_drawn = [&] { ada.stick.shot = 1; };
  }
  ada.on_drawn = nullptr;
  ada.stick = {};
  server.run(1s);
  EXPECT_GT(counts().missed, 3);
  EXPECT_EQ(std::ranges::count(log[ada.id()], Stick{.shot = 1}, &race::Applied::stick), 0);
}

TEST_F(Inputs, TheClockFollowsAJumpInTheDelayWithinTwoSeconds) {
  const Racer& ada = join();
  for (const Duration latency : {175ms, 75ms}) {
    ada.player.path->conditions.latency = latency;
    server.run(2s);
    const host::InputCounts before = counts();
    server.tick(30);
    EXPECT_EQ(counts().missed, before.missed);
    EXPECT_LT(counts().ticks_waited - before.ticks_waited, 3 * 30);
  }
}

TEST_F(Inputs, PlayGoesOnAfterAFreezeAndAfterARestart) {
  Racer& ada = join(lossy_link);
  ada.stick.shot = 9;  // too late for the last sample before the freeze, so it expires
  ada.frame(server.now());
  ada.player.frozen = true;
  server.run(3s);
  ada.player.frozen = false;
  server.run(2s);
  fire(ada, 1, 1);
  server.restart(server.save());
  server.run(15s);
  fire(ada, 1, 1);
  EXPECT_EQ(car(ada).get<race::Car>().shells, 2);
  EXPECT_EQ(ada.scene.why_not_predicting(), "");
}

TEST_F(Inputs, ABadValueIsRefusedByName) {
  const Racer& ada = join();
  EXPECT_THAT(error_of<std::invalid_argument>([&] { ada.client.set_input(Stick{.x = NAN}); }), HasSubstr("Stick.x"));
}

TEST_F(Inputs, ACommandDoesNotWaitForALostPacket) {
  Client& client = *server.join({}, {.latency = 75ms, .loss = 0.05}).client;
  std::vector<Duration> latencies;
  const auto listening = client.on_applied([&](std::uint64_t, Duration latency) { latencies.push_back(latency); });
  for (int sent = 0; sent < 2000; ++sent, server.tick()) client.send(race::Honk{});
  std::ranges::sort(latencies);
  EXPECT_LT(latencies[latencies.size() * 99 / 100], latencies.front() + 100ms);
}

/// Leaves a mark where each shot's player saw their own car.
class ShotMarkSystem final : public ecs::System {
 public:
  explicit ShotMarkSystem(race::World& world) : world_(world) {}

  void execute() override {
    for (const auto input : world_.input.entities()) {
      const PlayerId player = input.get<Sender>().player;
      if (input.has<PlayerJoined>()) world_.game.create(race::Driver{player}, race::Car{}, Place{});
      if (!input.has<race::Stick>() || input.get<race::Stick>().shot == 0) continue;
      world_.game.create(past_.seen_by(input, race::car_of(world_, player)).value());
    }
  }

 private:
  race::World& world_;
  History<Place> past_{world_};
};

TEST(SavedInputs, NoTickIsLostThoughASaveHasNoHistory) {
  Fixture<race::Types> server([](race::World& world) {
    world.systems.add<ShotMarkSystem>(world);
    race::add_shared_systems(world);
  });
  Journaling saves(server, {.interval = 100ms});
  Client& client = *server.connect({}, {.latency = 100ms}).client;
  for (int tick = 0; tick < 200; ++tick) {
    client.set_input(race::Stick{.x = 1, .shot = static_cast<std::uint8_t>(tick % 5 == 0 ? 1 : 0)});
    saves.tick();
    const storage::Recovered recovered = saves.recover(saves.saved());
    ASSERT_EQ(recovered.loss, std::nullopt);
    ASSERT_GE(recovered.state.shown_until, tick + 1);
  }
  saves.restart();
  EXPECT_GT(race::car_of(server.world(), 1).get<race::Car>().shells, 20);
}

TEST_F(Inputs, ARecordingOfThemReplays) {
  const std::string path = ::testing::TempDir() + "tickflock-inputs-" + std::to_string(getpid());
  // So that the checksums depend on what each player saw.
  class MarkSystem final : public ecs::System {
   public:
    explicit MarkSystem(race::World& world) : world_(world) {}
    void execute() override {
      for (const auto input : world_.input.group<Stick>()) {
        if (const auto seen = past_.seen_by(input, race::car_of(world_, 1))) world_.game.create(*seen);
      }
    }

   private:
    race::World& world_;
    History<Place> past_{world_};
  };
  auto& inside = internals(server);
  inside.game = tickflock::detail::define_game<race::Types>([&](race::World& world) {
    race::set_up(world, log);
    world.systems.add<MarkSystem>(world);
  });
  inside.open_room();
  {
    storage::DiskWatch disk(inside.counters);
    storage::Recorder recorder({path}, race::Types::schema(), inside.options.settings, {}, disk, inside.counters);
    inside.room->observe(recorder.observer(*inside.room, nullptr));
    Racer& ada = join({.latency = 50ms, .jitter = 30ms, .loss = 0.3});
    ada.stick.x = 1;
    fire(ada, 20, 3);
    inside.room->close({Reason::stopping, ""});
    inside.room.reset();
  }
  const std::vector<std::uint32_t> played = shots(1);
  log.clear();
  std::ifstream recording(path, std::ios::binary);
  EXPECT_EQ(storage::replay(recording, inside.game, [](const auto&) {}).difference, std::nullopt);
  EXPECT_EQ(shots(1), played);
  EXPECT_GT(played.size(), 15);
  std::filesystem::remove(path);
}

TEST(InputRates, NoneIsMissedAtAnyTickRateOrFrameRate) {
  for (const auto& [tick_rate, ticks_a_frame] : {std::pair(1U, 0U), {2, 0}, {60, 3}, {240, 4}}) {
    race::Log log;
    Fixture<race::Types> server([&](race::World& world) { race::set_up(world, log); },
                                {.settings = {.tick_rate = tick_rate}});
    Racer ada(server.join({}, slow_link));
    server.on_frame = [&, part = 0U, parts = std::max(1U, 4 * ticks_a_frame)](Time now) mutable {
      ada.player.frozen = ++part % parts != 0;
      ada.frame(now);
    };
    server.run(10s);
    const std::uint64_t missed_before = ada.client.stats().inputs_missed;
    for (std::uint32_t shot = 1; shot <= 10; ++shot, server.run(2s)) ada.stick.shot = shot;
    server.run(5s);
    EXPECT_EQ(race::car_of(server.world(), 1).get<race::Car>().shells, 10) << tick_rate;
    EXPECT_EQ(ada.client.stats().inputs_missed, missed_before) << tick_rate;
  }
}

/// The test writes inputs of its own into an honest client's connection.
class Cheating : public Race {
 protected:
  Cheating() {
    Endpoint endpoint = server.endpoint(std::make_shared<Path>());
    endpoint.dial = [this, dial = endpoint.dial](Connection::Receive receive) {
      auto made = dial(std::move(receive));
      connection = made.get();
      return made;
    };
    player.client->reconnect(endpoint);
    server.run(2s);
    log.clear();
  }

  /// An input for the tick that is this far from the server's next, which claims to have seen this far back.
  void forge(std::int64_t ahead, const Stick& stick, double lag = 1) {
    const Type& type = tickflock::detail::type_of<Stick>();
    protocol::Input input{server.world().tick() + 1 + static_cast<Tick>(ahead)};
    input.seen = static_cast<double>(input.tick) - lag;
    const auto values = tickflock::detail::values_of(stick);
    for (std::size_t at = 0; at < values.size(); ++at)
      input.words.at(at) = tickflock::detail::word_of(type.fields[at], values.at(at));
    std::vector<std::uint8_t> bytes;
    protocol::write_inputs(race::Types::schema(), std::array{static_cast<const protocol::Input*>(&input)}, bytes);
    flatbuffers::FlatBufferBuilder builder;
    const auto inputs = builder.CreateVector(bytes);
    wire::ClientPacketBuilder packet(builder);
    packet.add_inputs(inputs);
    packet.add_input_tick(static_cast<std::uint32_t>(input.tick));
    connection->send(protocol::finish(builder, packet.Finish()), server.now());
  }

  Player& player = server.join();
  Connection* connection = nullptr;
};

TEST_F(Cheating, SendingTenTimesAsManyIsNoFaster) {
  for (int tick = 0; tick < 60; ++tick, server.tick()) {
    for (int extra = 0; extra < 10; ++extra) forge((tick * 9) + extra, {.x = 1});
  }
  EXPECT_EQ(log[1].size(), 60);
  EXPECT_LE(race::car_of(server.world(), 1).get<Place>().x, 2.01 * race::speed);
}

TEST_F(Cheating, ATicksInputCannotBeChangedOrRunEarly) {
  forge(5, {.shot = 1});
  forge(5, {.shot = 2});
  server.tick(5);
  EXPECT_THAT(shots(1), IsEmpty());
  server.run(1s);
  EXPECT_THAT(shots(1), ElementsAre(1));
}

TEST_F(Cheating, TheFarFutureAndTheDistantPastDoNothing) {
  forge(-20, {.x = 1, .shot = 1});
  forge(45, {.x = 1, .shot = 2});
  server.run(3s);
  EXPECT_EQ(race::car_of(server.world(), 1).get<Place>(), Place{});
  EXPECT_THAT(shots(1), IsEmpty());
  forge(0, {.shot = 3});
  server.tick();
  EXPECT_THAT(shots(1), ElementsAre(3));
}

TEST_F(Cheating, AClaimToSeeThePastIsHeldToTheMeasuredDelayAndTheCap) {
  forge(0, {}, 500);
  server.tick();
  EXPECT_LT(log[1].back().ticks_rewound, 9);
  // Sending early makes an input wait, which counts as delay, but only up to the cap.
  forge(25, {}, 500);
  server.tick(26);
  EXPECT_EQ(log[1].back().ticks_rewound, 12);
}

TEST_F(Cheating, AValueOutsideItsEnumEndsTheSessionAndSaysWhy) {
  forge(0, {.gear = static_cast<race::Gear>(9)});
  server.run(1s);
  EXPECT_THAT(player.client->goodbye().text, HasSubstr("Stick.gear"));
}

}  // namespace
}  // namespace tickflock::testing
