#include "server/host/room/simulation.hpp"

namespace tickflock::host {
namespace {

/// Each room draws its own numbers, and draws the same ones whenever the server's seed is the same.
Random random_for(std::uint64_t seed, std::string_view room) {
  for (const char letter : room) seed = detail::mix(seed + static_cast<unsigned char>(letter));
  return Random(seed);
}

}  // namespace

Simulation::Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
                       detail::Outbox& outbox, Tick first_tick)
    : schema_(*game.schema),
      replicator_(schema_, {settings.world_size, settings.cell_size, settings.tick_rate,
                            static_cast<std::uint32_t>(first_tick)}),
      stage_{room, settings, first_tick, random_for(settings.seed, room), {}, replicator_, outbox},
      world_(game.make_world(stage_)) {
  world_->systems().initialize();
  world_->replication().execute();
}

void Simulation::step() {
  ++stage_.tick;
  world_->systems().execute();
  world_->systems().cleanup();
  world_->replication().execute();
  stage_.inputs.clear();
}

}  // namespace tickflock::host
