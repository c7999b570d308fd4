#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "client-sim/core/replica_data.hpp"

namespace tickflock::client {

/// One entity at one tick. Its texts are those of the newest replica's pool.
struct Pose {
  /// A bit for each replicated component that it has.
  std::uint64_t present = 0;
  std::vector<detail::Word> words;
};

/// An entity between two of its poses. What cannot move smoothly is as in the first.
struct Between {
  const Pose& from;
  const Pose& to;
  double share = 0;

  /// Of a smooth field of a component that `from` has.
  [[nodiscard]] double number(const Type& type, std::size_t field) const;
  /// With the offsets added, if there are any. They go by their words' places.
  [[nodiscard]] double number(const Type& type, std::size_t field, std::span<const double> offsets) const;
};

/// The replica that a scene shows. Each frame paints the entities that may have changed.
class Canvas {
 public:
  explicit Canvas(const detail::ReplicaData& newest);

  /// Takes up the newest replica's schema.
  void restart();
  void clear();

  void begin_frame(double tick);
  /// Adds the entity or changes it. `offsets`, if there are any, are added to its smooth fields, by their words'
  /// places.
  void show(ecs::EntityId id, const Between& pose, std::span<const double> offsets = {});
  /// Lets an entity that is shown be found by a second id.
  void alias(ecs::EntityId id, ecs::EntityId other);
  /// Takes effect in end_frame(), unless this frame also shows the entity.
  void hide(ecs::EntityId id) { hidden_.push_back(id); }
  void end_frame();

  detail::ReplicaData data;

 private:
  /// Says whether that changed any of the component's words.
  bool paint(const Type& type, const Between& pose, std::span<const double> offsets, detail::Word* words);
  void remove(std::uint32_t index);

  const detail::ReplicaData& newest_;
  /// By row.
  std::vector<std::uint64_t> shown_in_frame_;
  std::vector<ecs::EntityId> hidden_;
  std::uint64_t frame_ = 0;
};

}  // namespace tickflock::client
