#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <tickflock/ecs.hpp>

namespace tickflock::ecs::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Health {
  int points;
  friend std::ostream& operator<<(std::ostream& out, const Health& health) { return out << health.points; }
};
struct Name {
  std::string text;
};
struct Resource {
  std::shared_ptr<int> held;
};
struct Frozen {};
struct Hit {
  static constexpr auto cleanup = Cleanup::remove_component;
};
struct Score {
  static constexpr bool unique = true;
  int points;
};
struct Paused {
  static constexpr bool unique = true;
};

using Game = Context<"Game", Health, Name, Resource, Frozen, Hit, Score, Paused>;
using Ui = Context<"Ui", Name>;
using GameEntity = Game::Entity;

template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tickflock::ecs::test
