#include <fmt/core.h>

#include <deque>
#include <tickflock/testing.hpp>

#include "tests/simulation/faults.hpp"
#include "tests/support/bazaar_game.hpp"

namespace tickflock::simulation {
namespace {

using namespace std::chrono_literals;
using namespace bazaar;

/// A set of viewers, or what one player counts as. The first bits are groups, and the next are the first players.
/// The oracle keeps its own, so that it shares no rule with the engine.
using Mask = std::uint32_t;
constexpr unsigned group_count = 3, named_players = 4;
constexpr Mask all_viewers = ~0U, anyone = 1U << 31U;

Viewers viewers_in(Mask mask) {
  Viewers viewers = mask == all_viewers ? Viewers::everyone() : Viewers::nobody();
  for (unsigned bit = 0; bit < group_count + named_players; ++bit) {
    if (((mask >> bit) & 1U) != 0)
      viewers |= bit < group_count ? Viewers::group(bit) : Viewers::player(bit - group_count + 1);
  }
  return viewers;
}

/// What a client can hold of an entity.
struct Goods {
  std::optional<Place> place;
  std::optional<Bag> bag;
  std::optional<Plan> plan;
  std::optional<Diary> diary;
  std::optional<Ledger> ledger;
  friend bool operator==(const Goods&, const Goods&) = default;

  /// For both an ECS entity and a replica's.
  static Goods of(auto entity) {
    Goods goods;
    const auto read = [&]<class C>(std::optional<C>& component) {
      if (entity.template has<C>()) component = entity.template get<C>();
    };
    read(goods.place), read(goods.bag), read(goods.plan), read(goods.diary), read(goods.ledger);
    return goods;
  }
};

struct Trader {
  Goods goods;
  PlayerId owner = 0;
  Mask shown = all_viewers, plan_shown = 0, diary_shown = 0;
};

/// Each value by the tick from which it held.
template <class T>
T at_tick(const std::map<Tick, T>& history, Tick tick, const T& before) {
  const auto later = history.upper_bound(tick);
  return later == history.begin() ? before : std::prev(later)->second;
}

class Trading {
 public:
  Trading(std::uint64_t seed, Tally& tally) : faults_(seed, tally), server_([](bazaar::World&) {}, choose_options()) {
    for (int count = 0; count < 3; ++count) add_actor();
    for (int count = 0; count < 8; ++count) entities_.push_back(create());
  }

  void run() {
    for (int tick = 0; tick < faulty_ticks; ++tick, server_.tick()) {
      for (Actor& actor : actors_) {
        faults_.disturb(server_, actor.player, actor.trouble_ends);
        play(*actor.player.client);
      }
      change(entities_[random_.below(static_cast<std::uint32_t>(entities_.size()))]);
    }
    for (const Actor& actor : actors_) faults_.end(actor.player);
    for (const Actor& actor : actors_) settle(*actor.player.client);
  }

 private:
  struct Actor {
    testing::Player& player;
    Time trouble_ends;
    std::unordered_map<ecs::EntityId, Tick> seen;
  };

  testing::VirtualNetwork::Options choose_options() {
    return {{.world_size = 48,
             .seed = random_(),
             .cell_size = random_.chance(0.5) ? 6.0F : 24.0F,
             .resume_time = random_.chance(0.5) ? 2s : 30s,
             .max_bytes_per_second = random_.chance(0.3) ? 8192.0 : 1e6},
            random_.chance(0.3) ? (std::uint64_t{1} << 32U) - random_.below(faulty_ticks) : 0};
  }

  void add_actor() {
    Actor& actor = actors_.emplace_back(Actor{server_.connect({}, faults_.choose_link())});
    Client& client = *actor.player.client;
    const auto verify = [this, &actor, &client](Replica::Entity entity) {
      require(client, entity, entity.tick());
      if (std::exchange(actor.seen[entity.id()], entity.tick()) > entity.tick())
        throw std::runtime_error("a trader went back in time");
    };
    client.replica().on_add(verify).detach();
    client.replica().on_change([verify](Replica::Entity entity, auto) { verify(entity); }).detach();
    client
        .on_check([this, &client](const Client::Check& check) {
          if (!check.matched)
            throw std::runtime_error(fmt::format("a trader's checksum differs at tick {}", check.tick));
          for (const Replica::Entity entity : client.replica().entities()) require(client, entity, check.tick);
        })
        .detach();
  }

  /// Throws unless the entity is exactly what this player might see of it at that tick.
  void require(const Client& client, Replica::Entity entity, Tick tick) {
    const PlayerId player = client.welcome().player;
    const Mask own = anyone | at_tick(groups_[player], tick, Mask{0}) |
                     (player <= named_players ? 1U << (group_count + player - 1) : 0);
    Trader truth = at_tick(lives_[entity.id()], tick, {.shown = 0});
    if ((truth.plan_shown & own) == 0) truth.goods.plan.reset();
    if ((truth.diary_shown & own) == 0) truth.goods.diary.reset();
    if (truth.owner != player) truth.goods.ledger.reset();
    if ((truth.shown & own) == 0 || truth.goods != Goods::of(entity)) {
      throw std::runtime_error(
          fmt::format("player {} holds what entity {} did not show them at tick {}", player, entity.id().value, tick));
    }
  }

