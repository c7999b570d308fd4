#pragma once

#include <map>
#include <race.hpp>
#include <tickflock/history.hpp>
#include <tickflock/scene.hpp>
#include <tickflock/testing.hpp>
#include <vector>

namespace race {

namespace ecs = tickflock::ecs;
using World = tickflock::World<Types>;
using tickflock::PlayerId, tickflock::Sender, tickflock::Tick;

constexpr float speed = 7;
constexpr std::uint8_t shell_ticks = 20;

inline Game::Entity car_of(World& world, PlayerId player) {
  for (const Game::Entity car : world.game.group<Car, Driver>()) {
    if (car.get<Driver>().player == player) return car;
  }
  return {};
}

/// The shared rules.
class DriveSystem final : public ecs::System {
 public:
  explicit DriveSystem(World& world) : world_(world) {}

  void execute() override {
    world_.game.group<Shell, Place>().each<Shell, Place>([&](Game::Entity entity, Shell shell, Place place) {
      if (shell.ticks_left-- > 0) {
        entity.replace(shell).replace(Place{place.x, place.y + 1});
      } else {
        world_.effect(entity.get<Driver>().player, Burst{});
        entity.destroy();
      }
    });
    for (const Input::Entity input : world_.input.group<Stick>()) {
      const Game::Entity car = car_of(world_, input.get<Sender>().player);
      if (car && car.has<Place>() && !car.has<Stalled>()) drive(car, input.get<Stick>());
    }
  }

 private:
  void drive(Game::Entity car, Stick stick) {
    const Place place{car.get<Place>().x + (std::clamp(stick.x, -1.0F, 1.0F) * speed * world_.dt()), 0};
    car.replace(place);
    if (stick.shot == 0) return;
    car.replace(Car{car.get<Car>().shells + 1});
    world_.game.create(Driver{car.get<Driver>()}, place, Shell{stick.shot, shell_ticks, car.id()});
    world_.effect(car.get<Driver>().player, Fired{stick.shot});
  }

  World& world_;
};

inline void add_shared_systems(World& world) { world.systems.add<DriveSystem>(world); }

/// One input, as the server's game got it.
struct Applied {
  Tick tick;
  Stick stick;
  /// How far into the past a History reads for it.
  double ticks_rewound;
  /// What that gives for the first player's car.
  std::optional<Place> first_car;
};
using Log = std::map<PlayerId, std::vector<Applied>>;

class ServerSystem final : public ecs::System {
 public:
  ServerSystem(World& world, Log& log) : world_(world), log_(log) {}

  void execute() override {
    for (const Input::Entity input : world_.input.entities()) {
      const PlayerId player = input.get<Sender>().player;
      if (input.has<tickflock::PlayerJoined>()) world_.game.create(Driver{player}, Car{}, Place{});
      if (input.has<tickflock::PlayerLeft>()) car_of(world_, player).destroy();
      if (!input.has<Stick>()) continue;
      const double rewound = static_cast<double>(world_.tick()) - input.get<tickflock::detail::Seen>().tick;
      log_[player].push_back({world_.tick(), input.get<Stick>(), rewound, past_.seen_by(input, car_of(world_, 1))});
    }
  }

 private:
  World& world_;
  Log& log_;
  tickflock::History<Place> past_{world_};
};

inline void set_up(World& world, Log& log) {
  add_shared_systems(world);
  world.systems.add<ServerSystem>(world, log);
}

/// A player's program: a client and its scene, with a frame for each of the fixture's.
struct Racer {
  explicit Racer(tickflock::testing::Player& own) : player(own) {}

  void frame(tickflock::Time now) {
    if (player.frozen) return;
    client.set_input(stick);
    stick.shot = 0;
    client.update(now);
    scene.update(now);
    if (on_drawn) on_drawn();
  }

  [[nodiscard]] PlayerId id() const { return client.welcome().player; }

  /// Where it draws this player's car.
  [[nodiscard]] std::optional<Place> drawn(PlayerId whose) const {
    for (const auto entity : scene.replica().entities()) {
      if (entity.has<Car>() && entity.get<Driver>().player == whose) return entity.get<Place>();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Shell> drawn_shells() const {
    std::vector<Shell> shells;
    for (const auto entity : scene.replica().entities()) {
      if (entity.has<Shell>()) shells.push_back(entity.get<Shell>());
    }
    return shells;
  }

  tickflock::testing::Player& player;
  tickflock::Client& client = *player.client;
  tickflock::Scene scene{client, add_shared_systems};
  Stick stick;
  std::function<void()> on_drawn;
};

}  // namespace race
