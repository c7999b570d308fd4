#include "tests/simulation/scenario.hpp"

#include <deque>

#include "client-sim/core/session.hpp"
#include "server/testing/internals.hpp"
#include "tests/simulation/faults.hpp"
#include "tests/simulation/oracle.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::simulation {
namespace {

using namespace std::chrono_literals;
using State = Client::State;
using testing::Player;

constexpr float world_size = 48;
constexpr std::uint32_t max_movers = 12;

testing::VirtualNetwork::Options choose_options(Random& random) {
  return {{.world_size = world_size,
           .seed = random(),
           .cell_size = random.chance(0.5) ? 6.0F : 24.0F,
           .max_view = random.chance(0.2) ? 30.0F : 0.0F,
           .resume_time = random.chance(0.5) ? 2s : 30s,
           .max_commands_per_second = random.chance(0.2) ? 30.0 : 1000.0,
           .max_bytes_per_second = random.chance(0.3) ? 4096.0 : 1e6,
           .send_rate = random.chance(0.3) ? 7 + random.below(20) : 0},
          random.chance(0.3) ? (std::uint64_t{1} << 32U) - random.below(faulty_ticks) : 0};
}

bool follows_lines(const Client& client) { return detail::SessionAccess::of(client).data.lines.components() != 0; }

class Scenario {
 public:
  Scenario(std::uint64_t seed, Tally& tally)
      : faults_(seed, tally),
        scatter_(random_.chance(0.1) ? 150 : random_.below(20)),
        scene_(
            [this](movers::World& world) {
              movers::set_up(
                  world, {max_movers, scatter_, scatter_ % 2 == 0 ? movers::Control::shared : movers::Control::own});
              world.systems.add<OracleSystem>(world, truth_);
            },
            choose_options(random_)) {
    for (std::uint32_t count = 4 + random_.below(3); count > 0; --count) add_actor();
  }

  void run() {
    for (int tick = 0; tick < faulty_ticks; ++tick) {
      for (Actor& actor : actors_) {
        faults_.disturb(scene_, actor.player, actor.trouble_ends);
        play(actor);
      }
      scene_.tick();
      for (const Actor& actor : actors_) inspect(*actor.player.client);
    }
    settle();
  }

 private:
  struct Actor {
    Player& player;
    Time trouble_ends;
    /// By the entity, the tick of its last change. It outlives the entity, so that a return from the past shows.
    std::unordered_map<ecs::EntityId, Tick> seen;
  };

  void add_actor() {
    Actor& actor = actors_.emplace_back(Actor{scene_.connect({}, faults_.choose_link())});
    ++tally_["joins"];
    if (faults_.happens("clients of version 1", 0.25)) testing::claim_version(actor.player, 1);
    const auto verify = [this, &actor](Replica::Entity entity) {
      truth_.require(entity, entity.tick(), follows_lines(*actor.player.client));
      if (std::exchange(actor.seen[entity.id()], entity.tick()) > entity.tick())
        throw std::runtime_error("an entity went back in time");
    };
    Client& client = *actor.player.client;
    client.replica().on_add(verify).detach();
    client.replica().on_change([verify](Replica::Entity entity, auto) { verify(entity); }).detach();
    client
        .on_check([this](const Client::Check& check) {
          ++tally_["checksums"];
          if (!check.matched) throw std::runtime_error(fmt::format("a checksum differs at tick {}", check.tick));
        })
        .detach();
  }

  void play(Actor& actor) {
    Client& client = *actor.player.client;
    const auto point = [&] { return static_cast<float>(random_.between(-0.55, 0.55)) * world_size; };
    if (client.state() == State::closed) rejoin(client);
    if (client.state() == State::leaving) return;
    for (int burst = faults_.happens("bursts", 0.002) ? 40 : 0; burst > 0 || faults_.happens("clicks", 0.06); --burst) {
      const movers::MouseDown down{point(), point()};
      random_.chance(0.5) ? client.send(movers::RightMouse{}, down) : client.send(movers::LeftMouse{}, down);
    }
    if (faults_.happens("view changes", 0.02)) client.set_view(choose_view());
    if (random_.chance(0.02)) client.check();
    if (faults_.happens("leaves", 0.001)) client.leave();
  }

  Rect choose_view() {
    const auto x = static_cast<float>(random_.between(-24, 24));
    const auto y = static_cast<float>(random_.between(-24, 24));
    const auto side = static_cast<float>(random_.between(0, 60));
    return Rect::around(x, y, side, side);
  }

  void rejoin(Client& client) {
    const Reason reason = client.goodbye().reason;
    if (reason != Reason::left && reason != Reason::session_gone && reason != Reason::unreachable) {
      throw std::runtime_error("a client was closed: " + client.goodbye().text);
    }
    if (client.stats().last_applied > truth_.commands[client.welcome().player])
      throw std::runtime_error("a command was confirmed that was never applied");
    ++tally_[reason == Reason::left ? "joins" : "sessions lost"];
    client.join_anew();
  }

  void inspect(const Client& client) const {
    if (!client.replica().whole()) return;
    for (const Replica::Entity entity : client.replica().entities())
      truth_.require(entity, client.replica().tick(), follows_lines(client));
  }

  void settle() {
    for (const Actor& actor : actors_) faults_.end(actor.player);
    std::string problem;
    const auto settled = [&](const Actor& actor) {
      Client& client = *actor.player.client;
      if (client.state() == State::closed) rejoin(client);
      problem = client.state() != State::playing || client.pending_commands() != 0 ? "its commands are still waiting"
                                                                                   : scene_.difference(client);
      return problem.empty();
    };
    if (!scene_.run_until([&] { return std::ranges::all_of(actors_, settled); }, 60s))
      throw std::runtime_error("a client did not converge: " + problem);
    for (const Actor& actor : actors_) {
      const Client& client = *actor.player.client;
      if (truth_.commands[client.welcome().player] != client.stats().commands_sent)
        throw std::runtime_error("a command was lost");
      tally_["resumes"] += client.stats().reconnects;
    }
    tally_["ticks over budget"] += internals(scene_).room->traffic().throttled_ticks;
  }

  Faults faults_;
  Random& random_ = faults_.random;
  Tally& tally_ = faults_.tally;
  Truth truth_;
  std::uint32_t scatter_;
  std::deque<Actor> actors_;
  testing::Fixture<movers::Types> scene_;
};

}  // namespace

void run_seed(std::uint64_t seed, Tally& tally) { Scenario(seed, tally).run(); }

}  // namespace tickflock::simulation
