#pragma once

#include <bazaar.hpp>
#include <tickflock/world.hpp>

namespace bazaar {

using World = tickflock::World<Types>;
namespace wares = goods::common;

/// With something in every field.
inline Stall full_stall() {
  return {.names = {"ada", "", "böb"},
          .friends = {{7}, {}},
          .wares = {wares::Ware(std::in_place_index<1>, wares::Sword{9, "edge"}), wares::Ware(), wares::Potion{},
                    wares::Vec3{1, 2, 3}, wares::Ware(std::in_place_index<4>), std::string("note")},
          .best = wares::Vec3{4, 5, 6},
          .sign = {"sale", 2.25},
          .signs = {{}, {"zero", 0}},
          .price = 0,
          .grid = {{1, 2, 3, 4}, {{{1, 2, 3}, {-1, -2, -3}}}},
          .tree = {1, {{2}, {3, {{4}}}}, wares::Node{5}},
          .open = {true, false, true},
          .marks = wares::Mark::Stolen | wares::Mark::Blessed,
          .rarities = {wares::Rarity::Rare, wares::Rarity::Common},
          .motto = "",
          .door = wares::Vec3{1, 0.25F, 3},
          .banner = Sign{"open"}};
}

/// Its slots all differ.
inline Bag bag_of(std::uint32_t slots, std::uint64_t seed = 1) {
  tickflock::Random random(seed);
  Bag bag;
  for (std::uint32_t at = 0; at < slots; ++at)
    bag.slots.push_back({random.below(1'000'000), static_cast<std::uint16_t>(random.below(100)), 0.5F});
  return bag;
}

/// A tree that is this many tables deep.
inline wares::Node chain_of(unsigned depth) {
  wares::Node node;
  while (--depth > 0) node = {.next = std::move(node)};
  return node;
}

/// Sets up the stall of each offer, and answers with a receipt for it.
class OfferSystem final : public tickflock::ecs::ReactiveSystem<Input> {
 public:
  explicit OfferSystem(World& world) : ReactiveSystem(world.input, tickflock::ecs::added<Offer>()), world_(world) {}

 private:
  void execute(Batch commands) override {
    for (const Entity command : commands) {
      const Offer& offer = command.get<Offer>();
      world_.game.create(offer.stall,
                         bag_of(static_cast<std::uint32_t>(offer.numbers.empty() ? 0 : offer.numbers[0]) % 20'000));
      world_.send(command.get<tickflock::Sender>().player,
                  Receipt{offer.stall, "marks " + std::to_string(static_cast<int>(offer.marks))});
    }
  }

  World& world_;
};

inline void set_up(World& world) { world.input_systems.add<OfferSystem>(world); }

}  // namespace bazaar
