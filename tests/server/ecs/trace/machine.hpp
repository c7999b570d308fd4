#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tickflock/ecs.hpp>
#include <vector>

// Performs the operations of an Entitas trace through the public API. traces/README.md gives the format.
namespace trace {

namespace ecs = tickflock::ecs;

template <char Letter>
struct Int {
  int value;
};
template <char Letter>
struct Flag {};

inline constexpr std::string_view letters = "abcdexy";
using Context = ecs::Context<"Trace", Int<'a'>, Int<'b'>, Int<'c'>, Int<'d'>, Int<'e'>, Flag<'x'>, Flag<'y'>>;
using Entity = Context::Entity;
using Words = std::vector<std::string>;

Words split(const std::string& text, const std::string& separator);

/// Calls `visit.operator()<C>()` for the component with this letter.
template <class Visit>
void with_component(char letter, Visit&& visit) {
  if (letters.find(letter) == std::string_view::npos) throw std::runtime_error(std::string("no component ") + letter);
  Context::for_each_type([&]<class C>() {
    if (letters[Context::index_of<C>()] == letter) visit.template operator()<C>();
  });
}

class Machine {
 public:
  Machine();

  /// Returns the lines that the operation prints. Throws std::exception if it is not one.
  Words perform(const std::string& line);

 private:
  /// A system's phases, which are declared one by one.
  using Phases = std::map<std::string, std::function<void()>>;
  template <class Base>
  class Scripted;
  class Reactive;

  struct Switchable {
    std::function<void()> activate, deactivate, clear;
  };

  // entities.cpp
  void run(const Words& words);
  bool change_entity(const Words& words);
  bool change_context(const Words& words);
  bool query(const Words& words);
  [[nodiscard]] Entity entity(const std::string& name) const;
  void print(std::string line) { output_.push_back(std::move(line)); }
  static std::string ids(const auto& entities);
  static std::string components(Entity entity);

  // declarations.cpp
  bool declare(const Words& words, const Words& actions);
  void declare_group(const std::string& name, const std::string& mask);
  void watch(const std::string& name);
  void declare_index(const std::string& name, bool primary, const std::string& group);
  void declare_system(const Words& words, const Words& actions);
  void adopt(const std::string& name, std::unique_ptr<ecs::System> system);
  [[nodiscard]] std::vector<Context::Trigger> triggers(const std::string& list) const;
  void act(const Words& actions, const std::vector<Entity>& entities);

  Context context_;
  std::vector<Entity> named_;
  Entity current_, last_created_;
  Words output_;
  std::vector<std::pair<std::string, Context::Group>> groups_;
  std::map<std::string, std::string> masks_;
  std::map<std::string, std::unique_ptr<ecs::Collector<Context>>> collectors_;
  std::map<std::string, std::function<std::vector<Entity>(int)>> indices_;
  std::map<std::string, Switchable> switches_;
  std::map<std::string, Phases> phases_;
  std::map<std::string, std::unique_ptr<ecs::System>> parentless_;
  std::map<std::string, ecs::System*> systems_;
};

/// The traces put entities in order of creation.
template <class Entities>
std::vector<Entity> sorted(const Entities& entities) {
  std::vector<Entity> all;
  all.reserve(entities.size());
  for (const Entity entity : entities) all.push_back(entity);
  std::ranges::sort(all, {}, &Entity::creation_index);
  return all;
}

std::string Machine::ids(const auto& entities) {
  std::string text;
  for (const Entity entity : sorted(entities)) text += " " + std::to_string(entity.creation_index());
  return text;
}

/// A flag reads as 1.
template <class C>
int value_of(const C& component) {
  if constexpr (ecs::Flag<C>) {
    return 1;
  } else {
    return component.value;
  }
}

}  // namespace trace
