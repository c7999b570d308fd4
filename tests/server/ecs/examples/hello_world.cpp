#include <iostream>
#include <string>
#include <tickflock/ecs.hpp>

using namespace tickflock::ecs;

struct Log {
  std::string message;
};
using Game = Context<"Game", Log>;

class HelloWorldSystem final : public System {
 public:
  explicit HelloWorldSystem(Game& game) : game_(game) {}
  void initialize() override { game_.create(Log{"hello world"}); }

 private:
  Game& game_;
};

class PrintLogSystem final : public ReactiveSystem<Game> {
 public:
  explicit PrintLogSystem(Game& game) : ReactiveSystem(game, added<Log>()) {}

 private:
  [[nodiscard]] bool filter(Entity entity) const override { return entity.has<Log>(); }

  void execute(Batch entities) override {
    for (const Entity entity : entities) std::cout << entity.get<Log>().message << "\n";
  }
};

class LogFeature final : public Feature {
 public:
  explicit LogFeature(Game& game) : Feature("Log") {
    add<HelloWorldSystem>(game);
    add<PrintLogSystem>(game);
  }
};

int main() {
  Game game;
  LogFeature systems(game);
  systems.initialize();
  for (int tick = 0; tick < 3; ++tick) systems.execute();  // prints once
}
