#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <tickflock/detail/rounding.hpp>
#include <tickflock/detail/send_schedule.hpp>
#include <tickflock/world.hpp>
#include <vector>

namespace tickflock {

/// The recent past of one component, so that a shot can be judged by what its player saw. It changes nothing.
///
/// Make it a member of the system that reads it. It costs only for the entities whose C changes.
template <class C>
class History {
  using Types = typename detail::Reflect<C>::Types;
  using Game = typename Types::Game;
  static_assert(detail::Reflect<C>::replicated, "players see only replicated components");

 public:
  explicit History(World<Types>& world)
      : game_(world.game),
        stage_(detail::StageAccess::of(world)),
        changed_(world.game, ecs::added_or_removed<C>()),
        sends_(stage_.settings.tick_rate, stage_.settings.send_rate),
        kept_ticks_(1 + sends_.interval() +
                    static_cast<Tick>(to_seconds(stage_.settings.max_rewind) * world.tick_rate())),
        subscriptions_{stage_.began.subscribe([this] { start_afresh(); }),
                       stage_.stepped.subscribe([this] { record_changes(); }),
                       stage_.teleported.subscribe([this](ecs::EntityId id) { forget_past(id); }),
                       stage_.copying_pasts.subscribe([this](auto& pasts) { copy_to(pasts); }),
                       stage_.loading_pasts.subscribe([this](auto& pasts) { load_from(pasts); })} {
    ecs::detail::Access::exempt_from_leak_report(changed_);
  }
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  /// The entity's C as the sender of this input was drawing it; nothing if it had none then, or is gone now.
  ///
  /// That moment is at most --max-rewind-seconds ago, and never before the entity's last teleport. An Input entity
  /// that is a command gives the present value.
  [[nodiscard]] std::optional<C> seen_by(typename Types::Input::Entity input, typename Game::Entity entity) const {
    if (!entity.alive()) return std::nullopt;
    const detail::Seen* seen = input.template try_get<detail::Seen>();
    if (seen != nullptr) stage_.has_read_past = true;
    const Track* track = find(entity.id());
    if (seen == nullptr || (track != nullptr && track->has_just_jumped)) return present(entity);
    if (track == nullptr) return std::nullopt;

    const double moment = std::clamp(seen->tick, static_cast<double>(track->since), static_cast<double>(stage_.tick));
    const Tick before = std::max(sends_.at_or_before(static_cast<Tick>(moment)), track->since);
    const Tick after = sends_.after(before);
    const std::optional<C>& from = track->at(before);
    const std::optional<C>& to = track->at(after);
    const double share = (moment - static_cast<double>(before)) / static_cast<double>(after - before);
    return from && to ? detail::blended(*from, *to, share) : from;
  }

 private:
  struct Change {
    Tick tick;
    std::optional<C> value;
  };
  struct Track {
    ecs::EntityId id;
    /// Oldest first. The first one also stands for all earlier ticks.
    std::vector<Change> changes;
    /// The tick of its last teleport.
    Tick since = 0;
    bool has_just_jumped = false;

    [[nodiscard]] const std::optional<C>& at(Tick tick) const {
      const auto later = std::ranges::upper_bound(changes, tick, {}, &Change::tick);
      return (later == changes.begin() ? later : later - 1)->value;
    }
  };

  static std::optional<C> present(typename Game::Entity entity) {
    return entity.template has<C>() ? std::optional(detail::rounded(entity.template get<C>())) : std::nullopt;
  }

  /// As clients have it in this tick, which for a field with a tolerance is on its line.
  [[nodiscard]] std::optional<C> as_sent(typename Game::Entity entity) const {
    std::optional<C> value = present(entity);
    if (!value || !has_lines()) return value;
    const Type& type = detail::type_of<C>();
    detail::Reflect<C>::fields(*value, [&]<class T>(std::size_t at, T& field) {
      if constexpr (std::is_floating_point_v<T>) {
        const Field& info = type.fields[at];
        if (info.tolerance != 0)
          field = detail::from_word<T>(info, stage_.lines->of(type).word(entity.id().slot(), info));
      }
    });
    return value;
  }

  [[nodiscard]] bool has_lines() const { return detail::Reflect<C>::line_count != 0 && stage_.lines; }

  [[nodiscard]] const Track* find(ecs::EntityId id) const {
    return id.slot() < tracks_.size() && tracks_[id.slot()].id == id ? &tracks_[id.slot()] : nullptr;
  }

  Track& track_of(ecs::EntityId id) {
    if (id.slot() >= tracks_.size()) tracks_.resize(id.slot() + 1);
    Track& track = tracks_[id.slot()];
    if (track.id != id) track = {id, {{0, std::nullopt}}};
    return track;
  }

  // The past is not saved. So in a room that has just opened, things have always been as they are.
  void start_afresh() {
    changed_.clear();
    tracks_.clear();
    jumped_.clear();
    for (const auto entity : game_.template group<C>()) track_of(entity.id()).changes = {{0, as_sent(entity)}};
  }

  void copy_to(std::vector<detail::Past>& pasts) const {
    std::size_t bytes = 0;
    for (const Track& track : tracks_) bytes += sizeof track + (track.changes.size() * sizeof(Change));
    pasts.push_back({detail::Reflect<C>::index, std::make_shared<const std::vector<Track>>(tracks_), bytes});
  }

  /// Takes the first that is of its component. There is none if the game had destroyed this History by then.
  void load_from(std::vector<detail::Past>& pasts) {
    const auto own = std::ranges::find(pasts, detail::Reflect<C>::index, &detail::Past::component);
    if (own == pasts.end()) return;
    tracks_ = *static_cast<const std::vector<Track>*>(own->tracks.get());
    pasts.erase(own);
  }

  void forget_past(ecs::EntityId id) {
    if (find(id) != nullptr && !std::exchange(tracks_[id.slot()].has_just_jumped, true)) jumped_.push_back(id);
  }

  void record(typename Game::Entity entity) {
    std::vector<Change>& changes = track_of(entity.id()).changes;
    while (changes.size() > 1 && changes[1].tick + kept_ticks_ <= stage_.tick) changes.erase(changes.begin());
    changes.push_back({stage_.tick, as_sent(entity)});
  }

  void record_changes() {
    const Tick now = stage_.tick;
    changed_.drain([&](typename Game::Batch batch) {
      for (const auto entity : batch) record(entity);
    });
    if (has_lines()) {
      for (const std::uint32_t slot : stage_.lines->of(detail::type_of<C>()).stopped())
        record(game_.find(tracks_.at(slot).id));
    }
    for (const ecs::EntityId id : jumped_) {
      if (find(id) == nullptr) continue;
      tracks_[id.slot()].since = now;
      tracks_[id.slot()].has_just_jumped = false;
    }
    jumped_.clear();
  }

  Game& game_;
  detail::Stage& stage_;
  ecs::Collector<Game> changed_;
  detail::SendSchedule sends_;
  Tick kept_ticks_;
  /// By slot.
  std::vector<Track> tracks_;
  std::vector<ecs::EntityId> jumped_;
  std::array<ecs::Subscription, 5> subscriptions_;
};

}  // namespace tickflock
