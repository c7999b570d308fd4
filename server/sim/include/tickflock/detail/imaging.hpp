#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <tickflock/detail/table.hpp>
#include <tickflock/detail/world_image.hpp>
#include <tickflock/ecs/context.hpp>
#include <vector>

// Between a typed context and its WorldImage.
namespace tickflock::detail {

template <class C>
void copy_out(const ecs::detail::Column& values, const ecs::detail::SparseSlots& slots, FieldValues& fields) {
  if constexpr (!ecs::Flag<C>) {
    const std::size_t count = ecs::detail::count_slots(slots);
    std::array<std::size_t, Reflect<C>::field_count> sizes{};
    bool has_text = false;
    const C example{};
    Reflect<C>::fields(example, [&]<class T>(std::size_t at, const T&) {
      has_text = has_text || std::is_same_v<T, std::string>;
      if (!Compound<T>) sizes[at] = count * (std::is_same_v<T, std::string> ? sizeof(std::uint32_t) : sizeof(T));
    });
    const auto for_each_field = [&](auto visit) {
      ecs::detail::for_each_slot(slots, [&](std::uint32_t slot) { Reflect<C>::fields(values.at<C>(slot), visit); });
    };
    if (has_text) {
      for_each_field([&]<class T>(std::size_t at, const T& field) {
        if constexpr (std::is_same_v<T, std::string>) sizes[at] += field.size();
      });
    }
    std::array<std::uint8_t*, Reflect<C>::field_count> next{};
    make_room(fields, sizes, next);
    for_each_field([&]<class T>(std::size_t at, const T& field) {
      const auto put = [&](const void* bytes, std::size_t size) {
        std::memcpy(next[at], bytes, size);
        next[at] += size;
      };
      if constexpr (Compound<T>) {
        append_with_length(fields[at], pack(type_of<C>().fields[at], field));
      } else if constexpr (std::is_same_v<T, std::string>) {
        const auto length = static_cast<std::uint32_t>(field.size());
        put(&length, sizeof length);
        put(field.data(), length);
      } else {
        put(&field, sizeof field);
      }
    });
  }
}

template <class C>
void copy_in(const WorldImage::Column& column, ecs::detail::Column& values) {
  if constexpr (!ecs::Flag<C>) {
    std::array<std::size_t, Reflect<C>::field_count> read{};
    ecs::detail::for_each_slot(column.slots, [&](std::uint32_t slot) {
      Reflect<C>::fields(*std::construct_at(values.reserve<C>(slot)), [&]<class T>(std::size_t at, T& field) {
        constexpr bool is_text = TextOrCompound<T>;
        constexpr std::size_t size = is_text ? sizeof(std::uint32_t) : sizeof(T);
        const std::uint8_t* bytes = column.fields[at].data() + read[at];
        Value value;
        std::memcpy(&value.bits, bytes, size);
        if (is_text) value.text = {reinterpret_cast<const char*>(bytes + size), value.bits};
        read[at] += size + value.text.size();
        if constexpr (Compound<T>) {
          unpack(value.text, field);
        } else {
          from_value(value, field);
        }
      });
    });
  }
}

template <class Game>
std::array<Imager::Component, Game::component_count> imaged_components() {
  std::array<Imager::Component, Game::component_count> components{};
  Game::for_each_type([&]<class C>() {
    constexpr std::size_t pool = Game::template index_of<C>();
    components[pool] = {Reflect<C>::index, pool, &copy_out<C>};
  });
  return components;
}

/// Replaces the context's entities with those of an image that has been checked. A unique component that the image
/// does not know keeps its value, since the game will expect to find it.
template <class Types>
void load_image(typename Types::Game& game, std::size_t mirrors, const WorldImage& image) {
  using Game = typename Types::Game;
  using ecs::detail::Access;
  std::vector<std::function<void()>> put_back;
  Game::for_each_type([&]<class C>() {
    if constexpr (ecs::Unique<C>) {
      const WorldImage::Component& component = image.components[Reflect<C>::index];
      if (ecs::detail::count_slots(component.present.slots) > 1)
        throw std::runtime_error("several entities have " + type_of<C>().name + ", which is unique");
      if (!component.known && game.template has<C>())
        put_back.emplace_back([&game, value = game.template get<C>()] { game.set(value); });
    }
  });
  Access::core(game).begin_load(image.slots);
  Game::for_each_type([&]<class C>() {
    const WorldImage::Component& component = image.components[Reflect<C>::index];
    copy_in<C>(component.present, Access::pool<C>(game).values);
    copy_in<C>(component.removed, Access::pool<C>(game).removed_values);
    Access::core(game).load(Game::template index_of<C>(), component.present.slots, component.removed.slots);
  });
  Access::core(game).end_load(image.slots, mirrors);
  for (const auto& put : put_back) put();
}

}  // namespace tickflock::detail
