#include <pickups.hpp>
#include <tickflock/bots.hpp>

/// Turns somewhere else twice a second.
class Wanderer final : public tickflock::Behaviour {
 public:
  explicit Wanderer(tickflock::Random random) : random_(random) {}

  void play(tickflock::Client& client, double seconds) override {
    if (seconds < next_turn_) return;
    next_turn_ = seconds + 0.5;
    client.send(pickups::Steer{static_cast<float>(random_.between(-2, 2)), static_cast<float>(random_.between(-2, 2))});
  }

 private:
  tickflock::Random random_;
  double next_turn_ = 0;
};

int main(int argc, char** argv) {
  const tickflock::Bots bots("pickups-bots", "Plays the pickups game.", pickups::Types::schema());
  return bots.run(argc, argv, [](std::size_t, tickflock::Random random) { return std::make_unique<Wanderer>(random); });
}
