#pragma once

#include <lab.hpp>
#include <vector>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {

/// Keeps every Order that the lab game receives.
class OrderLog final : public ecs::ReactiveSystem<lab::Input> {
 public:
  OrderLog(lab::Input& input, std::vector<lab::Order>& orders)
      : ReactiveSystem(input, ecs::added<lab::Order>()), orders_(orders) {}

 private:
  void execute(Batch batch) override {
    for (const Entity order : batch) orders_.push_back(order.get<lab::Order>());
  }

  std::vector<lab::Order>& orders_;
};

struct LabOrders {
  std::vector<lab::Order> orders;
};

class LabScene : public LabOrders, public Fixture<lab::Types> {
 public:
  explicit LabScene(const Options& options = world_of(1024))
      : Fixture([this](World<lab::Types>& opened) { opened.input_systems.add<OrderLog>(opened.input, orders); },
                options) {}

  [[nodiscard]] lab::Game& game() const { return world().game; }
};

}  // namespace tickflock::testing
