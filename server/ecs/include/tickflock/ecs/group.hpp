#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <tickflock/ecs/entity.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// A handle to the entities that match a matcher, kept up to date by the context.
///
/// A loop visits, in slot order, those that were members when it began and still are when their turn comes.
/// So its body may create, change and destroy any entity.
template <class Ctx>
class Group {
 public:
  /// Lives in place for one range-based loop.
  class Iterator {
   public:
    Iterator(Ctx& context, const detail::Bitset& members)
        : context_(context),
          members_(members),
          snapshot_(detail::Access::core(context), members),
          rest_(snapshot_.words()) {
      settle();
    }

    Entity<Ctx> operator*() const {
      return detail::Access::entity_at(context_, (index_ * 64) + static_cast<std::uint32_t>(std::countr_zero(bits_)));
    }
    Iterator& operator++() {
      bits_ &= (bits_ - 1) & members_.word(index_);
      settle();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return bits_ == 0; }

   private:
    void settle() {
      for (; bits_ == 0 && !rest_.empty(); rest_ = rest_.subspan(1)) {
        index_ = rest_.front().index;
        bits_ = rest_.front().bits & members_.word(index_);
      }
    }

    Ctx& context_;
    const detail::Bitset& members_;
    detail::Snapshot snapshot_;
    std::span<const detail::SlotBits> rest_;
    std::uint32_t index_ = 0;
    std::uint64_t bits_ = 0;
  };

  Group(Ctx& context, detail::GroupState& state) : context_(&context), state_(&state) {}
  friend bool operator==(const Group&, const Group&) = default;

  [[nodiscard]] std::size_t size() const { return state_->size; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return {*context_, state_->members}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  [[nodiscard]] bool contains(Entity<Ctx> entity) const {
    const detail::Handle handle = Access::handle(entity);
    return entity && entity == Access::entity(*context_, handle) && core().current(handle) &&
           state_->members.test(handle.slot);
  }

  /// The only member, or the null entity if there is none. Throws if there are several.
  [[nodiscard]] Entity<Ctx> single() const { return Access::entity(*context_, core().single(*state_)); }

  [[nodiscard]] std::vector<Entity<Ctx>> to_vector() const {
    std::vector<Entity<Ctx>> entities;
    entities.reserve(size());
    for (const Entity<Ctx> entity : *this) entities.push_back(entity);
    return entities;
  }

  /// The fastest loop: calls `visit(const Cs&...)` or `visit(Entity, const Cs&...)`. The Cs must be in all_of.
  template <class... Cs, class Visit>
  void each(Visit&& visit) const {
    (core().require_in_all_of(*state_, Ctx::template index_of<Cs>(), "read"), ...);
    const detail::Snapshot snapshot(core(), state_->members);
    Ctx& context = *context_;
    const detail::Bitset& members = state_->members;
    for (const detail::SlotBits word : snapshot.words()) {
      constexpr bool takes_entity = std::is_invocable_v<Visit&, Entity<Ctx>, const Cs&...>;
      std::uint64_t bits = word.bits;
      if constexpr (!takes_entity) {
        if (bits == full) bits = each_in_full_word(members, word.index, visit, Row<Cs>(context, word.index * 64)...);
      }
      for (bits &= members.word(word.index); bits != 0; bits &= (bits - 1) & members.word(word.index)) {
        const std::uint32_t slot = (word.index * 64) + static_cast<std::uint32_t>(std::countr_zero(bits));
        if constexpr (takes_entity) {
          visit(Access::entity_at(context, slot), detail::value_at<Cs>(Access::pool<Cs>(context).values, slot)...);
        } else {
          visit(detail::value_at<Cs>(Access::pool<Cs>(context).values, slot)...);
        }
      }
    }
  }

  /// `handler(Entity, Component)`: the entity joined because of this component, or it was replaced.
  template <class Handler>
  Subscription on_added(Handler handler) const {
    return core().subscribe(signals().added, Access::on_change(*context_, std::move(handler)));
  }

  /// `handler(Entity, Component)`: the entity left because of this component, or this value was replaced.
  template <class Handler>
  Subscription on_removed(Handler handler) const {
    return core().subscribe(signals().removed, Access::on_change(*context_, std::move(handler)));
  }

  /// `handler(Entity, Component previous, Component current)`
  template <class Handler>
  Subscription on_updated(Handler handler) const {
    return core().subscribe(signals().replaced, Access::on_replace(*context_, std::move(handler)));
  }

  /// Its matcher, such as "all_of(Position).none_of(Move)".
  [[nodiscard]] std::string to_string() const { return core().describe(state_->pattern); }

 private:
  using Access = detail::Access;

  /// The values of the 64 slots that one word covers.
  template <class C>
  class Row {
   public:
    Row(Ctx& context, std::uint32_t first) : first_(&detail::value_at<C>(Access::pool<C>(context).values, first)) {}
    const C& operator[](std::uint32_t low) const { return first_[Flag<C> ? 0 : low]; }

   private:
    const C* first_;
  };

  static constexpr std::uint64_t full = ~std::uint64_t{0};

  /// A plain count, which vectorises if the visitor is simple. Returns the bits left if a member leaves meanwhile.
  template <class Visit, class... Cs>
  [[gnu::always_inline]] static std::uint64_t each_in_full_word(const detail::Bitset& members, std::uint32_t index,
                                                                Visit& visit, Row<Cs>... rows) {
    std::uint32_t low = 0;
    for (; low < 64 && members.word(index) == full; ++low) visit(rows[low]...);
    return low == 64 ? 0 : full << low;
  }

  [[nodiscard]] detail::Core& core() const { return Access::core(*context_); }

  [[nodiscard]] detail::ChangeSignals& signals() const {
    if (state_ == &core().everything()) {
      core().fail(ErrorKind::bad_argument, "subscribe to entities()",
                  "use the context's on_created() and on_destroyed()");
    }
    return state_->signals;
  }

  Ctx* context_;
  detail::GroupState* state_;
};

}  // namespace tickflock::ecs
