// Random operations on the ECS and on a model that recomputes everything from scratch.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>
#include <tickflock/ecs.hpp>

namespace tickflock::ecs {
namespace {

template <int N>
struct Number {
  int value;
};
using World = Context<"World", Number<0>, Number<1>, Number<2>, Number<3>>;
using Ids = std::set<std::uint64_t>;

/// Bits of components.
struct Mask {
  unsigned all, any, none;

  [[nodiscard]] World::Matcher matcher() const {
    const auto indices = [](unsigned bits) {
      std::vector<std::size_t> set;
      detail::for_each_bit(bits, [&](std::size_t at) { set.push_back(at); });
      return set;
    };
    return {indices(all), indices(any), indices(none)};
  }
};

class Model {
 public:
  struct Watch {
    Mask mask;
    bool on_added, on_removed;
    Ids members, collected;
  };

  [[nodiscard]] bool matches(std::uint64_t id, const Mask& mask) const {
    unsigned has = 0;
    for (const auto& [component, value] : values.at(id)) has |= 1U << component;
    return (has & mask.all) == mask.all && (has & mask.none) == 0 && (mask.any == 0 || (has & mask.any) != 0);
  }

  void changed(std::uint64_t id, unsigned component, bool replaced, bool dying = false) {
    for (Watch& watch : watches) {
      if ((((watch.mask.all | watch.mask.any | watch.mask.none) >> component) & 1U) == 0) continue;
      const bool was = watch.members.contains(id);
      const bool is = matches(id, watch.mask) && (was || !dying);
      if ((is && !was && watch.on_added) || (was && !is && watch.on_removed) || (is && replaced))
        watch.collected.insert(id);
      if (is) {
        watch.members.insert(id);
      } else {
        watch.members.erase(id);
      }
    }
  }

  void destroy(std::uint64_t id) {
    while (!values[id].empty()) changed(id, values[id].extract(values[id].begin()).key(), false, true);
    values.erase(id);
  }

  std::map<std::uint64_t, std::map<unsigned, int>> values;
  std::vector<Watch> watches;
};

template <class Entities>
Ids ids_of(const Entities& entities) {
  Ids ids;
  for (const World::Entity entity : entities) ids.insert(entity.creation_index());
  return ids;
}

unsigned pick(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, static_cast<unsigned>(count)));
}

class Pair {
 public:
  void step() {
    const unsigned choice = pick(20);
    if (choice < 3 || handles_.empty()) {
      // Now and then enough to cross a word of the bitsets.
      for (unsigned count = choice == 0 ? 30 : 1; count > 0; --count)
        model_.values[handles_.emplace_back(world_.create()).creation_index()];
    } else if (choice == 3) {
      watch();
    } else if (choice == 4 && !collectors_.empty()) {
      const unsigned at = pick(collectors_.size());
      Ids drained;
      collectors_[at]->drain([&](World::Batch batch) { drained = ids_of(batch); });
      RC_ASSERT(drained == std::exchange(model_.watches[at].collected, {}));
    } else {
      change(choice);
    }
  }

  void compare() {
    Ids retained;
    for (std::size_t at = 0; at < collectors_.size(); ++at) {
      const Model::Watch& watch = model_.watches[at];
      RC_ASSERT(ids_of(world_.group(watch.mask.matcher())) == watch.members);
      RC_ASSERT(ids_of(collectors_[at]->to_vector()) == watch.collected);
      std::ranges::copy_if(watch.collected, std::inserter(retained, retained.end()),
                           [&](auto id) { return !model_.values.contains(id); });
    }
    RC_ASSERT(world_.retained_count() == retained.size());
    std::map<std::uint64_t, std::map<unsigned, int>> values;
    std::map<int, Ids> by_key;
    for (const World::Entity entity : world_.entities()) {
      auto& own = values[entity.creation_index()];
      World::for_each_type([&]<class C>() {
        if (entity.has<C>()) own[World::index_of<C>()] = entity.get<C>().value;
      });
      if (own.contains(0)) by_key[own[0]].insert(entity.creation_index());
    }
    RC_ASSERT(values == model_.values);
    for (int key = 0; key < 3; ++key) RC_ASSERT(ids_of(index_.find(key)) == by_key[key]);
  }

 private:
  void watch() {
    const unsigned events = 1 + pick(3);
    const auto few = [](unsigned among) { return among & pick(16); };
    Model::Watch watch{{few(few(15)), few(few(15)), few(few(few(15)))}, (events & 1U) != 0, (events & 2U) != 0, {}, {}};
    if (watch.mask.all == 0 && watch.mask.any == 0) watch.mask.all = 1;
    for (const auto& [id, values] : model_.values) {
      if (model_.matches(id, watch.mask)) watch.members.insert(id);
    }
    World::Trigger trigger = added(watch.mask.matcher());
    std::tie(trigger.on_added, trigger.on_removed) = std::tie(watch.on_added, watch.on_removed);
    collectors_.push_back(std::make_unique<Collector<World>>(world_, std::vector{trigger}));
    model_.watches.push_back(watch);
  }

  void change(unsigned choice) {
    // Mostly a few, so that they gather components; stale handles are among them.
    const std::uint64_t id = (std::uint64_t{pick(8)} * 37) % handles_.size();
    const World::Entity entity = handles_[id];
    const unsigned component = pick(4);
    const auto value = static_cast<int>(pick(3));
    const bool alive = model_.values.contains(id);
    const bool had = alive && model_.values[id].contains(component);
    const bool allowed = alive && (choice < 6 || choice >= 13 || (choice < 9) == had);
    const auto act = [&] {
      World::for_each_type([&]<class C>() {
        if (World::index_of<C>() != component) return;
        if (choice < 6) return entity.destroy();
        choice < 9 ? entity.remove<C>() : choice < 13 ? entity.add(C{value}) : entity.replace(C{value});
      });
    };
    if (!allowed) {
      RC_ASSERT_THROWS_AS(act(), Error);
      return;
    }
    act();
    if (choice < 6) {
      model_.destroy(id);
      return;
    }
    model_.values[id][component] = value;
    if (choice < 9) model_.values[id].erase(component);
    model_.changed(id, component, had && choice >= 13);
  }

  World world_;
  Index<World, &Number<0>::value> index_{world_};
  std::vector<World::Entity> handles_;
  std::vector<std::unique_ptr<Collector<World>>> collectors_;
  Model model_;
};

RC_GTEST_PROP(EcsModel, RandomOperationsAgreeWithANaiveModel, ()) {
  Pair pair;
  for (unsigned steps = pick(200); steps > 0; --steps) {
    pair.step();
    pair.compare();
  }
}

}  // namespace
}  // namespace tickflock::ecs
