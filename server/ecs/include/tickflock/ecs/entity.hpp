#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <tickflock/ecs/detail/access.hpp>
#include <tickflock/ecs/detail/component_type.hpp>
#include <tickflock/ecs/matcher.hpp>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// A handle to an entity, passed by value. It stays safe to use after the entity is gone, but not the context.
///
/// Like a pointer, a const handle still changes what it refers to. Writes return the entity, so they chain.
template <class Ctx>
class Entity {
 public:
  /// The null entity.
  Entity() = default;

  /// False only for the null entity.
  explicit operator bool() const { return context_ != nullptr; }
  friend bool operator==(const Entity&, const Entity&) = default;

  [[nodiscard]] bool alive() const { return context_ != nullptr && record()[0] == handle_.generation; }
  [[nodiscard]] EntityId id() const { return EntityId::of(handle_.slot, handle_.generation); }
  [[nodiscard]] std::uint64_t creation_index() const { return core().creation_index(handle_); }

  /// Whether it has all of these components.
  template <class... Cs>
  [[nodiscard]] bool has() const {
    return context_ != nullptr && (record()[0] & ~detail::Core::dead_bit) == handle_.generation &&
           (has_bit<Cs>() && ...);
  }

  [[nodiscard]] bool has(std::size_t component) const {
    return context_ != nullptr && component < Ctx::component_count && core().has(handle_, component);
  }

  [[nodiscard]] bool matches(const Matcher<Ctx>& matcher) const {
    return core().matches(handle_, Access::pattern(matcher));
  }

  /// The reference is good until the component is removed, and shows later replacements.
  template <class C>
  [[nodiscard]] const C& get() const {
    if (!has<C>()) [[unlikely]]
      core().fail_missing(handle_, index<C>(), "get");
    return detail::value_at<C>(pool<C>().values, handle_.slot);
  }

  /// Null if it has no C.
  template <class C>
  [[nodiscard]] const C* try_get() const {
    return has<C>() ? &detail::value_at<C>(pool<C>().values, handle_.slot) : nullptr;
  }

  /// The value that C had when it was last removed, or null. It is kept while a `removed` trigger mentions C.
  template <class C>
  [[nodiscard]] const C* last_removed() const {
    if (!core().current(handle_) || !pool<C>().has_removed_value.test(handle_.slot)) return nullptr;
    return &detail::value_at<C>(pool<C>().removed_values, handle_.slot);
  }

  template <class... Cs>
  Entity add(Cs... values) const {
    (add_one(std::move(values)), ...);
    return *this;
  }

  /// Adds the component if it is missing. Counts as a change even if the value is equal.
  template <class C>
  [[gnu::always_inline]] Entity replace(C value) const {
    if (__builtin_expect_with_probability(!alive() || !has_bit<C>() || pool<C>().sole_collector.words == nullptr, 0,
                                          0.9999)) {
      replace_in_general(context_, handle_.slot, handle_.generation, std::move(value));
      return *this;
    }
    pool<C>().sole_collector.set(handle_.slot);
    if constexpr (!Flag<C>) pool<C>().values.template at<C>(handle_.slot) = std::move(value);
    return *this;
  }

  /// Replaces the component with a copy that `edit` has changed.
  template <class C, class Edit>
  Entity patch(Edit&& edit) const {
    if (!has<C>()) [[unlikely]]
      core().fail_missing(handle_, index<C>(), "patch");
    C value = get<C>();
    std::forward<Edit>(edit)(value);
    return replace(std::move(value));
  }

  template <class C>
  Entity remove() const {
    return remove(index<C>());
  }

  Entity remove(std::size_t component) const {
    core().remove(handle_, component);
    return *this;
  }

  /// Adds or removes a flag, unless it is already that way.
  template <Flag C>
  Entity set(bool on = true) const {
    if (has<C>() == on) return *this;
    return on ? add(C{}) : remove<C>();
  }

  void remove_all() const { core().remove_all(handle_); }
  void destroy() const { core().destroy(handle_); }

  /// Keeps the entity's slot and creation index from being reused after it is destroyed, until release().
  void retain(std::string_view owner) const { core().retain(handle_, owner); }
  void release(std::string_view owner) const { core().release(handle_, owner); }
  /// The owners and collectors that hold it.
  [[nodiscard]] std::vector<std::string> holders() const { return core().holders(handle_); }

