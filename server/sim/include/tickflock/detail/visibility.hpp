#pragma once

#include <algorithm>
#include <tickflock/schema.hpp>

// Who may see an entity, read from its components.
namespace tickflock::detail {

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
      if (entity.template has<C>()) audience = std::max(audience, Reflect<C>::restriction);
    }
  });
  return audience;
}

}  // namespace tickflock::detail
