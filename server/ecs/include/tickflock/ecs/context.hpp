#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/ecs/batch.hpp>
#include <tickflock/ecs/entity.hpp>
#include <tickflock/ecs/group.hpp>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// Owns entities that may have these components: `using Game = Context<"Game", Position, Sprite>`.
///
/// Contexts share nothing, so each may belong to a different thread.
template <detail::Literal Name, class... Components>
class Context {
 public:
  /// This type, also when a game derives from it to get a shorter name in compiler messages.
  using Base = Context;
  using Entity = ecs::Entity<Context>;
  using Group = ecs::Group<Context>;
  using Batch = ecs::Batch<Context>;
  using Matcher = ecs::Matcher<Context>;
  using Trigger = ecs::Trigger<Context>;
  using Component = AnyComponent<Context>;

  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  static constexpr std::string_view name() { return Name.view(); }
  static constexpr std::size_t component_count = sizeof...(Components);

  template <class C>
  static constexpr bool knows = (std::is_same_v<C, Components> || ...);

  template <class C>
  static constexpr std::size_t index_of() {
    static_assert(knows<C>, "this component does not belong to this context");
    constexpr std::size_t index = detail::position_in<C, Components...>();
    return index;
  }

  static constexpr std::string_view component_name(std::size_t index) { return types.at(index).name; }

  static constexpr std::optional<std::size_t> find_component(std::string_view name) {
    for (std::size_t index = 0; index < component_count; ++index) {
      if (types[index].name == name) return index;
    }
    return std::nullopt;
  }

  /// Calls `visit.template operator()<C>()` for each component type, in index order.
  template <class Visit>
  static constexpr void for_each_type(Visit&& visit) {
    (visit.template operator()<Components>(), ...);
  }

  /// Creates an entity and adds the components in turn. If one is refused, the entity is destroyed again.
  template <class... Cs>
  Entity create(Cs... components) {
    const Entity entity = Access::entity(*this, core_.create());
    try {
      return entity.add(std::move(components)...);
    } catch (...) {
      if (entity.alive()) entity.destroy();
      throw;
    }
  }

  /// The live entity with this id, or the null entity.
  [[nodiscard]] Entity find(EntityId id) { return Access::entity(*this, core_.find(id)); }
  [[nodiscard]] Group entities() { return {*this, core_.everything()}; }
  [[nodiscard]] std::size_t size() const { return core_.size(); }

  /// Equal matchers give the same group.
  [[nodiscard]] Group group(const Matcher& matcher) { return {*this, core_.group(Access::pattern(matcher))}; }

  template <class... Cs>
  [[nodiscard]] Group group() {
    return group(all_of<Cs...>());
  }

  /// The entity that has this unique component, or the null entity.
  template <Unique C>
  [[nodiscard]] Entity holder() {
    const std::uint32_t slot = pools_[index_of<C>()].unique_holder;
    return slot == detail::no_slot ? Entity() : Access::entity_at(*this, slot);
  }

  template <Unique C>
  [[nodiscard]] bool has() const {
    return pools_[index_of<C>()].unique_holder != detail::no_slot;
  }

  template <Unique C>
  [[nodiscard]] const C& get() const {
    if (!has<C>()) {
      core_.fail(ErrorKind::missing, std::string("get the unique ").append(detail::type_name<C>()),
                 "no entity has it; set() it first");
    }
    const detail::Pool& pool = pools_[index_of<C>()];
    return detail::value_at<C>(pool.values, pool.unique_holder);
  }

  /// Replaces a unique component, on a new entity if none has it. Setting a flag that is set does nothing.
  template <Unique C>
  Entity set(C value = {}) {
    if (!has<C>()) return create(std::move(value));
    return Flag<C> ? holder<C>() : holder<C>().replace(std::move(value));
  }

  /// Destroys the entity that has this unique component, if any.
  template <Unique C>
  void unset() {
    if (has<C>()) holder<C>().destroy();
  }

  /// Destroys every entity, oldest first, then throws the leak report if any is still held.
  void destroy_all() { core_.destroy_all(); }
  /// destroy_all(), after which creation indices start from 0 again.
  void reset() { core_.reset(); }

  /// How many destroyed entities are still held by an owner, a collector or a running batch.
  [[nodiscard]] std::size_t retained_count() const { return core_.retained().size(); }
  /// A line for each of those, naming its holders.
  [[nodiscard]] std::string leak_report() const { return core_.leak_report(); }

  /// `handler(Entity)`, before it has any component.
  template <class Handler>
  Subscription on_created(Handler handler) {
    return core_.on_created.subscribe(Access::on_entity(*this, std::move(handler)));
  }

  /// `handler(Entity)`, while it is alive and has its components.
  template <class Handler>
  Subscription on_destroying(Handler handler) {
    return core_.on_destroying.subscribe(Access::on_entity(*this, std::move(handler)));
  }

  /// `handler(Entity)`
  template <class Handler>
  Subscription on_destroyed(Handler handler) {
    return core_.on_destroyed.subscribe(Access::on_entity(*this, std::move(handler)));
  }

  /// `handler(Group)`
  template <class Handler>
  Subscription on_group_created(Handler handler) {
    return core_.on_group_created.subscribe(
        [this, handler = std::move(handler)](detail::GroupState& state) mutable { handler(Group(*this, state)); });
  }

  [[nodiscard]] std::vector<SetInfo> groups() const { return core_.describe_groups(); }
  [[nodiscard]] std::vector<SetInfo> collectors() const { return core_.describe_collectors(); }

 private:
  using Access = detail::Access;
  friend Access;

  static constexpr std::array<detail::ComponentType, component_count> types{detail::component_type<Components>()...};

  std::array<detail::Pool, component_count> pools_;
  detail::Core core_{name(), types, pools_};
};

}  // namespace tickflock::ecs
