// ./dev bench sight: what hiding things costs, and what changing a list does. docs/performance.md gives the methods.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <deque>
#include <points.hpp>
#include <spies.hpp>
#include <tickflock/testing.hpp>

#include "server/testing/internals.hpp"
#include "tests/bench/thread_time.hpp"
#include "tests/support/bazaar_game.hpp"

namespace {

using namespace std::chrono_literals;
using namespace tickflock;

constexpr double max_ratio = 1.3;
constexpr std::uint64_t ticks_per_second = 30, ticks_per_round = 60;
constexpr std::size_t rounds = 9;

/// The fixture, with a meter on what the room itself does. Clients do not decode.
template <class Types>
class Metered : public testing::Fixture<Types> {
 public:
  Metered(std::function<void(World<Types>&)> set_up, std::size_t clients)
      : testing::Fixture<Types>(std::move(set_up), {.settings = {.world_size = 128}}), clients_(clients) {
    auto& inside = internals(*this);
    inside.tick_room = [this, step = inside.tick_room] {
      const double start = bench::thread_milliseconds();
      step();
      spent_ += bench::thread_milliseconds() - start;
    };
    for (std::size_t made = 0; made < clients; ++made) this->connect({.decode = false}, {.latency = 25ms});
    this->run(5s);
  }

  void run_round() {
    spent_ = 0;
    const std::uint64_t before = this->bytes_sent();
    this->tick(ticks_per_round);
    milliseconds.push_back(spent_ / ticks_per_round);
    bytes_per_tick = static_cast<double>(this->bytes_sent() - before) / static_cast<double>(ticks_per_round * clients_);
  }

  /// A tick's, in each round.
  std::vector<double> milliseconds;
  /// For each client.
  double bytes_per_tick = 0;

 private:
  std::size_t clients_;
  double spent_ = 0;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// How the two teams' sight changes. Each entity belongs to one team.
enum class Hiding : std::uint8_t { nothing, half, few, by_player };

/// Moves every entity in every tick, and changes the sight of a tenth of them in each second.
template <class Types, class At>
class Crowd final : public ecs::System {
  static constexpr bool has_plans = std::same_as<Types, spies::Types>;

 public:
  Crowd(World<Types>& world, std::size_t entities, std::size_t clients, Hiding hiding)
      : world_(world), entities_(entities), clients_(static_cast<PlayerId>(clients)), hiding_(hiding) {}

  void initialize() override {
    for (PlayerId player = 1; player <= clients_; ++player) world_.join_group(player, player % 2);
    for (std::size_t at = 0; at < entities_.size(); ++at) {
      entities_[at] = {world_.game.create(At{point(), point()}), {point(), point()}};
      if constexpr (has_plans) entities_[at].entity.add(spies::Plan{});
      show(at, hiding_ != Hiding::few && at % 4 < 2);
    }
  }

  void execute() override {
    for (auto& [entity, target, is_hidden] : entities_) {
      const auto [x, y] = entity.template get<At>();
      const float distance = std::hypot(target.x - x, target.y - y);
      const float share = std::min(1.0F, 4 * world_.dt() / distance);
      entity.replace(At{x + ((target.x - x) * share), y + ((target.y - y) * share)});
      if (share == 1) target = {point(), point()};
    }
    for (changes_due_ += static_cast<double>(entities_.size()) / 10 / ticks_per_second; changes_due_ >= 1;
         --changes_due_) {
      // With few hidden, the one that was hidden last is shown again next.
      const bool repeats = hiding_ == Hiding::few && entities_[last_changed_].is_hidden;
      if (!repeats) last_changed_ = choices_.below(static_cast<std::uint32_t>(entities_.size()));
      show(last_changed_, !entities_[last_changed_].is_hidden);
    }
  }

 private:
  struct Member {
    typename Types::Game::Entity entity;
    At target;
    bool is_hidden = false;
  };

  float point() { return static_cast<float>(world_.random().between(-60, 60)); }

  void show(std::size_t at, bool is_hidden) {
    entities_[at].is_hidden = is_hidden;
    Viewers viewers = Viewers::group(at % 2);
    if (!is_hidden) viewers |= Viewers::group(1 - (at % 2));
    if (hiding_ == Hiding::by_player && is_hidden) viewers |= Viewers::player(1 + choices_.below(clients_));
    if constexpr (has_plans) {
      world_.template show<spies::Plan>(entities_[at].entity,
                                        hiding_ == Hiding::nothing ? Viewers::everyone() : viewers);
    } else if (hiding_ != Hiding::nothing) {
      world_.show(entities_[at].entity, viewers);
    }
  }

