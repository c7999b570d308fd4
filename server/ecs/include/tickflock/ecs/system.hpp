#pragma once

namespace tickflock::ecs {

/// A piece of game logic. Override the phases that it takes part in.
class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  /// Once, before the first tick.
  virtual void initialize() {}
  /// Every tick.
  virtual void execute() {}
  /// Every tick, after all systems have executed.
  virtual void cleanup() {}
  /// Once, after the last tick.
  virtual void teardown() {}

  /// These reach the collectors of a reactive system, or of every reactive system below a feature.
  virtual void activate() {}
  virtual void deactivate() {}
  virtual void clear() {}
};

}  // namespace tickflock::ecs
