#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/detail/packing.hpp>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/ecs/entity_id.hpp>
#include <tickflock/ecs/signal.hpp>
#include <vector>

namespace tickflock {
namespace detail {

struct ReplicaData;

/// Where one of the client's own types is in the server's schema.
struct Binding {
  const Type* type = nullptr;
  /// For each of the client's fields, the server's.
  std::vector<std::size_t> fields;
  /// The two schemas are the same in every way.
  bool is_identical = false;
};

}  // namespace detail

/// The entities that a client holds. Each has only values that the server had, within any field's tolerance, and never
/// goes back in time. That of a Scene has the values to draw instead.
class Replica {
 public:
  class Changes;

  /// A view of one entity, valid until the client's next packet.
  class Entity {
   public:
    Entity(const detail::ReplicaData& data, std::uint32_t index) : data_(&data), index_(index) {}

    /// The same as on the server, except for a spawn that a Scene predicted.
    [[nodiscard]] ecs::EntityId id() const;
    /// What to name it by in a command or an input. A predicted spawn has none until the server has made it too.
    [[nodiscard]] ecs::EntityId server_id() const;
    /// The tick of the last change that arrived.
    [[nodiscard]] Tick tick() const;
    /// Small, and reused after the entity is removed: a place in arrays of your own.
    [[nodiscard]] std::uint32_t index() const { return index_; }

    // With the game's generated types.
    template <class C>
    [[nodiscard]] bool has() const {
      return has(*binding<C>().type);
    }

    /// Throws if it has no C.
    template <class C>
    [[nodiscard]] C get() const {
      const detail::Binding& bound = binding<C>();
      C value;
      require(*bound.type);
      detail::Reflect<C>::fields(value, [&]<class T>(std::size_t at, T& field) {
        if constexpr (std::is_same_v<T, std::string>) {
          field = text(*bound.type, bound.fields[at]);
        } else if constexpr (detail::Compound<T>) {
          detail::unpack(packed(bound, at, detail::type_of<C>().fields[at]), field);
        } else if constexpr (std::is_floating_point_v<T>) {
          field = static_cast<T>(real(*bound.type, bound.fields[at]));
        } else {
          field = detail::from_word<T>(bound.type->fields[bound.fields[at]], word(*bound.type, bound.fields[at]));
        }
      });
      return value;
    }

    // With the types of Client::schema(), for any game.
    [[nodiscard]] bool has(const Type& type) const;
    /// For a compound, it is how many items or members that holds.
    [[nodiscard]] double number(const Type& type, std::size_t field) const;
    [[nodiscard]] std::string_view text(const Type& type, std::size_t field) const;

   private:
    friend class Interpolator;
    friend class Changes;

    template <class C>
    [[nodiscard]] const detail::Binding& binding() const {
      static_assert(detail::Reflect<C>::replicated, "this component is not replicated");
      return binding(detail::Reflect<C>::Types::schema(), detail::Reflect<C>::index);
    }
    [[nodiscard]] const detail::Binding& binding(const Schema& own, std::size_t type) const;
    [[nodiscard]] bool is_among(const Type& type, std::uint64_t components) const;
    void require(const Type& type) const;
    [[nodiscard]] detail::Word word(const Type& type, std::size_t field) const;
    [[nodiscard]] double real(const Type& type, std::size_t field) const;
    /// A compound's exact value, as the client's own field has it.
    [[nodiscard]] std::string packed(const detail::Binding& bound, std::size_t field, const Field& own) const;

    const detail::ReplicaData* data_;
    std::uint32_t index_;
  };

  /// Which components were added, changed or removed.
  class Changes {
   public:
    template <class C>
    [[nodiscard]] bool has() const {
      return has(*entity_.binding<C>().type);
    }

    [[nodiscard]] bool has(const Type& type) const { return entity_.is_among(type, components_); }

   private:
    friend detail::ReplicaData;
    Changes(Entity entity, std::uint64_t components) : entity_(entity), components_(components) {}

    Entity entity_;
    std::uint64_t components_;
  };

  explicit Replica(detail::ReplicaData& data) : data_(data) {}

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::optional<Entity> find(ecs::EntityId id) const;
  /// In order of id.
  [[nodiscard]] std::vector<Entity> entities() const;

  /// The newest tick that it has heard of.
  [[nodiscard]] Tick tick() const;
  /// Whether it holds all of that tick, and so is what the server had then, within any tolerance.
  [[nodiscard]] bool whole() const;

  /// The entity spawned or came into view, with all its components.
  ecs::Subscription on_add(std::function<void(Entity)> handler) const;
  ecs::Subscription on_change(std::function<void(Entity, Changes)> handler) const;
  /// It was destroyed or left the view. The handler can still read it.
  ecs::Subscription on_remove(std::function<void(Entity)> handler) const;

 private:
  friend class Interpolator;
  detail::ReplicaData& data_;
};

}  // namespace tickflock
