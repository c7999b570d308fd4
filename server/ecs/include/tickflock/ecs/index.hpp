#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tickflock/ecs/entity.hpp>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickflock::ecs {
namespace detail {

template <class KeyOf>
struct KeySource;
template <class K, class C>
struct KeySource<K C::*> {
  using Component = C;
};
template <class K, class C>
struct KeySource<K (*)(const C&)> {
  using Component = C;
};

/// The members of a group by key. KeyOf is a pointer to a component's member, or a function of a component.
template <class Ctx, auto KeyOf, bool Primary>
class KeyedEntities : private Watcher {
  using Component = typename KeySource<decltype(KeyOf)>::Component;

 public:
  using Key = std::remove_cvref_t<std::invoke_result_t<decltype(KeyOf), const Component&>>;
  using Entity = typename Ctx::Entity;
  static_assert(!std::is_floating_point_v<Key>, "a key must equal itself, which NaN does not; round it to an integer");

  /// Indexes the entities that match, present and future. The matcher's all_of must name the key's component.
  explicit KeyedEntities(Ctx& context, const typename Ctx::Matcher& matcher = all_of<Component>()) : context_(context) {
    group = &Access::core(context_).group(Access::pattern(matcher));
    Access::core(context_).require_in_all_of(*group, Ctx::template index_of<Component>(), "index");
    activate();
  }
  KeyedEntities(const KeyedEntities&) = delete;
  KeyedEntities& operator=(const KeyedEntities&) = delete;
  ~KeyedEntities() override { deactivate(); }

  /// Builds the index afresh, unless it is active.
  void activate() {
    if (core != nullptr) return;
    Access::core(context_).attach(*this);
    try {
      add_members(Ctx::component_count);
    } catch (...) {
      deactivate();
      throw;
    }
  }

  /// An inactive index costs nothing and finds nothing.
  void deactivate() {
    if (core != nullptr) std::exchange(core, nullptr)->detach(*this);
    buckets_.clear();
    places_.clear();
  }

  [[nodiscard]] std::size_t count(const Key& key) const {
    const auto bucket = buckets_.find(key);
    return bucket == buckets_.end() ? 0 : bucket->second.size();
  }

 protected:
  /// In no particular order.
  [[nodiscard]] std::span<const std::uint32_t> slots(const Key& key) const {
    const auto bucket = buckets_.find(key);
    return bucket == buckets_.end() ? std::span<const std::uint32_t>() : bucket->second;
  }

  [[nodiscard]] Entity entity(std::uint32_t slot) const { return Access::entity_at(context_, slot); }

 private:
  using Buckets = std::unordered_map<Key, std::vector<std::uint32_t>>;
  struct Place {
    typename Buckets::value_type* bucket = nullptr;
    std::size_t position = 0;
  };

  [[nodiscard]] const Component& stored(std::uint32_t slot) const {
    return value_at<Component>(Access::pool<Component>(context_).values, slot);
  }

  void check(std::uint32_t slot, std::size_t component, const void* value) const override {
    if constexpr (Primary) {
      const bool is_key = component == Ctx::template index_of<Component>();
      const auto holders = slots(std::invoke(KeyOf, is_key ? *static_cast<const Component*>(value) : stored(slot)));
      if (holders.empty() || holders.front() == slot) return;
      core->fail(ErrorKind::duplicate_key, std::string("give this ").append(type_name<Component>()).append(" to"),
                 core->handle(slot),
                 "entity " + std::to_string(entity(holders.front()).creation_index()) +
                     " has the same primary key; choose another key, or use an Index");
    }
  }

  void changed(std::uint32_t slot) override {
    if (slot >= places_.size()) places_.resize(slot + 1);
    const bool member = group->members.test(slot);
    Place& place = places_[slot];
    if (place.bucket != nullptr) {
      if (member && place.bucket->first == std::invoke(KeyOf, stored(slot))) return;
      erase(place);
    }
    if (!member) return;
    place.bucket = &*buckets_.try_emplace(std::invoke(KeyOf, stored(slot))).first;
    place.position = place.bucket->second.size();
    place.bucket->second.push_back(slot);
  }

  void erase(Place& place) {
    std::vector<std::uint32_t>& slots = place.bucket->second;
    places_[slots.back()].position = place.position;
    slots[place.position] = slots.back();
    slots.pop_back();
    if (slots.empty()) buckets_.erase(buckets_.find(place.bucket->first));
    place.bucket = nullptr;
  }

  typename Ctx::Base& context_;
  Buckets buckets_;
  std::vector<Place> places_;
};

}  // namespace detail

/// Finds the one entity with a key: `PrimaryIndex<Game, &Name::text>`. A change that would repeat a key is refused.
template <class Ctx, auto KeyOf>
class PrimaryIndex : public detail::KeyedEntities<Ctx, KeyOf, true> {
  using Keyed = detail::KeyedEntities<Ctx, KeyOf, true>;

 public:
  using Keyed::Keyed;

  /// The null entity if none has the key.
  [[nodiscard]] typename Ctx::Entity find(const typename Keyed::Key& key) const {
    const auto slots = this->slots(key);
    return slots.empty() ? typename Ctx::Entity() : this->entity(slots.front());
  }
};

/// Finds all entities with a key: `Index<Game, &Owner::player>`.
template <class Ctx, auto KeyOf>
class Index : public detail::KeyedEntities<Ctx, KeyOf, false> {
  using Keyed = detail::KeyedEntities<Ctx, KeyOf, false>;
  using Entities = std::vector<typename Ctx::Entity>;

 public:
  /// A copy of what was found, in slot order, so a loop may change keys. It lends its memory from the index.
  class Found {
   public:
    using value_type = typename Ctx::Entity;
    using const_iterator = typename Entities::const_iterator;

    Found(const Index& index, std::span<const std::uint32_t> slots)
        : spare_(index.spare_), entities_(std::move(spare_)) {
      entities_.clear();
      for (const std::uint32_t slot : slots) entities_.push_back(index.entity(slot));
      std::ranges::sort(entities_, {}, [](const value_type& entity) { return entity.id().slot(); });
    }
    Found(const Found&) = delete;
    Found& operator=(const Found&) = delete;
    ~Found() { spare_ = std::move(entities_); }

    [[nodiscard]] const_iterator begin() const { return entities_.begin(); }
    [[nodiscard]] const_iterator end() const { return entities_.end(); }
    [[nodiscard]] std::size_t size() const { return entities_.size(); }
    [[nodiscard]] bool empty() const { return entities_.empty(); }

   private:
    Entities& spare_;
    Entities entities_;
  };

  using Keyed::Keyed;

  [[nodiscard]] Found find(const typename Keyed::Key& key) const { return {*this, this->slots(key)}; }

 private:
  mutable Entities spare_;
};

}  // namespace tickflock::ecs
