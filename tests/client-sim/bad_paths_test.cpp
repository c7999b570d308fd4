// What a client does when its room pauses, or its path is slow, narrow or lossy.
#include "server/testing/internals.hpp"
#include "tests/support/lab_scene.hpp"
#include "tests/support/movers_scene.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::testing {
namespace {

class EachVersion : public ::testing::TestWithParam<int> {
 protected:
  Player& join(const LinkConditions& conditions = {}) {
    Player& player = scene.connect({}, conditions);
    claim_version(player, static_cast<std::uint8_t>(GetParam()));
    EXPECT_TRUE(scene.run_until([&] { return player.client->state() == State::playing; }));
    return player;
  }

  LabScene scene;
};
INSTANTIATE_TEST_SUITE_P(Protocol, EachVersion, ::testing::Values(1, 2));

TEST_P(EachVersion, APausedRoomDoesNotMakeAClientSendMore) {
  const Player& player = join({.latency = 5ms});
  int sent = 0;
  const auto bytes_in_ten_seconds = [&] {
    const std::uint64_t before = player.client->stats().bytes_sent;
    for (int tick = 0; tick < 300; ++tick, scene.tick()) {
      player.client->send(lab::Order{sent++});
      player.client->send(lab::Order{sent++});
    }
    return player.client->stats().bytes_sent - before;
  };
  const std::uint64_t usual = bytes_in_ten_seconds();
  auto& network = internals(scene);
  network.tick_room = [&] { network.room->tick(network.now, true); };
  EXPECT_LT(bytes_in_ten_seconds(), usual);
  EXPECT_LT(bytes_in_ten_seconds(), usual / 4);

  network.tick_room = [&] { network.room->tick(network.now); };
  EXPECT_TRUE(scene.converge(player, 3s));
  EXPECT_EQ(scene.orders.size(), sent);
}

TEST_P(EachVersion, TheRepliesToALastCommandArriveBeforeTheGoodbye) {
  for (int round = 0; round < 40; ++round) {
    Client& client = *join({.latency = 30ms, .loss = 0.1}).client;
    const std::string reply(round % 2 == 0 ? 10 : 50'000, 'x');
    std::string heard;
    const auto hearing = client.on_event<lab::News>([&](const lab::News& news) { heard = news.text; });
    client.send(lab::Order{round});
    client.leave();
    ASSERT_TRUE(scene.run_until([&] { return std::cmp_greater(scene.orders.size(), round); }));
    scene.world().send(client.welcome().player, lab::News{round, reply});
    ASSERT_TRUE(scene.run_until([&] { return client.state() == State::closed; }));
    EXPECT_EQ(heard.size(), reply.size()) << round;
    EXPECT_EQ(client.goodbye().reason, Reason::left);
  }
}

TEST(Leaving, EventsThatKeepComingDoNotHoldAPlayerBack) {
  LabScene scene;
  Client& client = *scene.join({}, {.latency = 100ms}).client;
  client.leave();
  for (int tick = 0; tick < 30; ++tick, scene.tick()) scene.world().broadcast(lab::News{tick, ""});
  EXPECT_EQ(client.goodbye().text, "you left");
}

TEST(Leaving, APlayerWhoIsWaitingForNoticesIsNotSaved) {
  LabScene scene;
  const Player& player = scene.join();
  player.path->stalled = true;
  scene.world().broadcast(lab::News{});
  player.client->leave();
  scene.tick(3);
  EXPECT_EQ(internals(scene).room->sessions().size(), 1);
  scene.restart(scene.save());
  EXPECT_EQ(internals(scene).room->sessions().size(), 0);
}

TEST(NarrowPath, PacketsThatWaitForSymbolsAreNotTakenForLost) {
  for (const double loss : {0.0, 0.1}) {
    LabScene scene;
    for (int count = 0; count < 3000; ++count)
      scene.game().create(lab::Label{"", std::to_string(count) + std::string(50, 'x')});
    scene.tick();
    const Player& player = scene.join({}, {.latency = 20ms, .loss = loss});
    EXPECT_CONVERGES(scene, player);
    EXPECT_EQ(internals(scene).room->sessions().at(1).peer->path().packet_bytes(), protocol::max_packet_bytes) << loss;
  }
}

/// Loses each packet that would make a datagram of more than this, both ways.
void narrow(const Player& player, std::size_t datagram_bytes) {
  player.path->to_client = player.path->to_server = [=](const Packet& packet) {
    return packet.size() + protocol::dtls_overhead_bytes <= datagram_bytes;
  };
}

TEST(NarrowPath, AClientJoinsAndPlaysWithSmallerPackets) {
  for (const std::size_t datagram_bytes : {1150, 1000, 700}) {
    SCOPED_TRACE(datagram_bytes);
    MoversScene scene({.scatter = 2000});
    const Player& player = scene.connect({}, {.latency = 20ms});
    narrow(player, datagram_bytes);
    EXPECT_TRUE(scene.run_until([&] { return player.client->state() == State::playing; }, 10s));
    for (int click = 0; click < 100; ++click) right_click(player, 1, 1);
    EXPECT_CONVERGES(scene, player);
    EXPECT_TRUE(check(scene, *player.client).matched);
    EXPECT_EQ(player.client->stats().reconnects, 0);
  }
}

TEST(NarrowPath, APathThatNarrowsInMidPlayIsNoticed) {
  MoversScene scene({.scatter = 3000, .control = movers::Control::shared}, world_of(256));
  const Player& player = scene.join();
  scene.run(2s);
  narrow(player, 1000);
  scene.shake();
  left_click(player, 0, 0);
  EXPECT_TRUE(scene.run_until_still());
  EXPECT_CONVERGES(scene, player);
}

TEST(NarrowPath, ABlockThatCanNeverPassEndsTheSessionWithTheReason) {
  LabScene scene;
  const Player& player = scene.join();
  narrow(player, 600);
  for (int count = 0; count < 3; ++count) scene.game().create(lab::Label{std::string(200, 'x'), ""});
  EXPECT_TRUE(scene.run_until([&] { return player.client->state() == State::closed; }, 60s));
  EXPECT_THAT(player.client->goodbye().text, HasSubstr("loses every packet of"));
}

TEST(NarrowPath, AJoinThatCannotFinishFailsInTimeWithTheReason) {
  LabScene scene;
  const Player& player = scene.connect();
  narrow(player, 300);
  EXPECT_TRUE(scene.run_until([&] { return player.client->state() == State::closed; }, 25s));
  EXPECT_THAT(player.client->goodbye().text, HasSubstr("large datagrams"));
}

class SlowLink : public ::testing::Test {
 protected:
  SlowLink() {
    slow.on_remove(
            [this](Replica::Entity entity) { removed_alive += scene.world().game.find(entity.id()).alive() ? 1 : 0; })
        .detach();
  }

  void stir(int seconds) {
    for (int second = 0; second < seconds; ++second, scene.run(1s)) {
      const float corner = second % 10 < 5 ? 100 : -100;
      left_click(driver, corner, corner);
    }
  }

  MoversScene scene{{.scatter = 5000, .control = movers::Control::shared}, world_of(256)};
  Player& driver = scene.join({.view = Rect{999, 999, 999, 999}, .decode = false});
  Player& player = scene.join({}, {.latency = 20ms, .bits_per_second = 64'000});
  Replica slow = player.client->replica();
  int removed_alive = 0;
};

TEST_F(SlowLink, NoLivingEntityInViewIsEverRemovedNotEvenAfterAResume) {
  stir(30);
  EXPECT_GT(slow.size(), 3000);
  player.client->reconnect(scene.endpoint(player.path));
  stir(30);
  EXPECT_FALSE(slow.whole());
  EXPECT_EQ(removed_alive, 0);
}

TEST_F(SlowLink, DestroyedEntitiesStillGoWithNoWholeTick) {
  stir(20);
  std::vector<ecs::EntityId> doomed;
  for (const Replica::Entity entity : slow.entities()) {
    if (entity.id().value % 10 == 0) doomed.push_back(entity.id());
  }
  for (const ecs::EntityId id : doomed) scene.world().game.find(id).destroy();
  stir(40);
  EXPECT_GT(doomed.size(), 200);
  EXPECT_EQ(std::ranges::count_if(doomed, [&](ecs::EntityId id) { return slow.find(id).has_value(); }), 0);
  EXPECT_FALSE(slow.whole());
}

}  // namespace
}  // namespace tickflock::testing
