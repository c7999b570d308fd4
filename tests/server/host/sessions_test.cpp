#include <numeric>

#include "server/testing/internals.hpp"
#include "tests/support/lab_scene.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::testing {
namespace {

using host::Refusal;
using lab::News;
using lab::Order;

std::vector<int> counting_to(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class Sessions : public ::testing::Test {
 protected:
  void send_orders(int count) {
    for (int done = 0; done < count; ++done) client.send(Order{orders_sent++});
  }
  [[nodiscard]] std::vector<int> order_numbers() const {
    std::vector<int> numbers;
    std::ranges::transform(scene.orders, std::back_inserter(numbers), &Order::number);
    return numbers;
  }
  [[nodiscard]] std::uint64_t counted(Refusal refusal) const { return internals(scene).counters.of(refusal); }
  [[nodiscard]] std::size_t sessions() const { return internals(scene).room->sessions().size(); }

  LabScene scene;
  Player& player = scene.join();
  Client& client = *player.client;
  int orders_sent = 0;
  std::vector<int> news;
  std::vector<std::string> refusals;
  ecs::Subscription hearing = client.on_event<News>([this](const News& event) { news.push_back(event.number); });
  ecs::Subscription refused =
      client.on_refusal([this](std::uint64_t, std::string_view why) { refusals.emplace_back(why); });
};

TEST_F(Sessions, CommandsApplyOnceAndInOrderOnABadLink) {
  player.path->conditions = bad_link;
  for (int round = 0; round < 100; ++round, scene.tick()) send_orders(round % 7);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(order_numbers(), counting_to(orders_sent));
}

TEST_F(Sessions, ACommandKeepsEveryFieldExactly) {
  const Order order{-5, lab::Team::Neutral, "caf\u00e9", {true, {0.123F, -9}, 1e-7}};
  client.send(order);
  scene.tick();
  EXPECT_EQ(scene.orders, std::vector{order});
}

TEST_F(Sessions, ACommandWithABadValueIsRefusedByName) {
  client.send(Order{.team = static_cast<lab::Team>(3)});
  client.send(Order{.text = std::string(17, 'x')});
  client.send(Order{.text = "\xC3("});
  scene.tick();
  EXPECT_THAT(refusals, ::testing::ElementsAre("Order.team has no value 3", "Order.text is longer than 16 bytes",
                                               "Order.text is not UTF-8"));
  EXPECT_TRUE(scene.orders.empty());
  EXPECT_EQ(client.state(), State::playing);
}

TEST_F(Sessions, ABurstOfCommandsIsSlowedAndNotLost) {
  send_orders(5000);
  scene.run(1s);
  EXPECT_LE(scene.orders.size(), 1300);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(order_numbers(), counting_to(5000));
  EXPECT_GT(counted(Refusal::command_rate), 0);
}

TEST_F(Sessions, LongEventsArriveWholeAndInOrderOnABadLink) {
  player.path->conditions = bad_link;
  std::string text;
  const auto reading = client.on_event<News>([&](const News& event) { text = event.text; });
  scene.world().send(client.welcome().player, News{0, ""});
  scene.world().send(client.welcome().player + 1, News{99, ""});
  scene.world().broadcast(News{1, std::string(50'000, 'n')});
  EXPECT_TRUE(scene.run_until([&] { return news.size() == 2; }));
  EXPECT_EQ(news, counting_to(2));
  EXPECT_EQ(text, std::string(50'000, 'n'));
}

TEST_F(Sessions, AfterABlackoutTheClientResumesAndNothingIsLostOrRepeated) {
  const PlayerId id = client.welcome().player;
  const auto kept = scene.game().create(lab::Count{1});
  const auto doomed = scene.game().create(lab::Count{2});
  scene.tick();
  int removes = 0;
  const auto listening = client.replica().on_remove([&](auto) { ++removes; });
  // First only one way, so that each end has acted on things that the other cannot know of.
  player.path->to_client = [](Packet&) { return false; };
  send_orders(3);
  scene.world().broadcast(News{0, ""});
  scene.tick(3);
  player.path->blackout = true;
  player.path->to_client = nullptr;
  send_orders(3);
  scene.world().broadcast(News{1, ""});
  kept.replace(lab::Count{3});
  doomed.destroy();
  scene.run(15s);
  EXPECT_EQ(client.state(), State::resuming);
  player.path->blackout = false;
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(client.welcome().player, id);
  EXPECT_EQ(order_numbers(), counting_to(6));
  EXPECT_EQ(news, counting_to(2));
  EXPECT_EQ(removes, 1);
  EXPECT_EQ(client.stats().reconnects, 1);
}

TEST_F(Sessions, AResumedSessionOutlivesItsHalfOpenOldConnection) {
  player.path->to_server = [](Packet&) { return false; };
  scene.world().broadcast(News{0, ""});
  send_orders(2);
  scene.tick(2);
  client.reconnect(scene.endpoint(std::make_shared<Path>()));
  scene.run(1s);
  EXPECT_EQ(client.stats().reconnects, 1);
  scene.run(40s);
  send_orders(2);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(order_numbers(), counting_to(4));
  EXPECT_EQ(news, counting_to(1));
  EXPECT_EQ(client.stats().reconnects, 1);
}

TEST_F(Sessions, AfterTheTimeToResumeTheClientIsToldAndCanJoinAnew) {
  player.path->blackout = true;
  scene.run(34s);
  EXPECT_EQ(sessions(), 1);
  scene.run(2s);
  EXPECT_EQ(sessions(), 0);
  player.path->blackout = false;
  EXPECT_TRUE(scene.run_until([&] { return client.state() == State::closed; }));
  EXPECT_EQ(client.goodbye().reason, Reason::session_gone);
  client.join_anew();
  send_orders(1);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(client.welcome().player, 2);
  EXPECT_EQ(scene.orders.size(), 1);
}

TEST_F(Sessions, NobodyResumesWithAnotherSecret) {
  const auto path = std::make_shared<Path>();
  path->to_server = [](Packet& packet) {
    const auto* join = flatbuffers::GetRoot<wire::ClientPacket>(packet.data())->join();
    if (join != nullptr) packet[static_cast<std::size_t>(join->secret()->data() - packet.data())] ^= 1U;
    return true;
  };
  client.reconnect(scene.endpoint(path));
  scene.run(1s);
  EXPECT_EQ(client.goodbye().reason, Reason::session_gone);
  EXPECT_EQ(sessions(), 1);
}

TEST_F(Sessions, AJoinWhoseWelcomeIsLostMakesOnlyOneSession) {
  const Player& unlucky = scene.connect();
  unlucky.path->to_client = [](Packet&) { return false; };
  scene.run(7s);
  unlucky.path->to_client = nullptr;
  EXPECT_CONVERGES(scene, unlucky);
  EXPECT_EQ(sessions(), 2);
}

TEST_F(Sessions, ALateJoinFromAnAbandonedConnectionDoesNotTakeTheSession) {
  client.reconnect(scene.endpoint(std::make_shared<Path>(Path{{.latency = 2s}})));
  scene.run(500ms);
  client.reconnect(scene.endpoint(player.path));
  scene.run(4s);
  EXPECT_EQ(client.state(), State::playing);
  EXPECT_EQ(client.stats().reconnects, 1);
}

TEST_F(Sessions, LeavingWaitsForEveryCommand) {
  send_orders(6000);
  client.leave();
  EXPECT_TRUE(scene.run_until([&] { return client.state() == State::closed; }));
  EXPECT_EQ(client.stats().last_applied, 6000);
  EXPECT_EQ(sessions(), 0);
}

TEST_F(Sessions, ACommandOverTheSizeLimitIsRefusedAndTheNextApplies) {
  client.send(Order{.text = std::string(5000, 'x')});
  send_orders(1);
  scene.tick();
  EXPECT_THAT(refusals, ::testing::ElementsAre(HasSubstr("at most 4096 bytes")));
  EXPECT_EQ(scene.orders.size(), 1);
}

TEST_F(Sessions, EventsThatFillASlowLinkDoNotStopTheState) {
  player.path->conditions.bits_per_second = 128'000;
  const auto entity = scene.game().create(lab::Count{0});
  for (int count = 0; count < 8; ++count) scene.world().broadcast(News{count, std::string(50'000, 'n')});
  scene.run(4s);
  entity.replace(lab::Count{1});
  EXPECT_TRUE(scene.converge(player, 2s));
  EXPECT_LT(news.size(), 8);
}

/// For a client whose clock is an hour behind the network's.
class AnHourBehind final : public Connection {
 public:
  AnHourBehind(const Endpoint& real, const Receive& receive)
      : real_(real.dial([receive](Bytes packet, Time arrival) { receive(packet, arrival - 1h); })) {}

  const Status& update(Time now) override { return real_->update(now + 1h); }
  void send(Bytes packet, Time now) override { real_->send(packet, now + 1h); }

 private:
  std::unique_ptr<Connection> real_;
};

TEST_F(Sessions, AClientWhoseClockIsAnHourWrongPlaysAsUsual) {
  const Endpoint real = scene.endpoint(std::make_shared<Path>());
  const auto dial = [&](const Connection::Receive& receive) { return std::make_unique<AnHourBehind>(real, receive); };
  Client early({.dial = dial}, {.schema = &lab::Types::schema()});
  scene.on_frame = [&](Time now) { early.update(now - 1h); };
  scene.game().create(lab::Count{1});
  early.send(Order{});
  scene.run(20s);
  EXPECT_EQ(scene.difference(early), "");
  EXPECT_EQ(scene.orders.size(), 1);
  EXPECT_EQ(early.stats().reconnects, 0);
}

TEST_F(Sessions, AFullServerSaysSo) {
  internals(scene).counters.sessions += 4095;
  const Goodbye goodbye = scene.join().client->goodbye();
  EXPECT_EQ(goodbye.reason, Reason::full);
  EXPECT_THAT(goodbye.text, HasSubstr("4096"));
  EXPECT_EQ(counted(Refusal::server_full), 1);
}

TEST_F(Sessions, AWrongProtocolVersionIsNamed) {
  const Player& old = scene.connect();
  claim_version(old, 0);
  scene.tick(3);
  EXPECT_EQ(old.client->goodbye().reason, Reason::version);
  EXPECT_THAT(old.client->goodbye().text, HasSubstr("version 0"));
}

TEST_F(Sessions, ADamagedPacketEndsOnlyItsSendersSession) {
  const Player& other = scene.join();
  player.path->to_server = [](Packet& packet) { return packet.assign(20, 0xFF), true; };
  scene.run(1s);
  EXPECT_EQ(client.goodbye().reason, Reason::bad_message);
  EXPECT_EQ(other.client->state(), State::playing);
}

TEST_F(Sessions, AClientThatTakesNoEventsIsEndedBeforeTheyPileUp) {
  player.path->to_server = [](Packet&) { return false; };
  for (int count = 0; count < 20; ++count, scene.tick()) scene.world().broadcast(News{count, std::string(50'000, 'n')});
  EXPECT_EQ(client.goodbye().reason, Reason::too_slow);
  EXPECT_EQ(counted(Refusal::queued_bytes), 1);
  EXPECT_EQ(sessions(), 0);
}

TEST_F(Sessions, ARestartedServerThatKeptNothingSaysTheSessionIsGone) {
  scene.restart();
  EXPECT_TRUE(scene.run_until([&] { return client.state() == State::closed; }));
  EXPECT_EQ(client.goodbye().reason, Reason::session_gone);
}

}  // namespace
}  // namespace tickflock::testing
