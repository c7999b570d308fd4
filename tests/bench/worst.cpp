// ./dev bench worst: what the worst cases cost, at a size and at ten times that size.
#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <movers_game.hpp>
#include <thread>
#include <tickflock/testing.hpp>

#include "server/host/scheduler/rooms.hpp"
#include "server/testing/internals.hpp"
#include "tests/bench/thread_time.hpp"

namespace {

using namespace std::chrono_literals;
using namespace tickflock;
using bench::thread_milliseconds;

constexpr std::size_t growth = 10;
constexpr double max_growth_in_cost = 12;
constexpr std::size_t rounds = 5;

/// A real room finds its memory out of the caches at each tick, since it has slept or others have run meanwhile. Here
/// the clients share its process, and would push out only a large room's. So every room's is pushed out, whatever its
/// size.
void empty_the_caches() {
  static std::vector<std::uint64_t> filler(std::size_t{128} << 17U);
  for (std::size_t at = 0; at < filler.size(); at += 8) ++filler[at];
}

/// A virtual machine can take over twice as long to supply a page that it has not used lately, and only a large run
/// would need those. So freed memory stays in the process, and after the first round no run waits for a page.
void keep_freed_memory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): before any thread starts
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  // NOLINTEND(concurrency-mt-unsafe)
}

/// The mover game on the virtual network, with a meter on what the room itself does. Clients do not decode.
class Scene : public testing::Fixture<movers::Types> {
 public:
  Scene(float world_size, std::size_t scatter)
      : Fixture([=](movers::World& world) { movers::set_up(world, {.scatter = static_cast<std::uint32_t>(scatter)}); },
                {.settings = {.world_size = world_size, .max_clients = 100'000, .max_room_players = 100'000}}) {
    auto& inside = internals(*this);
    inside.tick_room = metered(inside.tick_room);
    inside.admit = metered(inside.admit);
    inside.tick_room = [this, tick = inside.tick_room] {
      if (measuring_) empty_the_caches();
      tick();
    };
  }

  void add_players(std::size_t count, std::optional<Rect> view = std::nullopt, const LinkConditions& link = {}) {
    for (std::size_t made = 0; made < count; ++made) players.push_back(&connect({.view = view, .decode = false}, link));
    const auto all_playing = [&] {
      return std::ranges::all_of(players,
                                 [](auto* player) { return player->client->state() == Client::State::playing; });
    };
    if (!run_until(all_playing)) throw std::runtime_error("the clients did not join");
  }

  /// The room's CPU time during `work`.
  double milliseconds_of(const std::function<void()>& work) {
    spent_ = 0;
    measuring_ = true;
    empty_the_caches();
    work();
    measuring_ = false;
    return spent_;
  }

  std::vector<testing::Player*> players;

 private:
  template <class... Arguments>
  std::function<void(Arguments...)> metered(std::function<void(Arguments...)> step) {
    return [this, step](Arguments... arguments) {
      const double start = thread_milliseconds();
      step(std::forward<Arguments>(arguments)...);
      spent_ += thread_milliseconds() - start;
    };
  }

  double spent_ = 0;
  bool measuring_ = false;
};

