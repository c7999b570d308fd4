#pragma once

#include <array>
#include <bit>
#include <optional>
#include <span>
#include <tickflock/detail/lines.hpp>
#include <tickflock/detail/rounding.hpp>
#include <tickflock/detail/visibility.hpp>

// What a replica should hold, worked out from the ECS alone so that it can catch a fault in replication.
namespace tickflock::detail {

struct ChecksumRequest {
  Viewer viewer;
  Rect view;
  Checksum result;
};

/// The word that a client should have for a field of an entity's C. `lines` is null for one that is sent every point.
template <class C, class T>
Word word_to_hold(ecs::EntityId id, const Type& type, std::size_t at, const T& value, const Lines* lines) {
  const Field& field = type.fields[at];
  const Word truth = to_word(field, value);
  if constexpr (Reflect<C>::line_count != 0) {
    if (lines != nullptr && field.tolerance != 0) return lines->of(type).checked_word(id.slot(), field, truth);
  }
  return truth;
}

/// Where on the ground clients see the entity, if it has a position.
template <class Game>
std::optional<std::array<double, 2>> replicated_position(typename Game::Entity entity, const Schema& schema,
                                                         const Lines* lines = nullptr) {
  std::optional<std::array<double, 2>> point;
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::position) {
      if (!entity.template has<C>()) return;
      const Type& type = schema.types()[Reflect<C>::index];
      std::array<Word, Reflect<C>::field_count> words{};
      Reflect<C>::fields(entity.template get<C>(), [&]<class T>(std::size_t at, const T& field) {
        if constexpr (std::is_floating_point_v<T>) words[at] = word_to_hold<C>(entity.id(), type, at, field, lines);
      });
      point = ground_of(type, words.data());
    }
  });
  return point;
}

/// Sets the hash of each replicated component that the entity has, by its number.
template <class Game>
void hash_components(typename Game::Entity entity, const Schema& schema, const Lines* lines,
                     std::span<std::uint64_t> hashes) {
  Game::for_each_type([&]<class C>() {
    if constexpr (Reflect<C>::replicated) {
      if (!entity.template has<C>()) return;
      const Type& type = schema.types()[Reflect<C>::index];
      ComponentHash hash(entity.id().value, type.layout.component);
      Reflect<C>::fields(entity.template get<C>(), [&]<class T>(std::size_t at, const T& field) {
        if constexpr (TextOrCompound<T>) {
          with_sent_bytes(type.fields[at], field, [&](std::string_view bytes) { hash.add(bytes); });
        } else {
          hash.add(word_to_hold<C>(entity.id(), type, at, field, lines));
        }
      });
      hashes[type.layout.component] = hash.value();
    }
  });
}

/// Scans the world once for all requests.
template <class Game>
void compute_checksums(Game& game, const Schema& schema, const Sight& sight, const Lines* lines,
                       std::span<ChecksumRequest> requests) {
  std::array<std::uint64_t, max_replicated_components> hashes{};
  for (const auto entity : game.entities()) {
    const auto point = replicated_position<Game>(entity, schema, lines);
    const auto is_in_view = [&](const ChecksumRequest& request) {
      return !point || request.view.contains((*point)[0], (*point)[1]);
    };
    if (std::ranges::none_of(requests, is_in_view)) continue;
    const Exposure exposure = exposure_of<Game>(entity, schema, sight);
    const std::optional<Gate> gate = gate_of(schema, exposure);
    if (!gate) continue;
    hash_components<Game>(entity, schema, lines, hashes);
    const bool is_the_same_for_all = gate->is_open() && (exposure.present & schema.layout().secrets) == 0;
    for (ChecksumRequest& request : requests) {
      if (!is_in_view(request) || !(is_the_same_for_all || gate->admits(request.viewer))) continue;
      ++request.result.entities;
      std::uint64_t sent = is_the_same_for_all ? exposure.present : components_for(schema, exposure, request.viewer);
      for (; sent != 0; sent &= sent - 1)
        request.result.sum += hashes[static_cast<std::size_t>(std::countr_zero(sent))];
    }
  }
}

}  // namespace tickflock::detail