  /// `handler(Entity, Component)`. An entity's handlers end when it is destroyed.
  template <class Handler>
  Subscription on_added(Handler handler) const {
    return signals().added.subscribe(Access::on_change(*context_, std::move(handler)));
  }

  /// `handler(Entity, Component)`
  template <class Handler>
  Subscription on_removed(Handler handler) const {
    return signals().removed.subscribe(Access::on_change(*context_, std::move(handler)));
  }

  /// `handler(Entity, Component previous, Component current)`
  template <class Handler>
  Subscription on_replaced(Handler handler) const {
    return signals().replaced.subscribe(Access::on_replace(*context_, std::move(handler)));
  }

  /// `handler(Entity)`, while it still has its components.
  template <class Handler>
  Subscription on_destroying(Handler handler) const {
    return signals().destroying.subscribe(Access::on_entity(*context_, std::move(handler)));
  }

  /// Such as "entity 3 in Game {Position(1, 2), Mover}". A component's value shows if it has an operator<<.
  [[nodiscard]] std::string to_string() const { return context_ != nullptr ? core().describe(handle_) : "null entity"; }
  friend std::ostream& operator<<(std::ostream& out, const Entity& entity) { return out << entity.to_string(); }

 private:
  using Access = detail::Access;
  friend Access;
  template <class>
  friend class Link;

  Entity(Ctx* context, detail::Handle handle) : context_(context), handle_(handle) {}

  template <class C>
  static constexpr std::size_t index() {
    return Ctx::template index_of<C>();
  }

  [[nodiscard]] detail::Core& core() const {
    if (context_ == nullptr) [[unlikely]]
      detail::fail_null_entity(Ctx::name());
    return Access::core(*context_);
  }

  [[nodiscard]] detail::EntitySignals& signals() const { return core().signals_of(handle_); }
  [[nodiscard]] const std::uint32_t* record() const { return Access::record(*context_, handle_.slot); }

  template <class C>
  [[nodiscard]] detail::Pool& pool() const {
    return Access::pool<C>(*context_);
  }

  template <class C>
  [[nodiscard]] bool has_bit() const {
    return (record()[1 + (index<C>() / 32)] & (1U << (index<C>() % 32))) != 0;
  }

  // Handlers get `value` and not the stored copy, which an earlier handler may have replaced or removed.
  template <class C>
  void add_one(C value) const {
    if (!alive() || has_bit<C>() || Unique<C> || pool<C>().observed) core().check_add(handle_, index<C>(), &value);
    if constexpr (!Flag<C>) {
      C* stored = pool<C>().values.template reserve<C>(handle_.slot);
      if (!pool<C>().observed) {
        core().added(handle_, index<C>(), std::construct_at(stored, std::move(value)));
        return;
      }
      std::construct_at(stored, value);
    }
    core().added(handle_, index<C>(), &value);
  }

  // It takes the handle in pieces, so that the fast path need not put it together.
  template <class C>
  [[gnu::noinline]] static void replace_in_general(Ctx* context, std::uint32_t slot, std::uint32_t generation,
                                                   C value) {
    const Entity entity(context, {slot, generation});
    if (!entity.alive() || !entity.has_bit<C>() || entity.pool<C>().observed) {
      replace_slowly(entity, std::move(value));
      return;
    }
    if constexpr (!Flag<C>) entity.pool<C>().values.template at<C>(entity.handle_.slot) = std::move(value);
    entity.pool<C>().collect_replacement(entity.handle_.slot);
  }

  template <class C>
  [[gnu::noinline]] static void replace_slowly(Entity entity, C value) {
    entity.core().check_replace(entity.handle_, index<C>(), &value);
    if (!entity.has<C>()) {
      entity.add_one(std::move(value));
    } else if constexpr (Flag<C>) {
      entity.core().replaced(entity.handle_, index<C>(), &value, &value);
    } else {
      const C previous = std::exchange(entity.pool<C>().values.template at<C>(entity.handle_.slot), value);
      entity.core().replaced(entity.handle_, index<C>(), &value, &previous);
    }
  }

  Ctx* context_ = nullptr;
  detail::Handle handle_;
};

}  // namespace tickflock::ecs
