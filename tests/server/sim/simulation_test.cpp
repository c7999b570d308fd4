// This program links only the game, tickflock::sim and tickflock::core, as a client that runs the game's systems would.
#include "server/sim/simulation.hpp"

#include <gtest/gtest.h>

#include <movers_game.hpp>
#include <tickflock/client.hpp>
#include <tickflock/detail/typed_world.hpp>

#include "protocol/base/assert.hpp"
#include "server/sim/nobody.hpp"

namespace tickflock::sim {
namespace {

template <class... Components>
void queue_command(detail::InputQueue& inputs, std::uint64_t number, const Components&... components) {
  inputs.add(detail::InputQueue::Kind::command, {1, number, number});
  (inputs.add_part(detail::Reflect<Components>::index,
                   detail::write_table(detail::type_of<Components>(), detail::values_of(components))),
   ...);
}

TEST(SimulationAlone, RunsAGamesSystemsOnItsInputs) {
  movers::World* world = nullptr;
  const auto game =
      detail::define_game<movers::Types>([&](movers::World& made) { movers::set_up(*(world = &made), {}); });
  Nobody nobody;
  Simulation simulation(game, "main", {}, nobody, nobody, 0);
  queue_command(simulation.stage().inputs, 1, movers::RightMouse{}, movers::MouseDown{1, 1});
  queue_command(simulation.stage().inputs, 2, movers::LeftMouse{}, movers::MouseDown{1, 9});
  for (int tick = 0; tick < 300; ++tick) simulation.step();
  EXPECT_NEAR(world->game.group<movers::Mover>().single().get<movers::Position>().y, 9, 0.6);
}

TEST(CoreAlone, GivesUpOnAConnectionThatItsCallerProvides) {
  struct Refused final : Connection {
    const Status& update(Time /*now*/) override { return status; }
    void send(Bytes /*packet*/, Time /*now*/) override {}
    Status status{.failure = Goodbye{Reason::denied, "no"}};
  };
  Client client({"nowhere", "", [](const Connection::Receive&) { return std::make_unique<Refused>(); }});
  client.update(Time() + std::chrono::hours(1));
  EXPECT_EQ(client.goodbye().reason, Reason::denied);
}

TEST(AssertionDeathTest, ABrokenInvariantIsNamedInEveryBuild) {
  const int seats = 65;
  EXPECT_DEATH(TICKFLOCK_ASSERT(seats <= 64), "seats <= 64 is false at simulation_test.cpp");
}

}  // namespace
}  // namespace tickflock::sim
