#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tickflock/replica.hpp>
#include <vector>

namespace tickflock {
namespace detail {
struct InterpolatedTracks;
}

/// Shows a replica a little in the past, moving smoothly between its ticks.
///
/// It covers every float with `steps` or `angle` outside a compound; angles and rotations go the short way round. The
/// delay follows the link's jitter and loss. An entity that spawns, enters the view, teleports or starts to move after
/// a rest does not slide.
class Interpolator {
 public:
  explicit Interpolator(Replica replica);
  Interpolator(const Interpolator&) = delete;
  Interpolator& operator=(const Interpolator&) = delete;
  ~Interpolator();

  /// Call once a frame, after the client's update().
  void update(Time now);

  /// The component as it should be drawn now. Its other fields are the newest.
  template <class C>
  [[nodiscard]] C get(Replica::Entity entity) const {
    C value = entity.get<C>();
    const detail::Binding& bound = entity.binding<C>();
    detail::Reflect<C>::fields(value, [&]<class T>(std::size_t at, T& field) {
      if constexpr (std::is_floating_point_v<T>) field = static_cast<T>(number(entity, *bound.type, bound.fields[at]));
    });
    return value;
  }
  [[nodiscard]] double number(Replica::Entity entity, const Type& type, std::size_t field) const;

  /// The entities that may look different since the update before.
  [[nodiscard]] std::span<const Replica::Entity> moving() const { return moving_; }
  /// The server's moment that is drawn, in ticks.
  [[nodiscard]] double tick() const { return tick_; }

 private:
  void note_change(std::uint32_t index);

  detail::ReplicaData& data_;
  std::unique_ptr<detail::InterpolatedTracks> tracks_;
  /// The entities whose newest sample has not been drawn yet, as a list and by index.
  std::vector<std::uint32_t> listed_;
  std::vector<bool> is_listed_;
  std::vector<Replica::Entity> moving_;
  double tick_ = 0;
  std::array<ecs::Subscription, 2> subscriptions_;
};

}  // namespace tickflock
