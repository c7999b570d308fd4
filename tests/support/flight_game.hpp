#pragma once

#include <cmath>
#include <flight.hpp>
#include <tickflock/random.hpp>
#include <tickflock/world.hpp>
#include <vector>

namespace flight {

using World = tickflock::World<Types>;

/// Moves entities in every manner that lines have to cope with, and changes their manners at random.
class Weather {
 public:
  Weather(World& world, std::uint64_t seed, std::size_t count) : world_(world), random_(seed), flyers_(count) {}

  void step() {
    for (Flyer& flyer : flyers_) {
      if (!flyer.entity.alive()) flyer.entity = world_.game.create(At{within(30), within(30)}, Pilot{random_.below(4)});
      if (random_.chance(0.03))
        flyer = {flyer.entity, static_cast<Manner>(random_.below(manner_count)), within(0.3), within(0.3)};
      move(flyer);
      if (random_.chance(0.03)) reshape(flyer.entity);
    }
  }

 private:
  enum class Manner : std::uint8_t { still, straight, curved, erratic, trembling, creeping, halting, rushing };
  static constexpr std::uint32_t manner_count = 8;

  struct Flyer {
    Game::Entity entity;
    Manner manner = Manner::still;
    float dx = 0, dy = 0;
  };

  float within(double most) { return static_cast<float>(random_.between(-most, most)); }

  /// What its velocity is multiplied by in this tick.
  float steer(Flyer& flyer) {
    switch (flyer.manner) {
      case Manner::still:
        return 0;
      case Manner::curved:
        flyer.dy += (flyer.dx -= flyer.dy / 16) / 16;
        return 1;
      case Manner::erratic:
      case Manner::trembling:
        flyer.dx = within(0.3);
        flyer.dy = within(0.3);
        return flyer.manner == Manner::erratic ? 1 : 0.02F;
      case Manner::creeping:
        return 0.01F;
      case Manner::halting:
        return world_.tick() % 3 == 0 ? 1 : 0;
      default:
        return flyer.manner == Manner::rushing ? 400 : 1;
    }
  }

  void move(Flyer& flyer) {
    const float share = steer(flyer);
    if (share == 0) return;
    const float dx = flyer.dx * share;
    const float dy = flyer.dy * share;
    const auto change = [&]<class C>(auto how) {
      if (flyer.entity.has<C>()) flyer.entity.patch<C>(how);
    };
    change.operator()<At>([&](At& at) { at = {std::remainder(at.x + dx, 100.0F), std::remainder(at.y + dy, 100.0F)}; });
    change.operator()<Spin>([&](Spin& spin) {
      spin.degrees += 100 * dx;
      spin.laps = static_cast<int>(spin.degrees / 360);
      spin.exact = std::round(spin.degrees / 1000);
    });
    change.operator()<Trail>([&](Trail& trail) { trail.pair = {trail.pair.a + dx, trail.pair.b + dy}; });
    change.operator()<Fuel>([&](Fuel& fuel) { fuel.litres += 10 * dy; });
  }

  void reshape(Game::Entity entity) {
    const auto toggle = [&]<class C>(const C& value) { entity.has<C>() ? entity.remove<C>() : entity.add(value); };
    switch (random_.below(12)) {
      case 0:
        return entity.destroy();
      case 1:
        return world_.teleport(entity.replace(At{within(30), within(30)}));
      case 2:
        return toggle(At{within(30), within(30)});
      case 3:
        return toggle(Diary{"dear"});
      case 4:
        return toggle(Name{random_.chance(0.5) ? "kite" : "hawk"});
      case 5:
        entity.replace(Pilot{random_.below(4)});
        return;
      case 6:
      case 7:
        return toggle(Spin{0, within(360)});
      case 8:
      case 9:
        return toggle(Trail{});
      default:
        return toggle(Fuel{100});
    }
  }

  World& world_;
  tickflock::Random random_;
  std::vector<Flyer> flyers_;
};

}  // namespace flight
