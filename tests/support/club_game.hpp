#pragma once

#include <club.hpp>
#include <string>
#include <tickflock/world.hpp>

namespace club {

using World = tickflock::World<Types>;

/// Makes an entity of each input, as a line such as "1 joined", so that saves and replays are checked against them all.
class ListenSystem final : public tickflock::ecs::ReactiveSystem<Input> {
 public:
  explicit ListenSystem(World& world)
      : ReactiveSystem(world.input, tickflock::ecs::added<tickflock::Sender>()), world_(world) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const tickflock::PlayerId player = input.get<tickflock::Sender>().player;
      world_.game.create(Heard{std::to_string(player) + " " + describe(input)});
      if (!input.has<Badge>()) continue;
      world_.game.create(Member{player});
      if (!input.get<Badge>().query.empty()) world_.start_job(Lookup{input.get<Badge>().query}, player);
    }
  }

  static std::string describe(Entity input) {
    using namespace tickflock;
    if (input.has<PlayerJoined>()) return describe_join(input.get<PlayerJoined>(), input.get<Badge>());
    if (input.has<PlayerLeft>()) return "left";
    if (input.has<PlayerDropped>()) return "dropped";
    if (input.has<PlayerResumed>()) return "resumed";
    if (input.has<PlayerRoundTrip>()) return "ping " + std::to_string(input.get<PlayerRoundTrip>().milliseconds);
    if (input.has<Say>()) return "said " + input.get<Say>().text;
    constexpr std::array outcomes{"done", "failed", "timed out", "interrupted"};
    const auto& end = input.get<JobEnded>();
    std::string text = (input.has<Lookup>() ? input.get<Lookup>().query : "jot") + " " +
                       outcomes.at(static_cast<std::size_t>(end.outcome));
    if (input.has<Found>()) text += " " + std::to_string(input.get<Found>().score);
    return end.outcome == JobEnded::Outcome::failed ? text + ": " + end.error : text;
  }

  static std::string describe_join(const tickflock::PlayerJoined& joined, const Badge& badge) {
    std::string text = joined.spectator ? "watches" : "joined";
    if (!joined.account.empty()) text += " as " + joined.account;
    if (!badge.name.empty()) text += " named " + badge.name;
    if (joined.claims.contains("tier")) text += " of tier " + joined.claims.at("tier");
    return joined.party != 0 ? text + " in a party" : text;
  }

  World& world_;
};

class MatchSystem final : public tickflock::ecs::System {
 public:
  explicit MatchSystem(World& world) : world_(world), setup_(world.options<Setup>()) {}

  void execute() override {
    if (setup_.match_ticks == 0) return;
    const tickflock::Tick into_match = world_.tick() % setup_.match_ticks;
    if (into_match == 0) world_.set_match_running(false);
    world_.set_match_running(true);
    if (into_match == setup_.match_ticks / 2 && !setup_.next.empty()) world_.send_to_room({1}, {.room = setup_.next});
  }

 private:
  World& world_;
  Setup setup_;
};

inline void set_up(World& world, const tickflock::SessionPolicy& policy) {
  const auto setup = world.options<Setup>();
  world.set_policy(policy);
  world.set_capacity(setup.seats);
  world.check_joins<Badge>([setup](const tickflock::PlayerJoined& joined, const Badge& badge) -> std::string {
    if (std::ranges::count(setup.banned, joined.account) != 0) return "you are banned";
    if (joined.claims.contains("tier") && joined.claims.at("tier") == "trial") return "trials are over";
    return badge.level < 0 ? "your level is too low" : "";
  });
  world.input_systems.add<ListenSystem>(world);
  world.systems.add<MatchSystem>(world);
}

}  // namespace club
