#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "client-sim/core/scene/canvas.hpp"

namespace tickflock::client {

/// Records all that happens to a replica's entities, from spawn to removal, and plays it onto a canvas a little later.
class Playback {
 public:
  explicit Playback(detail::ReplicaData& newest);
  Playback(const Playback&) = delete;
  Playback& operator=(const Playback&) = delete;
  ~Playback() { clear(); }

  /// Paints the entities as they were at this moment. It leaves out those that `predictor` predicts, unless that is 0.
  void draw(double tick, PlayerId predictor, Canvas& canvas);
  void clear();

 private:
  struct Sample {
    Tick tick = 0;
    /// With no components once the entity is gone.
    Pose pose;
    PlayerId predicted_by = 0;
    /// The entity does not slide here from the sample before.
    bool is_jump = false;
  };
  struct Track {
    /// The first is the one being drawn, unless its tick is still to come.
    std::vector<Sample> samples;
    /// While the replica holds the entity.
    std::optional<std::uint32_t> row;
    std::uint8_t jumps = 0;
    bool is_listed = false, next_is_jump = false;
  };

  void record(std::uint32_t index, Tick tick);
  void record_removal(std::uint32_t index);
  void push(ecs::EntityId id, Track& track, Sample sample);
  void list(ecs::EntityId id, Track& track);
  void drop_oldest(Track& track);
  void draw_along_lines(std::uint32_t row, const Pose& last, double tick, Canvas& canvas);
  /// Says whether the track has more to play.
  bool draw_track(ecs::EntityId id, double tick, Canvas& canvas);

  detail::ReplicaData& newest_;
  std::unordered_map<ecs::EntityId, Track> tracks_;
  /// Those with something to play.
  std::vector<ecs::EntityId> listed_;
  PlayerId predictor_ = 0;
  /// Only to keep their memory.
  Pose from_, to_;
  std::array<ecs::Subscription, 4> subscriptions_;
};

}  // namespace tickflock::client
