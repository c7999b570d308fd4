// A server for the mover game's bots, whose movers cannot be predicted: each takes a new random velocity in every tick.
#include <movers.hpp>
#include <tickflock/server.hpp>

namespace {

using movers::Game;
using movers::Position;
using World = tickflock::World<movers::Types>;

class RestlessSystem final : public tickflock::ecs::System {
 public:
  explicit RestlessSystem(World& world) : world_(world), movers_(world.game.group<Position>()) {}

  void execute() override {
    for (const auto click : world_.input.group<movers::RightMouse, movers::MouseDown>()) {
      const auto [x, y] = click.get<movers::MouseDown>();
      world_.game.create(Position{x, y}, movers::Direction{}, movers::Sprite{"Sprite"},
                         movers::Owner{click.get<tickflock::Sender>().player});
    }
    const double longest = speed * world_.dt();
    const auto step = [&] { return static_cast<float>(world_.random().between(-longest, longest)); };
    movers_.each<Position>(
        [&](Game::Entity mover, Position from) { mover.replace(Position{from.x + step(), from.y + step()}); });
  }

 private:
  /// Along each axis, at most.
  static constexpr double speed = 4;

  World& world_;
  Game::Group movers_;
};

}  // namespace

int main(int argc, char** argv) {
  const tickflock::Server<movers::Types> server("tickflock-bench-restless", "Movers that cannot be predicted.");
  return server.run(argc, argv, [](World& world) { world.systems.add<RestlessSystem>(world); });
}
