#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tickflock/ecs/entity_id.hpp>
#include <tickflock/viewers.hpp>
#include <utility>

namespace tickflock::detail {

/// A view that has no point in it.
inline constexpr Rect no_view{1, 1, -1, -1};

/// One player, as far as what they may see depends on who they are.
struct Viewer {
  PlayerId player = 0;
  /// In ascending order.
  std::span<const GroupId> groups;
  /// They watch a recording, and count as one of any viewers that are not nobody.
  bool is_onlooker = false;

  [[nodiscard]] bool is_among(const Viewers& viewers) const;
};

struct PlayerSight {
  std::vector<GroupId> groups;
  /// Nothing while the client chooses its own.
  std::optional<Rect> view;
  /// The entity that the view is attached to, and the size that it keeps.
  ecs::EntityId follows;
  float width = 0, height = 0;
};

struct EntitySight {
  Viewers viewers = Viewers::everyone();
  /// By the component's place among the types. One that is not listed is shown to nobody.
  std::vector<std::pair<std::size_t, Viewers>> components;
};

/// A copy of a Sight as plain arrays, which is quick to take.
struct SightImage {
  struct Shown {
    ecs::EntityId entity;
    /// Nothing for the entity itself.
    std::optional<std::size_t> component;
    bool is_everyone = false;
    /// How many of the next `viewers` are its groups, and how many after those its players.
    std::uint32_t groups = 0, players = 0;
  };

  std::vector<Shown> shown;
  std::vector<std::uint32_t> viewers;
  std::vector<std::pair<PlayerId, PlayerSight>> players;
  bool sets_views = false;
};

/// The entities and players of which a Sight says something new, or nothing any more.
struct SightMarks {
  std::set<ecs::EntityId> entities;
  std::set<PlayerId> players;
};

/// All that a game has said about who sees what. It is part of the world, so it is saved and replayed.
/// Each function that returns a bool says whether anything changed.
class Sight {
 public:
  static constexpr std::size_t max_groups_of_player = 1024;

  bool show(ecs::EntityId id, const Viewers& viewers);
  bool show(ecs::EntityId id, std::size_t component, const Viewers& viewers);
  bool set_membership(PlayerId player, GroupId group, bool is_member);
  /// Throws std::invalid_argument unless the view is finite and ordered.
  void set_view(PlayerId player, const std::optional<Rect>& view);
  void attach_view(PlayerId player, ecs::EntityId id, float width, float height);

  /// Centres each attached view on `ground_of(entity)`, if that gives a point. Calls `moved(player)` if it did move.
  template <class GroundOf, class Moved>
  void follow(GroundOf ground_of, Moved moved) {
    for (auto& [player, own] : players_) {
      const std::optional<std::array<double, 2>> point = own.follows ? ground_of(own.follows) : std::nullopt;
      if (!point) continue;
      const Rect view =
          Rect::around(static_cast<float>((*point)[0]), static_cast<float>((*point)[1]), own.width, own.height);
      if (std::exchange(own.view, view) == view) continue;
      mark(player);
      moved(player);
    }
  }

  void forget(ecs::EntityId id);
  void forget_unless(const std::function<bool(ecs::EntityId)>& is_alive);
  void forget(PlayerId player);

  /// Null if the game has said nothing of it.
  [[nodiscard]] const EntitySight* find(ecs::EntityId id) const;
  [[nodiscard]] bool has_entities() const { return !entities_.empty(); }
  /// Valid until the player's groups change.
  [[nodiscard]] Viewer viewer(PlayerId player) const;
  /// Nothing while the client chooses its own.
  [[nodiscard]] std::optional<Rect> view_of(PlayerId player) const;
  /// The game has set a view at some time. From then on, what lies outside a view is a secret.
  [[nodiscard]] bool sets_views() const { return sets_views_; }

  /// Makes onlookers of the players from this one up. It is no part of the world.
  void admit_onlookers(PlayerId first) { first_onlooker_ = first; }

  /// Reuses the image's memory.
  void capture(SightImage& image) const;
  /// Of these entities and players alone.
  void capture(const SightMarks& marks, SightImage& image) const;
  /// The image must have been checked.
  void load(const SightImage& image);
  /// Likewise, in place of what it says of these entities and players alone.
  void load(const SightMarks& marks, const SightImage& image);
  /// Marks every change from now on, for whoever saves it piece by piece and clears the marks meanwhile.
  SightMarks& mark_changes() { return marks_.emplace(); }

 private:
  void mark(ecs::EntityId id);
  void mark(PlayerId player);

  std::optional<SightMarks> marks_;
  std::map<ecs::EntityId, EntitySight> entities_;
  std::map<PlayerId, PlayerSight> players_;
  bool sets_views_ = false;
  std::optional<PlayerId> first_onlooker_;
};

}  // namespace tickflock::detail
