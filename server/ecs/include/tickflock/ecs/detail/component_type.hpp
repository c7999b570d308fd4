#pragma once

#include <memory>
#include <sstream>
#include <string>
#include <tickflock/ecs/component.hpp>
#include <tickflock/ecs/detail/core.hpp>
#include <type_traits>
#include <utility>

// The typed operations that the core reaches through ComponentType.
namespace tickflock::ecs::detail {

/// Flags have no storage.
template <class C>
const C& value_at(const Column& column, std::uint32_t slot) {
  if constexpr (Flag<C>) {
    static const C flag{};
    return flag;
  } else {
    return column.at<C>(slot);
  }
}

template <class C>
void remove_component(Core& core, Pool& pool, Handle entity, std::size_t index) {
  if constexpr (Flag<C>) {
    if (pool.keeps_removed) pool.has_removed_value.set(entity.slot);
    core.removed(entity, index, &value_at<C>(pool.values, entity.slot));
  } else {
    C& stored = pool.values.at<C>(entity.slot);
    if (pool.keeps_removed && pool.has_removed_value.test(entity.slot)) {
      pool.removed_values.at<C>(entity.slot) = stored;
    } else if (pool.keeps_removed) {
      std::construct_at(pool.removed_values.reserve<C>(entity.slot), stored);
      pool.has_removed_value.set(entity.slot);
    }
    const C value = std::move(stored);
    std::destroy_at(&stored);  // NOLINT(bugprone-use-after-move): ends the moved-from object
    core.removed(entity, index, &value);
  }
}

template <class C>
constexpr ComponentType component_type() {
  static_assert(std::is_copy_constructible_v<C> && std::is_copy_assignable_v<C>,
                "a component must be copyable, because events carry its previous value; hold resources by shared_ptr");
  ComponentType type{type_name<C>(), Unique<C>, &remove_component<C>, nullptr, nullptr};
  if constexpr (!Flag<C> && !std::is_trivially_destructible_v<C>) {
    type.destruct = [](Column& column, std::uint32_t slot) { std::destroy_at(&column.at<C>(slot)); };
  }
  if constexpr (requires(std::ostream& out, const C& value) { out << value; }) {
    type.describe = [](const Column& column, std::uint32_t slot) {
      std::ostringstream text;
      text << value_at<C>(column, slot);
      return text.str();
    };
  }
  return type;
}

}  // namespace tickflock::ecs::detail
