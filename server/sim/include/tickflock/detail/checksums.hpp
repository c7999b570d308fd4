#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/detail/visibility.hpp>

// What a replica should hold, worked out from the ECS alone so that it can catch a fault in replication.
namespace tickflock::detail {

struct ChecksumRequest {
  PlayerId player = 0;
  Rect view;
  Checksum result;
};

/// Where clients see the entity, if it has a position.
template <class Game>
std::optional<std::array<double, 2>> replicated_position(typename Game::Entity entity, const Schema& schema) {
  std::optional<std::array<double, 2>> point;
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::position) {
      if (!entity.template has<C>()) return;
      const Type& type = schema.types()[Reflect<C>::index];
      std::array<double, 2>& axes = point.emplace();
      Reflect<C>::fields(entity.template get<C>(), [&]<class T>(std::size_t at, const T& field) {
        if constexpr (std::is_floating_point_v<T>) {
          if (at < 2) axes.at(at) = from_word<double>(type.fields[at], to_word(type.fields[at], field));
        }
      });
    }
  });
  return point;
}

/// What the entity adds to a checksum: first for anyone, then for its owner.
template <class Game>
std::array<Checksum, 2> hash_entity(typename Game::Entity entity, const Schema& schema) {
  std::array<Checksum, 2> sums;
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::replicated) {
      if (!entity.template has<C>()) return;
      const Type& type = schema.types()[Reflect<C>::index];
      ComponentHash hash(entity.id().value, type.layout.component);
      Reflect<C>::fields(entity.template get<C>(), [&]<class T>(std::size_t at, const T& field) {
        if constexpr (std::is_same_v<T, std::string>) {
          hash.add(clip(field, type.fields[at].max_bytes));
        } else {
          hash.add(to_word(type.fields[at], field));
        }
      });
      if (type.audience == Audience::all) sums[0] = {sums[0].sum + hash.value(), 1};
      sums[1] = {sums[1].sum + hash.value(), 1};
    }
  });
  return sums;
}

/// Scans the world once for all requests.
template <class Game>
void compute_checksums(Game& game, const Schema& schema, std::span<ChecksumRequest> requests) {
  for (const auto entity : game.entities()) {
    const Audience audience = restriction_of<Game>(entity);
    if (audience == Audience::server) continue;
    const auto point = replicated_position<Game>(entity, schema);
    std::optional<std::array<Checksum, 2>> sums;
    for (ChecksumRequest& request : requests) {
      if (point && !request.view.contains((*point)[0], (*point)[1])) continue;
      const bool owns = owner_of<Game>(entity) == request.player;
      if (audience == Audience::owner && !owns) continue;
      if (!sums) sums = hash_entity<Game>(entity, schema);
      request.result.sum += (*sums)[owns ? 1 : 0].sum;
      request.result.entities += (*sums)[owns ? 1 : 0].entities;
    }
  }
}

}  // namespace tickflock::detail
