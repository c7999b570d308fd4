#pragma once

#include <fmt/core.h>

#include <map>
#include <movers_game.hpp>
#include <stdexcept>
#include <tickflock/testing.hpp>
#include <unordered_map>
#include <vector>

namespace tickflock::simulation {

/// What really happened on the server, read from its ECS alone.
struct Truth {
  struct Mover {
    movers::Position position;
    movers::Direction direction;
    bool arrived;
    PlayerId owner;
    friend bool operator==(const Mover&, const Mover&) = default;
  };
  struct Life {
    Tick first;
    std::vector<Mover> by_tick;
    std::vector<bool> has_moved;
    /// Before it is quantised.
    movers::Position last_position;
  };

  /// For both an ECS entity and a replica's.
  static Mover read(auto entity) {
    using testing::detail::as_replicated;
    return {as_replicated(entity.template get<movers::Position>()),
            as_replicated(entity.template get<movers::Direction>()),
            entity.template get<movers::Sprite>().name == "Sprite2",
            entity.template has<movers::Owner>() ? entity.template get<movers::Owner>().player : 0};
  }

  /// Throws unless the replica's entity is what the server had at that tick. For a client that follows lines, the
  /// position of a mover that has just moved may be one step off.
  void require(Replica::Entity entity, Tick tick, bool follows_lines) const {
    const auto life = lives.find(entity.id());
    if (life == lives.end() || tick < life->second.first || tick - life->second.first >= life->second.by_tick.size()) {
      throw std::runtime_error(
          fmt::format("a replica holds entity {} at tick {}, when it did not exist", entity.id().value, tick));
    }
    const Mover& truth = life->second.by_tick[tick - life->second.first];
    Mover held = read(entity);
    const float error =
        std::max(std::abs(held.position.x - truth.position.x), std::abs(held.position.y - truth.position.y));
    if (follows_lines && life->second.has_moved[tick - life->second.first] && error <= 1.0F / 128)
      held.position = truth.position;
    if (held != truth) {
      throw std::runtime_error(
          fmt::format("a replica holds a value that entity {} did not have at tick {}", entity.id().value, tick));
    }
  }

  std::unordered_map<ecs::EntityId, Life> lives;
  /// How many of each player's commands became Input entities.
  std::map<PlayerId, std::uint64_t> commands;
};

/// Runs last in the game, and writes the Truth.
class OracleSystem final : public ecs::System {
 public:
  OracleSystem(movers::World& world, Truth& truth) : world_(world), truth_(truth) {}

  void initialize() override { execute(); }

  void execute() override {
    for (const auto input : world_.input.entities()) {
      const Sender sender = input.get<Sender>();
      if (sender.command != 0 && sender.command != ++truth_.commands[sender.player]) {
        throw std::runtime_error(fmt::format("player {}'s command {} was applied in place of {}", sender.player,
                                             sender.command, truth_.commands[sender.player]));
      }
    }
    for (const auto mover : world_.game.entities()) {
      const movers::Position position = mover.get<movers::Position>();
      Truth::Life& life =
          truth_.lives.try_emplace(mover.id(), Truth::Life{world_.tick(), {}, {}, position}).first->second;
      life.by_tick.push_back(Truth::read(mover));
      life.has_moved.push_back(std::exchange(life.last_position, position) != position);
    }
  }

 private:
  movers::World& world_;
  Truth& truth_;
};

}  // namespace tickflock::simulation
