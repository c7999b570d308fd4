#pragma once

#include <optional>
#include <vector>

#include "client-sim/core/scene/canvas.hpp"
#include "protocol/wire/messages.hpp"
#include "protocol/wire/predicted_state.hpp"

namespace tickflock::client {

/// What the server says of this player's predicted entities at one tick.
struct PredictedState {
  struct Entity {
    protocol::Birth birth;
    ecs::EntityId id;
    std::uint8_t jumps = 0;
    /// With only its predicted components.
    Pose pose;
  };

  Tick tick = 0;
  /// False if the player has too much for the server to send.
  bool fits = true;
  /// In order of birth.
  std::vector<Entity> entities;
};

/// Puts a predicted state together from its slices. Only the newest tick's matter.
class PredictedStateReader {
 public:
  void add(Tick tick, const wire::PredictedSlice& slice);
  /// The newest that is complete, once. One that makes no sense is passed over.
  std::optional<PredictedState> take(const Schema& schema);

 private:
  struct Assembly {
    Tick tick = 0;
    std::vector<std::uint8_t> bytes;
  };

  Assembly arriving_;
  std::size_t bytes_missing_ = 0;
  std::optional<Assembly> complete_;
};

}  // namespace tickflock::client
