#pragma once

#include <optional>
#include <vector>

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/live_room.hpp"

namespace tickflock::admin {

/// What one player is being sent, as replication has it. It is good until the room's next tick.
///
/// A recording does not hold the views that clients chose. So a recorded player sees all that the game lets them,
/// within the view that the game has set, if any.
class PlayerView {
 public:
  /// For the request's `player`. Nothing if it names none, or one who is not in the room.
  static std::optional<PlayerView> of(host::LiveRoom& live, const HttpRequest& request);

  /// Nothing if it is the whole world, or they have no connection.
  [[nodiscard]] std::optional<Rect> view() const { return view_; }
  [[nodiscard]] bool is_sent(ecs::EntityId id) const;
  /// The components that they are sent, with the rounded values that their client should hold.
  [[nodiscard]] Json sent_components(ecs::EntityId id) const;

 private:
  PlayerView(const replication::Replicator& replicator, PlayerId player)
      : schema_(replicator.schema()), rows_(replicator.log().rows), viewer_(replicator.sight().viewer(player)) {}

  [[nodiscard]] bool is_in_view(const replication::Row& row) const;

  const Schema& schema_;
  const replication::Rows& rows_;
  detail::Viewer viewer_;
  std::optional<Rect> view_;
  /// Empty for a player with no connection.
  std::vector<bool> held_slots_;
  bool is_recorded_ = false;
};

/// The request's `player`, if it names one.
std::optional<PlayerId> player_in(const HttpRequest& request);

}  // namespace tickflock::admin
