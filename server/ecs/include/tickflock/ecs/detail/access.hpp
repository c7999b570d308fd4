#pragma once

#include <cstddef>
#include <cstdint>
#include <tickflock/ecs/component.hpp>
#include <tickflock/ecs/detail/core.hpp>
#include <utility>

namespace tickflock::ecs::detail {

/// The one friend through which the typed classes reach each other's insides.
struct Access {
  template <class Ctx>
  static auto& core(Ctx& context) {
    return context.core_;
  }

  template <class C, class Ctx>
  static Pool& pool(Ctx& context) {
    return context.pools_[Ctx::template index_of<C>()];
  }

  template <class Ctx>
  static const std::uint32_t* record(const Ctx& context, std::uint32_t slot) {
    return context.core_.records() + (slot * Core::stride_for(Ctx::component_count));
  }

  template <class Ctx>
  static typename Ctx::Entity entity(Ctx& context, Handle handle) {
    return handle.slot == no_slot ? typename Ctx::Entity() : typename Ctx::Entity(&context, handle);
  }

  template <class Ctx>
  static typename Ctx::Entity entity_at(Ctx& context, std::uint32_t slot) {
    return {&context, Handle{slot, record(context, slot)[0] & ~Core::dead_bit}};
  }

  template <class E>
  static Handle handle(const E& entity) {
    return entity.handle_;
  }

  /// For a collector that must see destroyed entities, and will be drained: what it holds does not fail destroy_all().
  template <class Collector>
  static void exempt_from_leak_report(Collector& collector) {
    collector.state_.reports_leaks = false;
  }

  template <class Batch>
  static auto words(const Batch& batch) {
    return batch.words_;
  }

  template <class M>
  static const Pattern& pattern(const M& matcher) {
    return matcher.pattern_;
  }

  /// Adapts `handler(entity, component)` to a signal of the core.
  template <class Ctx, class Handler>
  static ChangeSignal::Handler on_change(Ctx& context, Handler handler) {
    return [&context, handler = std::move(handler)](Handle handle, std::size_t index, const void* value,
                                                    const void*) mutable {
      handler(entity(context, handle), typename Ctx::Component(index, value));
    };
  }

  /// Adapts `handler(entity, previous, current)`.
  template <class Ctx, class Handler>
  static ChangeSignal::Handler on_replace(Ctx& context, Handler handler) {
    return [&context, handler = std::move(handler)](Handle handle, std::size_t index, const void* value,
                                                    const void* previous) mutable {
      handler(entity(context, handle), typename Ctx::Component(index, previous), typename Ctx::Component(index, value));
    };
  }

  /// Adapts `handler(entity)`.
  template <class Ctx, class Handler>
  static Signal<Handle>::Handler on_entity(Ctx& context, Handler handler) {
    return [&context, handler = std::move(handler)](Handle handle) mutable { handler(entity(context, handle)); };
  }
};

}  // namespace tickflock::ecs::detail
