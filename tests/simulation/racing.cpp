#include <fmt/core.h>

#include <deque>
#include <set>

#include "tests/simulation/faults.hpp"
#include "tests/support/race_game.hpp"

namespace tickflock::simulation {
namespace {

using namespace std::chrono_literals;

class Racing {
 public:
  Racing(std::uint64_t seed, Tally& tally)
      : faults_(seed, tally), server_([this](race::World& world) { race::set_up(world, log_); }, choose_options()) {
    for (int count = 0; count < 3; ++count) actors_.emplace_back(server_.connect({}, faults_.choose_link()));
    server_.on_frame = [this](Time now) {
      for (Actor& actor : actors_) actor.racer.frame(now);
    };
  }

  void run() {
    for (int tick = 0; tick < faulty_ticks; ++tick, server_.tick()) {
      for (Actor& actor : actors_) {
        faults_.disturb(server_, actor.racer.player, actor.trouble_ends);
        play(actor.racer);
        inspect(actor.racer);
      }
    }
    settle();
    check_log();
  }

 private:
  struct Actor {
    explicit Actor(testing::Player& player) : racer(player) {}

    race::Racer racer;
    Time trouble_ends;
  };

  testing::VirtualNetwork::Options choose_options() {
    return {{.tick_rate = random_.chance(0.5) ? 30U : 60U,
             .seed = random_(),
             .resume_time = random_.chance(0.5) ? 2s : 30s,
             .max_bytes_per_second = random_.chance(0.3) ? 4096.0 : 1e6},
            random_.chance(0.3) ? (std::uint64_t{1} << 32U) - random_.below(faulty_ticks) : 0};
  }

  void play(race::Racer& racer) {
    if (racer.client.state() == Client::State::closed) rejoin(racer.client);
    if (racer.player.frozen) return;
    if (random_.chance(0.1)) racer.stick.x = static_cast<float>(random_.between(-1, 1));
    if (faults_.happens("presses", 0.15)) {
      pressed_at_.push_back(server_.world().tick());
      racer.stick.shot = static_cast<std::uint32_t>(pressed_at_.size());
    }
    if (faults_.happens("prediction switched", 0.003)) racer.scene.set_prediction(random_.chance(0.7));
    const race::Game::Entity car = race::car_of(server_.world(), racer.id());
    if (!car || !faults_.happens("pushes", 0.02)) return;
    car.replace(race::Place{static_cast<float>(random_.between(-20, 20)), 0});
    if (random_.chance(0.5)) server_.world().teleport(car);
  }

  static void rejoin(Client& client) {
    const Reason reason = client.goodbye().reason;
    if (reason != Reason::session_gone && reason != Reason::unreachable)
      throw std::runtime_error("a racer was closed: " + client.goodbye().text);
    client.join_anew();
  }

  static void inspect(const race::Racer& racer) {
    std::set<std::uint32_t> shots;
    for (const race::Shell& shell : racer.drawn_shells()) {
      if (!shots.insert(shell.shot).second) throw std::runtime_error(fmt::format("shell {} is doubled", shell.shot));
    }
  }

  void settle() {
    for (Actor& actor : actors_) {
      faults_.end(actor.racer.player);
      actor.racer.stick = {};
      actor.racer.scene.set_prediction(true);
    }
    std::string problem;
    const auto settled = [&](Actor& actor) {
      if (actor.racer.client.state() == Client::State::closed) rejoin(actor.racer.client);
      problem = difference(actor.racer);
      return problem.empty();
    };
    if (!server_.run_until([&] { return std::ranges::all_of(actors_, settled); }, 60s))
      throw std::runtime_error("a scene did not converge: " + problem);
    for (const Actor& actor : actors_) faults_.tally["corrections"] += actor.racer.scene.corrections();
  }

  [[nodiscard]] std::string difference(const race::Racer& racer) const {
    if (std::string why = racer.scene.why_not_predicting(); !why.empty()) return why;
    if (!racer.drawn_shells().empty()) return "a shell is left behind";
    if (racer.scene.replica().size() != server_.world().game.size()) return "it draws too many entities, or too few";
    for (const auto car : server_.world().game.group<race::Car>()) {
      if (racer.drawn(car.get<race::Driver>().player) != car.get<race::Place>()) return "a car is drawn elsewhere";
    }
    return {};
  }

  void check_log() {
    std::set<std::uint32_t> shots;
    const double rate = server_.world().tick_rate();
    for (const auto& [player, inputs] : log_) {
      if (std::ranges::adjacent_find(inputs, {}, &race::Applied::tick) != inputs.end())
        throw std::runtime_error("a player had two inputs in one tick");
      for (const race::Applied& input : inputs) {
        if (input.ticks_rewound < 1 || input.ticks_rewound > (0.4 * rate) + 1e-3)
          throw std::runtime_error(fmt::format("a History would read {} ticks back", input.ticks_rewound));
        const std::uint32_t shot = input.stick.shot;
        if (shot == 0) continue;
        ++faults_.tally["presses applied"];
        if (!shots.insert(shot).second) throw std::runtime_error(fmt::format("press {} counted twice", shot));
        const double seconds = static_cast<double>(input.tick - pressed_at_.at(shot - 1)) / rate;
        if (seconds > oldest_press_seconds)
          throw std::runtime_error(fmt::format("press {} counted {} s after it was made", shot, seconds));
      }
    }
  }

  /// The greatest lead of a client's clock, the time that a late press is given, and some to spare.
  static constexpr double oldest_press_seconds = 2;

  Faults faults_;
  Random& random_ = faults_.random;
  race::Log log_;
  /// The server's tick at each press, by its number less one.
  std::vector<Tick> pressed_at_;
  testing::Fixture<race::Types> server_;
  std::deque<Actor> actors_;
};

}  // namespace

void run_racing_seed(std::uint64_t seed, Tally& tally) { Racing(seed, tally).run(); }

}  // namespace tickflock::simulation
