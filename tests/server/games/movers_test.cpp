#include <heading.hpp>
#include <limits>

#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

using movers::Direction;
using movers::Move;
using movers::Position;
using movers::Sprite;

class Movers : public ::testing::Test {
 protected:
  MoversScene scene{{.max_movers = 3}};
  Player& player = scene.join();
  std::vector<std::string> refusals;
  ecs::Subscription listening =
      player.client->on_refusal([this](std::uint64_t, std::string_view why) { refusals.emplace_back(why); });
};

TEST_F(Movers, ARightClickIsSimulatedAndSentInTheTickThatReceivesIt) {
  right_click(player, 3, -2);
  scene.tick();
  ASSERT_EQ(player.client->replica().size(), 1);
  const auto mover = player.client->replica().entities()[0];
  EXPECT_EQ(mover.get<Position>(), (Position{3, -2}));
  EXPECT_EQ(mover.get<Sprite>().name, "Sprite");
  EXPECT_EQ(mover.get<movers::Owner>().player, player.client->welcome().player);
  const float degrees = scene.movers()[0].get<Direction>().degrees;
  EXPECT_TRUE(degrees >= 0 && degrees <= 359 && degrees == std::floor(degrees)) << degrees;
  EXPECT_EQ(scene.world().input.size(), 0);
}

TEST_F(Movers, AMoverStepsFourUnitsASecondAndStopsOneStepAfterComingWithinHalfAUnit) {
  right_click(player, 0, 0);
  left_click(player, 0, -2);
  scene.tick();
  const auto mover = scene.movers().at(0);
  EXPECT_FLOAT_EQ(mover.get<Position>().y, -4.0F / 30);
  EXPECT_FLOAT_EQ(mover.get<Direction>().degrees, 270);
  scene.tick(11);
  EXPECT_EQ(mover.get<Sprite>().name, "Sprite");
  scene.tick();
  EXPECT_NEAR(mover.get<Position>().y, -13 * 4.0 / 30, 1e-5);
  EXPECT_EQ(mover.get<Sprite>().name, "Sprite2");
  EXPECT_FALSE(mover.has<Move>() || mover.has<movers::MoveComplete>());
}

TEST_F(Movers, AnOrderToWhereAMoverStandsKeepsItsDirection) {
  right_click(player, 1, 1);
  scene.tick();
  const Direction before = scene.movers().at(0).get<Direction>();
  left_click(player, 1, 1);
  scene.tick();
  EXPECT_EQ(scene.movers()[0].get<Direction>(), before);
  EXPECT_EQ(scene.movers()[0].get<Sprite>().name, "Sprite2");
}

TEST_F(Movers, CommandsInOneTickTakeEffectInTheOrderSent) {
  right_click(player, 0, 0);
  left_click(player, 10, 0);
  right_click(player, 0, 0);
  left_click(player, -10, 5);
  right_click(player, 0, 0);
  scene.tick();
  ASSERT_EQ(scene.movers().size(), 3);
  EXPECT_EQ(scene.movers()[0].get<Move>(), (Move{-10, 5}));
  EXPECT_EQ(scene.movers()[1].get<Move>(), (Move{-10, 5}));
  EXPECT_FALSE(scene.movers()[2].has<Move>());
}

TEST_F(Movers, APlayerMovesOnlyTheirOwn) {
  right_click(scene.join(), 0, 0);
  scene.tick();
  left_click(player, 9, 9);
  scene.tick();
  EXPECT_FALSE(scene.movers().at(0).has<Move>());
}

TEST_F(Movers, OtherMouseCommandsAreAppliedAndIgnored) {
  player.client->send(movers::RightMouse{}, movers::MouseUp{1, 1});
  player.client->send(movers::MousePosition{1, 1});
  scene.tick();
  EXPECT_EQ(player.client->stats().last_applied, 2);
  EXPECT_TRUE(scene.movers().empty() && refusals.empty());
}

TEST_F(Movers, OddNumbersAreRefusedOrClampedAndTheWorldStaysFinite) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  right_click(player, 1e38F, std::numeric_limits<float>::denorm_min());
  right_click(player, std::nanf(""), 0);
  left_click(player, 0, -infinity);
  left_click(player, -1e38F, 1e38F);
  scene.tick();
  EXPECT_THAT(refusals,
              ::testing::ElementsAre("MouseDown.x is not a finite number", "MouseDown.y is not a finite number"));
  ASSERT_EQ(scene.movers().size(), 1);
  EXPECT_EQ(scene.movers()[0].get<Move>(), (Move{-32, 32}));
  EXPECT_NEAR(scene.movers()[0].get<Position>().x, 32, 0.2);
  EXPECT_EQ(player.client->state(), State::playing);
}

TEST_F(Movers, AMoverPastTheLimitIsRefusedWithTheReason) {
  for (int click = 0; click < 4; ++click) right_click(player, 0, 0);
  scene.tick();
  EXPECT_EQ(scene.movers().size(), 3);
  EXPECT_THAT(refusals, ::testing::ElementsAre(HasSubstr("limit of 3 movers")));
}

TEST_F(Movers, APlayersMoversGoWhenThePlayerLeaves) {
  Player& other = scene.join();
  right_click(other, 1, 1);
  scene.tick();
  right_click(other, 2, 2);
  other.client->leave();
  scene.tick(3);
  EXPECT_EQ(other.client->goodbye().reason, Reason::left);
  EXPECT_TRUE(scene.movers().empty());
  EXPECT_EQ(player.client->replica().size(), 0);
}

TEST(SharedControl, ALeftClickMovesEveryMoverMadeBeforeIt) {
  MoversScene scene({.scatter = 5, .control = movers::Control::shared});
  const Player& first = scene.join();
  const Player& second = scene.join();
  right_click(first, 0, 0);
  left_click(second, 30, 30);
  right_click(second, 0, 0);
  scene.tick();
  EXPECT_EQ(scene.world().game.group<Move>().size(), 6);
  EXPECT_FALSE(scene.movers().back().has<Move>());
}

TEST(Heading, AgreesWithAtan2AllTheWayRound) {
  for (int tenth = 0; tenth < 3600; ++tenth) {
    const double radians = tenth * std::numbers::pi / 1800;
    ASSERT_NEAR(movers::heading(static_cast<float>(std::cos(radians)), static_cast<float>(std::sin(radians))),
                tenth / 10.0, 0.001);
  }
}

TEST(SlowTicks, AStepLongerThanTheTripDoesNotOvershoot) {
  MoversScene scene({}, {.settings = {.tick_rate = 1}});
  const Player& player = scene.join();
  right_click(player, 0, 0);
  left_click(player, 5, 0);
  ASSERT_TRUE(scene.run_until_still());
  EXPECT_EQ(scene.movers().at(0).get<Position>(), (Position{5, 0}));
}

}  // namespace
}  // namespace tickflock::testing
