#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

using lab::Order;
using ::testing::ElementsAre;

class ExportedSession : public ::testing::Test {
 protected:
  [[nodiscard]] std::vector<int> orders() const {
    std::vector<int> numbers;
    std::ranges::transform(scene.orders, std::back_inserter(numbers), &Order::number);
    return numbers;
  }

  LabScene scene;
  Player& first = scene.join();
};

TEST_F(ExportedSession, ANewClientCarriesOnAsTheSamePlayerWithTheWaitingCommandsAndEvents) {
  const PlayerId player = first.client->welcome().player;
  scene.game().create(lab::Holder{player}, lab::Private{});
  first.client->send(Order{1});
  EXPECT_CONVERGES(scene, first);
  first.client->send(Order{2});
  const auto exported = first.client->export_session();
  first.client.reset();
  scene.world().send(player, lab::News{7, ""});

  const Player& second = scene.connect({.session = exported});
  std::vector<int> news;
  const auto hearing =
      second.client->on_event<lab::News>([&](const lab::News& event) { news.push_back(event.number); });
  EXPECT_EQ(second.client->state(), State::resuming);
  EXPECT_EQ(second.client->send(Order{3}), 3);
  EXPECT_CONVERGES(scene, second);
  EXPECT_EQ(second.client->welcome().player, player);
  EXPECT_EQ(second.client->replica().size(), 1);
  EXPECT_THAT(orders(), ElementsAre(1, 2, 3));
  EXPECT_THAT(news, ElementsAre(7));
}

TEST_F(ExportedSession, AStaleExportLosesAndRepeatsNoCommand) {
  first.client->send(Order{1});
  const auto exported = first.client->export_session();
  for (int number = 2; number <= 4; ++number, scene.run(1s)) {
    first.client->reconnect(scene.endpoint(first.path));
    first.client->send(Order{number});
  }

  const Player& second = scene.connect({.session = exported});
  std::vector<std::uint64_t> refused;
  const auto hearing =
      second.client->on_refusal([&](std::uint64_t command, std::string_view) { refused.push_back(command); });
  second.client->send(Order{5});
  const std::uint64_t bad = second.client->send(Order{.text = std::string(17, 'x')});
  EXPECT_TRUE(scene.converge(second, 1s));
  EXPECT_THAT(refused, ElementsAre(bad));
  EXPECT_EQ(first.client->goodbye().reason, Reason::replaced);

  second.client->send(Order{6});
  const Player& third = scene.connect({.session = second.client->export_session()});
  third.client->send(Order{7});
  EXPECT_CONVERGES(scene, third);
  EXPECT_THAT(orders(), ElementsAre(1, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(third.client->stats().commands_lost, 0);
}

TEST_F(ExportedSession, ItOutlastsARestartOfTheServer) {
  const auto exported = first.client->export_session();
  first.client.reset();
  scene.restart(scene.save());
  const Player& second = scene.connect({.session = exported});
  EXPECT_CONVERGES(scene, second);
  EXPECT_EQ(second.client->welcome().player, 1);
}

TEST_F(ExportedSession, OneThatHasEndedSaysSoAndTheClientCanJoinAnew) {
  const auto exported = first.client->export_session();
  first.client->leave();
  scene.run(1s);
  const Player& second = scene.connect({.session = exported});
  scene.run(1s);
  EXPECT_EQ(second.client->goodbye().reason, Reason::session_gone);
  second.client->join_anew();
  EXPECT_CONVERGES(scene, second);
  EXPECT_EQ(second.client->welcome().player, 2);
}

TEST_F(ExportedSession, DamagedBytesAreRefusedByName) {
  auto exported = first.client->export_session();
  exported.resize(exported.size() / 2);
  EXPECT_THAT(error_of<std::invalid_argument>([&] { Client(scene.endpoint(first.path), {.session = exported}); }),
              HasSubstr("exported session is damaged"));
}

TEST_F(ExportedSession, CanBeHandedOnAgainBeforeItsWelcome) {
  const auto exported = first.client->export_session();
  EXPECT_EQ(scene.connect({.session = exported}).client->export_session(), exported);
  EXPECT_THAT(scene.connect().client->export_session(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace tickflock::testing