/// Keeps the density of 100,000 movers in a world of 4,096.
float world_for(std::size_t movers) { return 4096 * std::sqrt(static_cast<float>(movers) / 100'000); }

double join_crowd(std::size_t clients) {
  Scene scene(4096, 0);
  return scene.milliseconds_of([&] { scene.add_players(clients); });
}

/// All time out in one tick. That tick is measured, and those after it until their views are freed.
double drop(Scene& scene) {
  for (testing::Player* player : scene.players) player->path->blackout = player->frozen = true;
  scene.run(protocol::connection_timeout - 300ms);
  const host::Room& room = *internals(scene).room;
  double spent = 0;
  while (room.connected() == scene.players.size()) spent = scene.milliseconds_of([&] { scene.tick(); });
  while (room.connected() + room.departed() != 0) spent += scene.milliseconds_of([&] { scene.tick(); });
  return spent;
}

double drop_crowd(std::size_t clients) {
  Scene scene(4096, 0);
  scene.add_players(clients);
  return drop(scene);
}

/// One to a tick, as a real room admits joins that cost this much.
double join_large_world(std::size_t movers) {
  Scene scene(world_for(movers), movers);
  return scene.milliseconds_of([&] {
    for (int count = 0; count < 10; ++count) scene.add_players(1);
  });
}

double drop_from_large_world(std::size_t movers) {
  Scene scene(world_for(movers), movers);
  scene.add_players(10);
  return drop(scene);
}

double slow_links(std::size_t movers) {
  constexpr int clients = 10;
  constexpr int ticks = 90;
  Scene scene(world_for(movers), movers);
  // One after another, so that no two are sent the same block in one tick.
  for (int count = 0; count < clients; ++count, scene.tick(3))
    scene.add_players(1, std::nullopt, {.latency = 20ms, .bits_per_second = 512'000});
  return scene.milliseconds_of([&] { scene.tick(ticks); }) / clients / ticks;
}

/// Each jumps between the whole world and a corner of it, ten times.
double move_views(std::size_t clients) {
  Scene scene(4096, 20);
  scene.add_players(clients);
  return scene.milliseconds_of([&] {
    for (int jump = 0; jump < 10; ++jump, scene.tick()) {
      for (testing::Player* player : scene.players)
        player->client->set_view(jump % 2 == 0 ? Rect{0, 0, 96, 96} : Rect{-2048, -2048, 2048, 2048});
    }
  });
}

/// A thousand movers enter empty cells in each of 30 ticks, far from every view.
double cross_cells(std::size_t clients) {
  Scene scene(4096, 1000);
  scene.add_players(clients, Rect{-2048, -2048, -2000, -2000});
  return scene.milliseconds_of([&] {
    for (int jump = 0; jump < 30; ++jump, scene.tick()) {
      for (const auto mover : scene.world().game.entities())
        mover.patch<movers::Position>(
            [&](auto& position) { position.x = std::abs(position.x) + (jump % 2 == 0 ? 64.0F : -64.0F); });
    }
  });
}

double clear_a_pile(std::size_t movers) {
  Scene scene(1, movers);
  scene.world().game.destroy_all();
  return scene.milliseconds_of([&] { scene.tick(); });
}

/// A client that never answers, so that its room stays open.
class Silent final : public host::Transport {
  std::optional<Packet> receive() override { return std::nullopt; }
  void send(Bytes /*packet*/) override {}
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] std::string describe() const override { return "silent"; }
};

struct Opening {
  /// The CPU time that building the rooms took.
  double milliseconds = 0;
  Duration longest_gap_of_main{};
};

/// All at once, on the real clock and two threads.
Opening open_rooms(std::size_t count) {
  const auto game = detail::define_game<movers::Types>([](auto& world) { movers::set_up(world, {.scatter = 19'800}); });
  host::Counters counters;
  std::atomic<double> building = 0;
  const auto open = [&](const std::string& name, const host::RoomPlan& plan) {
    const double start = thread_milliseconds();
    auto room = std::make_unique<host::Room>(game, RoomSettings{.world_size = 256},
                                             host::Room::Start{.name = name, .plan = plan}, counters);
    if (name != host::main_room) building += thread_milliseconds() - start;
    return room;
  };
  host::Rooms rooms(
      {.schema = *game.schema, .settings = {.max_clients = count}, .limits = {count + 1}, .threads = 2, .open = open},
      counters);
  for (std::size_t room = 0; room < count; ++room)
    rooms.admit({.room = fmt::format("room-{}", room)}, std::make_unique<Silent>());
  Duration longest_gap{};
  for (; counters.sessions < count; std::this_thread::sleep_for(2ms))
    longest_gap = std::max(longest_gap, Clock::now() - *rooms.statuses().front().last_tick);
  return {building, longest_gap};
}

bool main_keeps_its_ticks() {
  // Any longer, and it would have to skip some.
  constexpr auto max_gap = Duration(1s) / 30 * host::TickSchedule::max_catch_up_ticks;
  constexpr std::size_t rooms = 200;
  Duration longest{};
  for (std::size_t round = 0; round < rounds; ++round)
    longest = std::max(longest, open_rooms(rooms).longest_gap_of_main);
  fmt::print("While {} rooms opened, main waited at most {:.0f} ms between two ticks.{}\n\n", rooms,
             to_milliseconds(longest), longest <= max_gap ? "" : " FAILED");
  static_cast<void>(std::fflush(stdout));
  return longest <= max_gap;
}

/// keep_freed_memory() makes all threads share one heap and its lock, and cannot follow threads that have had their
/// own. So a check that needs the server's usual heaps runs in another process.
bool passes_in_a_child(bool (*check)()) {
  const pid_t child = fork();
  if (child == 0) std::_Exit(check() ? 0 : 1);
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

struct Case {
  const char* name;
  const char* of_what;
  std::size_t size;
  double (*milliseconds)(std::size_t size);
  /// At the smaller size; 0 is no target.
  double max_milliseconds = 0;
};

const std::array cases{
    Case{"join an empty world", "clients", 500, join_crowd},
    Case{"drop from an empty world", "clients", 500, drop_crowd, 5},
    Case{"move a view", "clients", 500, move_views},
    Case{"cross cells unseen", "clients", 500, cross_cells},
    Case{"ten join, seeing everything", "movers", 100'000, join_large_world},
    Case{"ten drop, seeing everything", "movers", 100'000, drop_from_large_world},
    Case{"one tick of a slow link", "movers", 100'000, slow_links, 0.1},
    Case{"clear a pile", "movers", 100'000, clear_a_pile},
    Case{"open rooms", "rooms", 20, [](std::size_t count) { return open_rooms(count).milliseconds; }},
};

struct Round {
  double small = 0, large = 0;

  [[nodiscard]] double ratio() const { return large / small; }
};

/// One large run, with ten small ones around it. A shared machine's speed drifts, and this way both sizes run for as
/// long and over the same span of time. A single short run could find a quiet moment that no long one can.
Round run_round(const Case& each) {
  Round round;
  for (std::size_t done = 0; done < growth; ++done) {
    if (done == growth / 2) round.large = each.milliseconds(each.size * growth);
    round.small += each.milliseconds(each.size) / growth;
  }
  return round;
}

bool measure(const Case& each) {
  std::array<Round, rounds> all;
  for (Round& round : all) round = run_round(each);
  std::ranges::sort(all, {}, &Round::ratio);
  const Round median = all[rounds / 2];
  const bool meets_target = each.max_milliseconds == 0 || median.small <= each.max_milliseconds;
  const bool passes = meets_target && median.ratio() <= max_growth_in_cost;
  fmt::print("| {} | {} {} | {:.3g} | {:.4g} | {:.1f}{} | {:.1f} to {:.1f} |\n", each.name, each.size, each.of_what,
             median.small, median.large, median.ratio(), passes ? "" : " FAILED", all.front().ratio(),
             all.back().ratio());
  static_cast<void>(std::fflush(stdout));
  return passes;
}

}  // namespace

/// An argument picks the cases whose names begin with it.
int main(int argc, char** argv) {
  spdlog::set_level(spdlog::level::off);
  const auto is_picked = [&](std::string_view name) { return argc < 2 || name.starts_with(argv[1]); };
  std::vector<bool> results;
  if (is_picked("open rooms")) results.push_back(passes_in_a_child(main_keeps_its_ticks));
  keep_freed_memory();
  fmt::print("| Case | Size | CPU ms | At 10 times the size | Ratio | In all rounds |\n|---|--:|--:|--:|--:|--:|\n");
  for (const Case& each : cases) {
    if (is_picked(each.name)) results.push_back(measure(each));
  }
  return !results.empty() && std::ranges::count(results, false) == 0 ? 0 : 1;
}
