#pragma once

#include <tickflock/detail/sight.hpp>
#include <tickflock/schema.hpp>

// The one rule for who may see what. Replication, checksums and the test fixture all ask here.
namespace tickflock::detail {

/// All of an entity that the rule depends on.
struct Exposure {
  /// A bit for each replicated component that it has.
  std::uint64_t present = 0;
  PlayerId owner = 0;
  Audience restriction = Audience::all;
  /// Null if the game has said nothing of it.
  const EntitySight* sight = nullptr;
};

/// Who may see an entity at all. Entities with equal gates can be sent in the same bytes.
struct Gate {
  /// Unless this is 0, no other player may.
  PlayerId only = 0;
  /// Those whom the game shows it to.
  Viewers shown = Viewers::everyone();
  /// Those who are sent at least one of its components.
  Viewers served = Viewers::everyone();

  [[nodiscard]] bool is_open() const { return only == 0 && shown.is_everyone() && served.is_everyone(); }
  [[nodiscard]] bool admits(const Viewer& viewer) const {
    return (only == 0 || only == viewer.player) && viewer.is_among(shown) && viewer.is_among(served);
  }
  friend auto operator<=>(const Gate&, const Gate&) = default;
};

/// Nothing if nobody may see it.
std::optional<Gate> gate_of(const Schema& schema, const Exposure& entity);
/// A bit for each of its components that a viewer is sent, once the gate has admitted them.
std::uint64_t components_for(const Schema& schema, const Exposure& entity, const Viewer& viewer);
/// The two together. It is 0 if the entity is hidden from the viewer.
std::uint64_t visible_components(const Schema& schema, const Exposure& entity, const Viewer& viewer);

template <class Game>
PlayerId owner_of(typename Game::Entity entity) {
  PlayerId owner = 0;
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::owner) {
      if (!entity.template has<C>()) return;
      Reflect<C>::fields(entity.template get<C>(), [&]<class T>(std::size_t at, const T& field) {
        if constexpr (std::is_same_v<T, PlayerId>) owner = at == 0 ? field : owner;
      });
    }
  });
  return owner;
}

template <class Game>
Audience restriction_of(typename Game::Entity entity) {
  Audience audience = Audience::all;
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::restriction != Audience::all) {
      if (entity.template has<C>() && audience != Audience::server) audience = Reflect<C>::restriction;
    }
  });
  return audience;
}

template <class Game>
Exposure exposure_of(typename Game::Entity entity, const Schema& schema, const Sight& sight) {
  Exposure exposure{0, owner_of<Game>(entity), restriction_of<Game>(entity), sight.find(entity.id())};
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::replicated) {
      if (entity.template has<C>())
        exposure.present |= std::uint64_t{1} << schema.types()[Reflect<C>::index].layout.component;
    }
  });
  return exposure;
}

}  // namespace tickflock::detail
