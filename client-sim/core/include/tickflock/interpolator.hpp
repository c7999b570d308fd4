#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tickflock/replica.hpp>
#include <vector>

namespace tickflock {

/// Shows a replica a little in the past, moving smoothly between its ticks.
///
/// It covers every float with `steps` or `angle`; angles go the short way round. The delay follows the link's jitter
/// and loss. An entity that spawns, enters the view or starts to move after a rest does not slide.
class Interpolator {
 public:
  explicit Interpolator(Replica replica);
  Interpolator(const Interpolator&) = delete;
  Interpolator& operator=(const Interpolator&) = delete;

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
  static constexpr std::size_t kept_samples = 16;

  struct Track {
    std::array<Tick, kept_samples> ticks{};
    /// How many samples it has had; 0 while its entity is gone.
    std::size_t count = 0;
    std::uint64_t components = 0;
    bool listed = false;
  };

  void begin_track(Replica::Entity entity);
  void extend_track(Replica::Entity entity);
  [[nodiscard]] std::size_t place(std::uint32_t index, std::size_t sample) const;

  detail::ReplicaData& data_;
  std::vector<Track> tracks_;
  /// For each entity and sample, the words of smooth_words_.
  std::vector<std::int32_t> samples_;
  std::vector<std::size_t> smooth_words_;
  std::vector<std::uint32_t> listed_;
  std::vector<Replica::Entity> moving_;
  double tick_ = 0;
  std::array<ecs::Subscription, 3> subscriptions_;
};

}  // namespace tickflock
