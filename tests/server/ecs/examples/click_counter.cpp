#include <iostream>
#include <string>
#include <tickflock/ecs.hpp>

using namespace tickflock::ecs;

struct Click {
  static constexpr auto cleanup = Cleanup::destroy_entity;
};
struct Debug {
  static constexpr bool unique = true;
  std::string message;
};
using Input = Context<"Input", Click>;
using Game = Context<"Game", Debug>;

class CountClicksSystem final : public ReactiveSystem<Input> {
 public:
  CountClicksSystem(Input& input, Game& game) : ReactiveSystem(input, added<Click>()), game_(game) {}

 private:
  void execute(Batch clicks) override {
    count_ += clicks.size();
    game_.set(Debug{"clicks: " + std::to_string(count_)});
  }

  Game& game_;
  std::size_t count_ = 0;
};

int main() {
  Input input;
  Game game;
  Feature systems("Clicks");
  systems.add<CountClicksSystem>(input, game);
  auto& debug = systems.add<ListenerSystem<Game, Debug>>(game);
  systems.add<CleanupSystem<Input>>(input);
  const Subscription printing =
      debug.on_changed([](Game::Entity, const Debug& now) { std::cout << now.message << "\n"; });

  for (const int clicks : {1, 0, 2}) {  // prints "clicks: 1", then "clicks: 3"
    for (int click = 0; click < clicks; ++click) input.create(Click{});
    systems.execute();
    systems.cleanup();
  }
}
