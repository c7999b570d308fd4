#pragma once

#include <cstdint>
#include <memory>

#include "server/replication/replicator.hpp"

namespace tickflock::replication {

/// A room's Replicator, and a second one for as long as it needs two.
///
/// A game with tolerances is sent as lines, which a client of protocol version 1 cannot read. When such a client joins,
/// a second Replicator is filled from the first, and is then told of every point. It goes some time after they have.
class Replicators final : private detail::ChangeSink {
 public:
  Replicators(const Schema& schema, const Replicator::Settings& settings);

  /// For the simulation.
  [[nodiscard]] detail::ChangeSink& sink();
  [[nodiscard]] Replicator& main() { return main_; }
  /// Between ticks.
  [[nodiscard]] Replicator& for_version(std::uint16_t version);
  [[nodiscard]] bool has_second() const { return points_ != nullptr; }

 private:
  void copy_to_points(const Row& row);
  /// `words` are the main Replicator's.
  void set_points(ecs::EntityId id, const Type& type, const Word* words);

  template <class Tell>
  void tell_both(Tell tell) {
    tell(main_.log());
    if (points_) tell(points_->log());
  }

  Word acquire(const Field& field, std::string_view bytes) override { return main_.log().acquire(field, bytes); }
  void set(ecs::EntityId id, const Type& type, const Word* words) override;
  [[nodiscard]] bool holds(ecs::EntityId id, const Type& type, const Word* words) const override {
    return main_.log().holds(id, type, words);
  }
  void unset(ecs::EntityId id, const Type& type) override;
  void set_owner(ecs::EntityId id, PlayerId owner) override;
  void set_restriction(ecs::EntityId id, Audience audience) override;
  void jump(ecs::EntityId id) override;
  void reconsider(ecs::EntityId id) override;
  void reconsider(ecs::EntityId id, const Type& type) override;
  void reconsider(PlayerId player) override;
  void follow(const detail::Lines& lines) override { main_.log().follow(lines); }
  void bend(std::uint32_t slot, const Type& type, std::span<const detail::Bend> bends) override {
    main_.log().bend(slot, type, bends);
  }
  [[nodiscard]] bool wants_every_point() const override { return has_second(); }
  void settle(const detail::Sight& sight) override;

  Replicator::Settings settings_;
  Replicator main_;
  std::unique_ptr<Replicator> points_;
  Tick unused_ticks_ = 0;
};

}  // namespace tickflock::replication
