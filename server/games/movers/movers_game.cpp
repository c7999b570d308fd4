#include "movers_game.hpp"

#include "input_systems.hpp"
#include "movement_systems.hpp"

namespace movers {

void set_up(World& world, const Settings& settings) {
  const MoversByOwner& by_owner = world.input_systems.add<CreateMoverSystem>(world, settings.max_movers).by_owner();
  world.input_systems.add<CommandMoveSystem>(world, by_owner, settings.control);
  world.input_systems.add<RemovePlayerSystem>(world.input, by_owner);

  auto& movement = world.systems.add<tickflock::ecs::Feature>("Movement");
  movement.add<ScatterSystem>(world, settings.scatter);
  movement.add<MoveSystem>(world);
  movement.add<ChangeSpriteSystem>(world.game);
}

}  // namespace movers
