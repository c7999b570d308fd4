#pragma once

#include <tickflock/history.hpp>

#include "lives.hpp"
#include "match.hpp"

// Who is hurt. No client predicts this.
namespace arena {

constexpr float rifle_damage = 12, blast_damage = 70, blast_radius = 3.5F, blast_push = 22;

inline void hurt(const Arena& arena, PlayerId by, Game::Entity victim, float damage) {
  const float left = std::max(0.0F, static_cast<float>(victim.get<Health>().points) - std::ceil(damage));
  victim.replace(Health{static_cast<std::uint8_t>(left)});
  const Viewers witnesses = left == 0 ? Viewers::everyone() : arena.world.viewers_of(victim) | Viewers::player(by);
  arena.world.send(witnesses, Hit{by, victim.id(), victim.get<Owner>().player, left == 0});
  if (left > 0) return;

  victim.remove<Weapons>().remove<Velocity>().add(Comeback{arena.world.tick() + arena.ticks_in(respawn_seconds)});
  victim.replace(Score{victim.get<Score>().kills, victim.get<Score>().deaths + 1});
  if (const Game::Entity killer = arena.fighter_of(by); killer && killer != victim) {
    killer.replace(Score{killer.get<Score>().kills + 1, killer.get<Score>().deaths});
    count_kill(arena.world.game, killer.get<Team>().side);
  }
}

/// Judges each bullet by where its player saw the others, and not by where they are now.
class BulletSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit BulletSystem(const Arena& arena)
      : ReactiveSystem(arena.world.input, ecs::added<Controls>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const Game::Entity shooter = arena_.fighter_of(input);
      if (!shooter || !shooter.has<Bullet>()) continue;
      if (const Game::Entity victim = first_in_line(input, shooter))
        hurt(arena_, shooter.get<Owner>().player, victim, rifle_damage);
    }
  }

  [[nodiscard]] Game::Entity first_in_line(Entity input, Game::Entity shooter) const {
    const Bullet bullet = shooter.get<Bullet>();
    Game::Entity first;
    float nearest = bullet.length;
    for (const Game::Entity other : living_) {
      const std::optional<Position> seen = past_.seen_by(input, other);
      if (other.get<Team>() == shooter.get<Team>() || !seen) continue;
      const std::optional<float> distance = distance_along(vec(shooter.get<Position>()), vec(bullet), vec(*seen));
      if (!distance || *distance >= nearest) continue;
      nearest = *distance;
      first = other;
    }
    return first;
  }

  const Arena& arena_;
  tickflock::History<Position> past_{arena_.world};
  Game::Group living_ = arena_.world.game.group<Weapons>();
};

/// Sets off the rockets that touch an enemy, and lets every explosion push those around it. It spares teammates.
class BlastSystem final : public ecs::System {
 public:
  explicit BlastSystem(const Arena& arena) : arena_(arena) {}

  void execute() override {
    for (const Game::Entity rocket : rockets_) {
      if (!touches_an_enemy(rocket)) continue;
      // Not an effect, or its player's client might take it for the blast that it predicted at the wall behind.
      arena_.world.send(arena_.world.viewers_of(rocket), as<Blast>(vec(rocket.get<Position>())));
      arena_.explode(rocket);
    }
    for (const Game::Entity entity : explosions_) {
      const Explosion explosion = entity.get<Explosion>();
      for (const Game::Entity fighter : living_) splash(explosion, fighter);
    }
  }

 private:
  [[nodiscard]] bool touches_an_enemy(Game::Entity rocket) const {
    for (const Game::Entity fighter : living_) {
      const float gap = length(vec(fighter.get<Position>()) - vec(rocket.get<Position>()));
      if (gap < 1.5F * radius && !is_teammate(arena_, rocket.get<Owner>().player, fighter)) return true;
    }
    return false;
  }

  void splash(const Explosion& explosion, Game::Entity fighter) const {
    const Vec away = vec(fighter.get<Position>()) - vec(explosion);
    const float force = 1 - (length(away) / blast_radius);
    if (force <= 0 || !in_sight(arena_.walls(), vec(explosion), vec(fighter.get<Position>()))) return;
    const Vec push = direction_of(degrees_of(away)) * (blast_push * force);
    fighter.replace(as<Velocity>(vec(fighter.get<Velocity>()) + push));
    const bool is_own = fighter.get<Owner>().player == explosion.player;
    if (!is_own && is_teammate(arena_, explosion.player, fighter)) return;
    hurt(arena_, explosion.player, fighter, blast_damage * force * (is_own ? 0.5F : 1));
  }

  const Arena& arena_;
  Game::Group rockets_ = arena_.world.game.group<Rocket>(), explosions_ = arena_.world.game.group<Explosion>(),
              living_ = arena_.world.game.group<Weapons>();
};

}  // namespace arena
