#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <map>
#include <numeric>

#include "examples/arena/bots/duelist.hpp"
#include "server/cli/command_line.hpp"
#include "tests/bench/feel/stage.hpp"

namespace feel {
namespace {

using tickflock::to_milliseconds, tickflock::to_seconds;

void row(std::string_view what, const std::string& figures) { fmt::print("  {:<34}{}\n", what, figures); }

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

double percentile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

/// Runs at random and fires all it has. It aims at the nearer long wall, so a rocket is gone before the next is loaded.
void wander(Stage& stage, Person& person) {
  person.before_frame = [&stage, &person] {
    const auto any = [&](double most) { return static_cast<float>(stage.random.between(-most, most)); };
    const Vec run = stage.random.chance(0.05) ? arena::direction_of(any(180)) : arena::vec(person.controls);
    const Vec self = person.drawn();
    person.controls = {run.x, run.y, self.x + any(8), self.y > 0 ? 30.0F : -30.0F, true, true};
  };
}

void key_to_screen(unsigned tick_rate, bool predicts) {
  Stage stage(set_up_peace, tick_rate);
  Person person(stage, usual_link);
  person.scene.set_prediction(predicts);
  stage.run(3s);
  std::vector<double> delays;
  std::optional<Time> pressed;
  Vec resting;
  int frames_to_wait = 0;
  person.before_frame = [&] {
    if (pressed || --frames_to_wait > 0) return;
    resting = person.drawn();
    person.controls.y = resting.y > 0 ? -1 : 1;
    pressed = stage.now();
  };
  person.after_frame = [&] {
    if (!pressed || person.drawn() == resting) return;
    delays.push_back(to_milliseconds(stage.now() - *std::exchange(pressed, std::nullopt)));
    person.controls.y = 0;
    frames_to_wait = 60 + static_cast<int>(stage.random.below(8));
  };
  static_cast<void>(stage.run_until([&] { return delays.size() == 500; }, 1h));
  row(predicts ? "Key to movement on screen" : "  with prediction off",
      fmt::format("median {:.1f} ms, worst {:.1f} ms of {}; a tick is {:.1f} ms", percentile(delays, 0.5),
                  percentile(delays, 1), delays.size(), 1000.0 / tick_rate));
}

void inputs(unsigned tick_rate) {
  Stage stage(set_up_peace, tick_rate);
  Person person(stage, usual_link);
  // Each press carries its number in its aim.
  std::map<float, int> applied;
  stage.world().systems.add<Probe>([&] {
    for (const auto input : stage.world().input.group<arena::Controls>()) {
      if (input.get<arena::Controls>().rifle) ++applied[input.get<arena::Controls>().aim_x];
    }
  });
  constexpr std::size_t presses = 5000;
  for (std::size_t press = 0; press < presses; ++press) {
    person.controls = {.aim_x = static_cast<float>(press), .rifle = true};
    stage.run(300ms);
  }
  stage.run(1s);
  const auto counts = stage.inputs();
  row("Inputs missed", fmt::format("{:.3f}% of {}; mean buffer {:.2f} ticks", percent(counts.missed, counts.due),
                                   counts.due, counts.ticks_waited / static_cast<double>(counts.due - counts.missed)));
  row("Presses", fmt::format("{} doubled and {} lost of {}",
                             std::ranges::count_if(applied, [](const auto& one) { return one.second > 1; }),
                             presses - applied.size(), presses));
}

void corrections(unsigned tick_rate, bool inputs_are_timely) {
  Stage stage(set_up_peace, tick_rate);
  Person person(stage, usual_link);
  if (inputs_are_timely) stage.lose_only_downwards(*person.player.path);
  wander(stage, person);
  stage.run(3s);
  const std::uint64_t before = person.scene.corrections();
  const std::uint64_t missed_before = stage.inputs().missed;
  stage.tick(10'000);
  row(inputs_are_timely ? "Corrections in 10,000 ticks" : "  with inputs lost too",
      fmt::format("{}, with {} inputs missed{}", person.scene.corrections() - before,
                  stage.inputs().missed - missed_before, person.scene.why_not_predicting()));
}

/// Counts the hits that no moment within the cap explains, from a past of its own.
class Referee {
 public:
  explicit Referee(arena::World& world) : world_(world) {}

  void look() {
    using namespace arena;
    for (const auto victim : world_.game.group<Health>()) {
      Past& past = pasts_[victim.id()];
      const bool was_hit = victim.get<Health>().points < std::exchange(past.health, victim.get<Health>().points);
      past.places.push_back(vec(victim.get<Position>()));
      if (past.places.size() > cap_ticks_ + 1) past.places.pop_front();
      if (was_hit && !is_explained(victim, past)) ++beyond_cap;
    }
  }

  std::uint64_t beyond_cap = 0;

 private:
  struct Past {
    std::deque<Vec> places;
    std::uint8_t health = 0;
  };

  [[nodiscard]] bool is_explained(arena::Game::Entity victim, const Past& past) const {
    using namespace arena;
    constexpr int parts = 64;
    for (const auto shooter : world_.game.group<Bullet>()) {
      for (std::size_t at = 0; shooter != victim && at + 1 < past.places.size(); ++at) {
        for (int part = 0; part <= parts; ++part) {
          const Vec step = (past.places[at + 1] - past.places[at]) * (static_cast<float>(part) / parts);
          const Vec to_victim = past.places[at] + step - vec(shooter.get<Position>());
          const Vec bullet = vec(shooter.get<Bullet>());
          if (length(to_victim - (bullet * dot(to_victim, bullet))) < radius + rounding) return true;
        }
      }
    }
    return false;
  }

  static constexpr float rounding = 1.0F / 256;
  arena::World& world_;
  std::size_t cap_ticks_ = std::lround(to_seconds(tickflock::RoomSettings().max_rewind) * world_.tick_rate());
  std::map<arena::ecs::EntityId, Past> pasts_;
};

void duel(std::string_view what, unsigned tick_rate, const LinkConditions& link) {
  Stage stage(arena::set_up, tick_rate);
  Referee referee(stage.world());
  stage.world().systems.add<Probe>([&] { referee.look(); });
  arena::Tally tally;
  std::deque<arena::Duelist> duelists;
  for (std::size_t side = 0; side < 2; ++side) {
    tickflock::Client& client = *stage.seat(link).client;
    arena::Duelist& duelist = duelists.emplace_back(side, tally);
    duelist.start(client);
    stage.frames.emplace_back([&, start = stage.now()](Time now) {
      duelist.play(client, to_seconds(now - start), now);
      client.update(now);
    });
  }
  stage.run(20min);
  row(what, fmt::format("{:.2f}% of {} hit, {} beyond the cap; enemy frozen in {:.2f}% of frames",
                        percent(tally.hits, tally.shots), tally.shots, referee.beyond_cap,
                        percent(tally.frozen_frames, tally.frames)));
}

double command_p99(unsigned tick_rate, double loss, unsigned ticks_apart) {
  Stage stage(set_up_peace, tick_rate);
  tickflock::Client& client = *stage.seat({.latency = usual_link.latency, .loss = loss}).client;
  stage.frames.emplace_back([&](Time now) { client.update(now); });
  std::vector<double> latencies;
  const auto listening =
      client.on_applied([&](std::uint64_t, Duration latency) { latencies.push_back(to_milliseconds(latency)); });
  for (int sent = 0; sent < 10'000; ++sent) {
    client.send(arena::Rename{std::to_string(sent)});
    stage.tick(ticks_apart);
  }
  return percentile(latencies, 0.99);
}

void commands(std::string_view what, unsigned tick_rate, unsigned ticks_apart) {
  row(what, fmt::format("{:.0f} ms, against {:.0f} ms with no loss",
                        command_p99(tick_rate, usual_link.loss, ticks_apart), command_p99(tick_rate, 0, ticks_apart)));
}

/// The time until a second begins in which at most one input is missed, and the mean buffer is at most 3 ticks.
double seconds_to_be_in_step(unsigned tick_rate, Duration from, Duration to, std::uint64_t seed) {
  Stage stage(set_up_peace, tick_rate, seed);
  const Person person(stage, {from, usual_link.jitter, usual_link.loss});
  stage.run(6s);
  person.player.path->conditions.latency = to;
  stage.run(std::max(from, to));  // what was already on its way
  std::deque<tickflock::host::InputCounts> second;
  for (const Time start = stage.now() - std::max(from, to); stage.now() - start < 30s; stage.tick()) {
    second.push_back(stage.inputs());
    if (second.size() <= tick_rate) continue;
    const bool is_in_step = second.back().missed - second.front().missed <= 1 &&
                            second.back().ticks_waited - second.front().ticks_waited <= 3.0 * tick_rate;
    if (is_in_step) return to_seconds(stage.now() - 1s - start);
    second.pop_front();
  }
  return HUGE_VAL;
}

void delay_jumps(unsigned tick_rate) {
  const Duration slow = usual_link.latency + 100ms;
  double up = 0;
  double down = 0;
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    up = std::max(up, seconds_to_be_in_step(tick_rate, usual_link.latency, slow, seed));
    down = std::max(down, seconds_to_be_in_step(tick_rate, slow, usual_link.latency, seed));
  }
  row("In step after 100 ms each way", fmt::format("more: {:.2f} s; less: {:.2f} s; the worst of 50", up, down));
}

void rockets(unsigned tick_rate) {
  Stage stage(set_up_peace, tick_rate);
  Person person(stage, usual_link);
  wander(stage, person);
  std::uint64_t made = 0;
  const auto counting = stage.world().game.group<arena::Rocket>().on_added([&](auto&&...) { ++made; });
  std::uint64_t doubled_frames = 0;
  std::uint64_t stale_frames = 0;
  std::map<arena::ecs::EntityId, Time> first_drawn;
  person.after_frame = [&] {
    int drawn = 0;
    for (const auto entity : person.scene.replica().entities()) {
      if (!entity.has<arena::Rocket>()) continue;
      if (++drawn == 2) ++doubled_frames;
      if (stage.now() - first_drawn.try_emplace(entity.id(), stage.now()).first->second > 1200ms) ++stale_frames;
    }
  };
  static_cast<void>(stage.run_until([&] { return made >= 10'000; }, 10h));
  row("Predicted rockets",
      fmt::format("{}: doubled in {} frames, left behind in {}", made, doubled_frames, stale_frames));
}

void measure(unsigned tick_rate) {
  fmt::print("{} ticks a second\n", tick_rate);
  key_to_screen(tick_rate, true);
  key_to_screen(tick_rate, false);
  inputs(tick_rate);
  corrections(tick_rate, true);
  corrections(tick_rate, false);
  duel("Shots at the drawn enemy", tick_rate, usual_link);
  duel("  with 20% loss", tick_rate, {usual_link.latency, usual_link.jitter, 0.2});
  duel("  at a 700 ms round trip", tick_rate, {350ms, usual_link.jitter, usual_link.loss});
  commands("Command p99, one in each tick", tick_rate, 1);
  commands("  two in each second", tick_rate, tick_rate / 2);
  delay_jumps(tick_rate);
  rockets(tick_rate);
}

}  // namespace
}  // namespace feel

int main(int argc, char** argv) {
  using namespace tickflock;
  return run_program("tickflock-bench-feel", [&] {
    unsigned bridge = 0;
    unsigned entities = 0;
    Flags flags;
    flags.number("--bridge", bridge, 0, 60, "Only be the server of feel.mjs, at this tick rate: 30 or 60");
    flags.number("--entities", entities, 0, 10'000, "With --bridge: roll this many back in every tick");
    CommandLine command_line(flags, "tickflock-bench-feel", "Measures how the arena feels over a bad link.");
    if (!command_line.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) return 0;
    spdlog::set_level(spdlog::level::off);
    if (bridge != 0) return feel::run_bridge(bridge, entities);
    fmt::print("A 150 ms round trip, 20 ms of jitter and 5% loss each way, at 60 frames a second\n");
    for (const unsigned tick_rate : {30U, 60U}) feel::measure(tick_rate);
    return 0;
  });
}