  // In whole numbers, which need no rounding.
  float coordinate() { return static_cast<float>(random_.below(52)) - 26; }
  Mask choose_viewers() {
    return random_.chance(0.3) ? all_viewers : random_.below(1U << (group_count + named_players)) & random_.below(128);
  }
  [[nodiscard]] Tick next_tick() const { return server_.world().tick() + 1; }

  Game::Entity create() {
    const auto entity =
        server_.world().game.create(Owner{1 + random_.below(3)}, Place{{coordinate(), 0, coordinate()}});
    lives_[entity.id()][next_tick()] = {Goods::of(entity), entity.get<Owner>().player};
    return entity;
  }

  template <class C, class Item, class Make>
  void change_list(Game::Entity entity, std::vector<Item> C::* list, std::uint32_t limit, Make make) {
    C value = entity.has<C>() ? entity.get<C>() : C();
    std::vector<Item>& items = value.*list;
    const auto place = [&] { return items.begin() + random_.below(static_cast<std::uint32_t>(items.size())); };
    if (items.empty() || faults_.happens("lists made anew", 0.05)) {
      items.resize(random_.below(random_.chance(0.3) ? limit : 10));
      std::ranges::generate(items, make);
    } else if (faults_.happens("items changed", 0.5)) {
      *place() = make();
    } else if (items.size() < limit && faults_.happens("items added", 0.5)) {
      items.insert(place(), make());
    } else {
      items.erase(place());
    }
    entity.replace(std::move(value));
    if (random_.chance(0.05)) entity.remove<C>();
  }

  void change(Game::Entity& entity) {
    bazaar::World& world = server_.world();
    Trader now = lives_[entity.id()].rbegin()->second;
    const auto number = [&] { return static_cast<int>(random_.below(100'000)); };
    if (random_.chance(0.4)) entity.replace(Place{{coordinate(), 0, coordinate()}});
    if (random_.chance(0.02)) world.teleport(entity);
    if (random_.chance(0.4)) change_list(entity, &Bag::slots, 400, [&] { return Slot{random_.below(100'000), 1, 2}; });
    if (random_.chance(0.2)) change_list(entity, &Plan::steps, 40, [&] { return static_cast<std::uint8_t>(number()); });
    if (entity.id().slot() % 3 == 0 && random_.chance(0.2)) change_list(entity, &Diary::entries, 600, number);
    if (entity.id().slot() % 4 == 0 && random_.chance(0.2)) change_list(entity, &Ledger::entries, 600, number);
    if (random_.chance(0.05)) entity.replace(Owner{now.owner = 1 + random_.below(3)});
    if (faults_.happens("entities shown anew", 0.1)) world.show(entity, viewers_in(now.shown = choose_viewers()));
    if (faults_.happens("components shown anew", 0.15))
      world.show<Plan>(entity, viewers_in(now.plan_shown = choose_viewers()));
    if (faults_.happens("components shown anew", 0.1))
      world.show<Diary>(entity, viewers_in(now.diary_shown = choose_viewers()));
    now.goods = Goods::of(entity);
    const bool ends = random_.chance(0.01);
    lives_[entity.id()][next_tick()] = ends ? Trader{.shown = 0} : std::move(now);
    if (ends) std::exchange(entity, create()).destroy();
  }

  void play(Client& client) {
    rejoin_if_closed(client);
    const Rect view = Rect::around(coordinate(), coordinate(), 30, 30);
    if (random_.chance(0.02)) client.set_view(view);
    if (random_.chance(0.05)) client.check();
    if (client.state() != Client::State::playing) return;
    bazaar::World& world = server_.world();
    const PlayerId player = client.welcome().player;
    if (faults_.happens("views set by the game", 0.005)) world.set_view(player, view);
    if (faults_.happens("views attached", 0.005)) world.attach_view(player, entities_[0], 20, 20);
    if (random_.chance(0.01)) world.release_view(player);
    if (!faults_.happens("group changes", 0.03)) return;
    const GroupId group = random_.below(group_count);
    const Mask groups = at_tick(groups_[player], next_tick(), Mask{0}) ^ (1U << group);
    ((groups >> group) & 1U) != 0 ? world.join_group(player, group) : world.leave_group(player, group);
    groups_[player][next_tick()] = groups;
  }

  static void rejoin_if_closed(Client& client) {
    if (client.state() != Client::State::closed) return;
    const Reason reason = client.goodbye().reason;
    if (reason != Reason::session_gone && reason != Reason::unreachable)
      throw std::runtime_error("a trader was closed: " + client.goodbye().text);
    client.join_anew();
  }

  void settle(Client& client) {
    const auto has_converged = [&] {
      rejoin_if_closed(client);
      return client.state() == Client::State::playing && server_.difference(client).empty();
    };
    if (!server_.run_until(has_converged, 60s))
      throw std::runtime_error("a trader did not converge: " + server_.difference(client));
  }

  Faults faults_;
  Random& random_ = faults_.random;
  std::unordered_map<ecs::EntityId, std::map<Tick, Trader>> lives_;
  std::map<PlayerId, std::map<Tick, Mask>> groups_;
  std::deque<Actor> actors_;
  testing::Fixture<Types> server_;
  std::vector<Game::Entity> entities_;
};

}  // namespace

void run_trading_seed(std::uint64_t seed, Tally& tally) { Trading(seed, tally).run(); }

}  // namespace tickflock::simulation
