#include <tickflock/ecs.hpp>

#include "ecs_workload.hpp"

namespace bench {
namespace {

using namespace tickflock::ecs;
using Game = Context<"Game", Position, Direction, Target, Sprite>;

class MoveSystem final : public System {
 public:
  explicit MoveSystem(Game& game) : movers_(game.group<Position, Direction, Target>()) {}

  void execute() override {
    movers_.each<Position, Target>([](Game::Entity mover, Position position, Target target) {
      const Step step = step_towards(position, target);
      mover.replace(step.position).replace(step.direction);
    });
  }

 private:
  Game::Group movers_;
};

template <class C>
class SumSystem final : public ReactiveSystem<Game> {
 public:
  SumSystem(Game& game, std::uint64_t& sum) : ReactiveSystem(game, added<C>()), sum_(sum) {}

 private:
  void execute(Batch batch) override {
    std::uint64_t sum = 0;
    for (const Entity entity : batch) sum += digest(entity.get<C>());
    sum_ += sum;
  }

  std::uint64_t& sum_;
};

class Moving final : public Work {
 public:
  Moving(std::size_t entities, unsigned percent) {
    for (std::size_t at = 0; at < entities; ++at) {
      const Game::Entity entity = game_.create(start_of(at), Direction{1, 0});
      if (moves(at, percent)) entity.add(target_of(at));
    }
    systems_.add<MoveSystem>(game_);
    systems_.add<SumSystem<Position>>(game_, sum_);
    systems_.add<SumSystem<Direction>>(game_, sum_);
  }

  std::uint64_t run() override {
    systems_.execute();
    return std::exchange(sum_, 0);
  }

 private:
  Game game_;
  Feature systems_{"Moving"};
  std::uint64_t sum_ = 0;
};

class Churning final : public Work {
 public:
  explicit Churning(std::size_t entities) : entities_(entities) { systems_.add<SumSystem<Position>>(game_, sum_); }

  std::uint64_t run() override {
    for (std::size_t at = 0; at < entities_.size(); ++at)
      entities_[at] = game_.create(start_of(at), Direction{1, 0}, target_of(at), Sprite{1});
    systems_.execute();
    sum_ += placed_.size() + movers_.size() + drawn_.size();
    for (const Game::Entity entity : entities_) entity.destroy();
    return std::exchange(sum_, 0) + placed_.size();
  }

 private:
  Game game_;
  Game::Group placed_ = game_.group<Position, Direction>(), movers_ = game_.group<Position, Direction, Target>(),
              drawn_ = game_.group<Position, Sprite>();
  Feature systems_{"Churning"};
  std::vector<Game::Entity> entities_;
  std::uint64_t sum_ = 0;
};

class Reading final : public Work {
 public:
  explicit Reading(std::size_t entities) {
    for (std::size_t at = 0; at < entities; ++at) game_.create(start_of(at), Direction{1, 0});
  }

  std::uint64_t run() override {
    std::uint64_t sum = 0;
    placed_.each<Position, Direction>(
        [&](const Position& position, const Direction& direction) { sum += digest(position) ^ digest(direction); });
    return sum;
  }

 private:
  Game game_;
  Game::Group placed_ = game_.group<Position, Direction>();
};

}  // namespace

Contestant tickflock_ecs() { return {"Tickflock", make<Moving>, make<Churning>, make<Reading>}; }

}  // namespace bench
