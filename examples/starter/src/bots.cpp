#include <starter.hpp>
#include <tickflock/bots.hpp>

namespace {

/// Turns somewhere else once a second.
class Wanderer final : public tickflock::Behaviour {
 public:
  explicit Wanderer(tickflock::Random random) : random_(random) {}

  void play(tickflock::Client& client, double seconds) override {
    if (seconds < next_turn_) return;
    next_turn_ = seconds + 1;
    client.set_input(starter::Controls{.x = any_way(), .y = any_way()});
  }

 private:
  float any_way() { return static_cast<float>(random_.between(-1, 1)); }

  tickflock::Random random_;
  double next_turn_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const tickflock::Bots bots("starter-bots", "Wanders about the field.", starter::Types::schema());
  return bots.run(argc, argv, [](std::size_t, tickflock::Random random) { return std::make_unique<Wanderer>(random); });
}
