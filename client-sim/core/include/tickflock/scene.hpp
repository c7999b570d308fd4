#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tickflock/client.hpp>
#include <tickflock/detail/rules.hpp>

namespace tickflock {
namespace detail {
struct SceneDirector;
}

/// What a real-time game should draw now. docs/real-time.md is the guide.
///
/// The player's own entities are predicted, so they answer a key at once. All others are shown a little in the past,
/// moving smoothly, and their spawns, removals and events come when the drawing reaches them.
/// The client must outlive it.
class Scene {
 public:
  /// Without prediction.
  explicit Scene(Client& client) : Scene(client, detail::Rules()) {}
  /// `add_shared_systems(World&)` adds those that the server runs too. Prediction begins with Client::set_input().
  template <class SetUp>
  Scene(Client& client, SetUp add_shared_systems)
      : Scene(client, detail::rules_of(std::function(std::move(add_shared_systems)))) {}
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  /// Call once a frame, after the client's update(). Handlers run in here, and exceptions of shared systems pass on.
  /// While no frames are drawn, the client's update() does this four times a second.
  void update(Time now);

  /// The entities as they should be drawn. Its handlers and a Mirror follow the drawing too.
  ///
  /// An entity that was predicted before the server made it keeps an id of its own. find() also takes the server's.
  [[nodiscard]] Replica replica() const;
  /// The server's moment at which others are drawn, in ticks.
  [[nodiscard]] double tick() const;

  /// An event comes when the drawing reaches its tick. An effect of this player's comes as soon as it is predicted.
  template <class Event>
  ecs::Subscription on_event(std::function<void(const Event&)> handler) {
    static_assert(detail::Reflect<Event>::role == Role::event, "this table is not marked (event)");
    return on_table(detail::type_of<Event>(),
                    [handler = std::move(handler)](Bytes table) { handler(detail::read_record<Event>(table)); });
  }

  /// While it is off, the player's own entities are drawn like all others.
  void set_prediction(bool on);
  /// Empty while it is predicting.
  [[nodiscard]] std::string why_not_predicting() const;
  /// How often the server has disagreed with the prediction.
  [[nodiscard]] std::uint64_t corrections() const;

 private:
  Scene(Client& client, detail::Rules rules);
  ecs::Subscription on_table(const Type& type, std::function<void(Bytes)> handler);

  std::unique_ptr<detail::SceneDirector> director_;
};

}  // namespace tickflock
