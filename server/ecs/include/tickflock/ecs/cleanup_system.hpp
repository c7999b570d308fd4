#pragma once

#include <cstddef>
#include <tickflock/ecs/component.hpp>
#include <tickflock/ecs/system.hpp>
#include <vector>

namespace tickflock::ecs {

/// In the cleanup phase, ends every component or entity of a context that is declared to last one tick.
template <class Ctx>
class CleanupSystem final : public System {
 public:
  explicit CleanupSystem(Ctx& context) {
    Ctx::for_each_type([&]<class C>() {
      constexpr Cleanup action = detail::cleanup_of<C>();
      if constexpr (action != Cleanup::none)
        rules_.push_back({context.template group<C>(), Ctx::template index_of<C>(), action});
    });
  }

  void cleanup() override {
    for (const Rule& rule : rules_) {
      for (const auto entity : rule.group) {
        if (rule.action == Cleanup::destroy_entity) {
          entity.destroy();
        } else {
          entity.remove(rule.component);
        }
      }
    }
  }

 private:
  struct Rule {
    typename Ctx::Group group;
    std::size_t component;
    Cleanup action;
  };

  std::vector<Rule> rules_;
};

}  // namespace tickflock::ecs