  World<Types>& world_;
  std::vector<Member> entities_;
  PlayerId clients_;
  Hiding hiding_;
  Random choices_{1};
  double changes_due_ = 0;
  std::size_t last_changed_ = 0;
};

struct Case {
  const char* name;
  Hiding hiding;
};

/// Each case is compared with the first. They take turns, so that the machine's noise falls on all alike. Says whether
/// the target is met.
template <class Types, class At>
bool measure_hiding(std::size_t clients, std::size_t entities, const std::vector<Case>& cases) {
  std::deque<Metered<Types>> scenes;
  for (const Case& each : cases) {
    scenes.emplace_back(
        [=](World<Types>& world) {
          world.systems.template add<Crowd<Types, At>>(world, entities, clients, each.hiding);
        },
        clients);
  }
  for (std::size_t round = 0; round < rounds; ++round) {
    for (Metered<Types>& scene : scenes) scene.run_round();
  }
  bool passes = true;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    std::vector<double> ratios(rounds);
    std::ranges::transform(scenes[at].milliseconds, scenes[0].milliseconds, ratios.begin(), std::divides());
    const bool misses = cases[at].hiding != Hiding::by_player && median(ratios) > max_ratio;
    fmt::print("| {} | {} | {} | {:.2f} | {:.2f}{} | {:.0f} |\n", clients, entities, cases[at].name,
               median(scenes[at].milliseconds), median(ratios), misses ? " FAILED" : "",
               scenes[at].bytes_per_tick * ticks_per_second / 1000);
    passes = passes && !misses;
  }
  return passes;
}

bool measure_hiding(std::size_t clients, std::size_t entities) {
  const bool of_entities = measure_hiding<points::Types, points::At>(clients, entities,
                                                                     {{"No entity", Hiding::nothing},
                                                                      {"Half of them", Hiding::half},
                                                                      {"Almost none", Hiding::few},
                                                                      {"Half, with exceptions", Hiding::by_player}});
  const bool of_components = measure_hiding<spies::Types, spies::At>(
      clients, entities, {{"No component", Hiding::nothing}, {"One component of half of them", Hiding::half}});
  return of_entities && of_components;
}

/// Changes a list in every tick.
class Shuffler final : public ecs::System {
 public:
  using Change = std::function<void(std::vector<bazaar::Slot>&, Random&)>;

  Shuffler(bazaar::World& world, std::uint32_t items, Change change)
      : world_(world), entity_(world.game.create(bazaar::bag_of(items))), change_(std::move(change)) {}

  void execute() override {
    entity_.patch<bazaar::Bag>([&](bazaar::Bag& bag) { change_(bag.slots, world_.random()); });
  }

 private:
  bazaar::World& world_;
  bazaar::Game::Entity entity_;
  Change change_;
};

void measure_list(std::uint32_t items) {
  using Slots = std::vector<bazaar::Slot>;
  const std::array<std::pair<const char*, Shuffler::Change>, 3> changes{{
      {"One item changes",
       [=](Slots& slots, Random& random) { slots[random.below(items)].item = random.below(1'000'000); }},
      {"The first goes, and one is added",
       [](Slots& slots, Random& random) {
         slots.erase(slots.begin());
         slots.push_back({random.below(1'000'000), 1, 1});
       }},
      {"Every item changes", [=](Slots& slots, Random& random) { slots = bazaar::bag_of(items, random()).slots; }},
  }};
  for (const auto& [name, change] : changes) {
    Metered<bazaar::Types> scene(
        [&, own = change](bazaar::World& world) { world.systems.add<Shuffler>(world, items, own); }, 1);
    for (std::size_t round = 0; round < rounds; ++round) scene.run_round();
    fmt::print("| {} | {} | {:.3f} | {:.0f} |\n", items, name, median(scene.milliseconds), scene.bytes_per_tick);
  }
}

}  // namespace

int main() {
  spdlog::set_level(spdlog::level::off);
  fmt::print("| Clients | Entities | Hidden | CPU ms a tick | Ratio | kB/s a client |\n|--:|--:|---|--:|--:|--:|\n");
  bool passes = true;
  for (const auto& [clients, entities] : {std::pair(100U, 1000U), {1000U, 1000U}, {100U, 10'000U}})
    passes = measure_hiding(clients, entities) && passes;
  fmt::print("\n| Items | In every tick | CPU ms a tick | Bytes a tick |\n|--:|---|--:|--:|\n");
  for (const std::uint32_t items : {500U, 5000U}) measure_list(items);
  return passes ? 0 : 1;
}
