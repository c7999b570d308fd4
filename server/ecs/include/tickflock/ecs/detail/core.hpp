#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tickflock/ecs/detail/bitset.hpp>
#include <tickflock/ecs/detail/column.hpp>
#include <tickflock/ecs/detail/slots.hpp>
#include <tickflock/ecs/entity_id.hpp>
#include <tickflock/ecs/error.hpp>
#include <tickflock/ecs/signal.hpp>
#include <vector>

namespace tickflock::ecs {

/// The name and size of a group or a collector, for tools.
struct SetInfo {
  std::string name;
  std::size_t size;
};

}  // namespace tickflock::ecs

// Everything about a context that does not depend on its component types, compiled once.
namespace tickflock::ecs::detail {

class Core;

inline constexpr std::uint32_t no_slot = ~0U;

struct Handle {
  std::uint32_t slot = no_slot;
  std::uint32_t generation = 0;
  friend bool operator==(const Handle&, const Handle&) = default;
};

/// A matcher as sorted component indices.
struct Pattern {
  std::vector<std::size_t> all, any, none;
  friend bool operator==(const Pattern&, const Pattern&) = default;
};

using Indices = std::initializer_list<std::size_t>;
Pattern pattern_of(Indices all, Indices any, Indices none);

/// The entity, the component's index, its value, and for a replacement the previous value.
using ChangeSignal = Signal<Handle, std::size_t, const void*, const void*>;
struct ChangeSignals {
  ChangeSignal added, removed, replaced;
  [[nodiscard]] bool empty() const { return added.empty() && removed.empty() && replaced.empty(); }
};

struct EntitySignals : ChangeSignals {
  Signal<Handle> destroying;
};

struct GroupState {
  struct MaskWord {
    std::uint32_t all = 0, any = 0, none = 0;
  };

  Pattern pattern;
  /// For the first 32 components, and for the rest.
  MaskWord mask;
  std::vector<MaskWord> more_masks;
  Bitset members;
  std::size_t size = 0;
  std::vector<Bitset*> collect_added, collect_removed;
  ChangeSignals signals;

  [[nodiscard]] bool matches(const std::uint32_t* components) const {
    const std::uint32_t has = *components;
    if ((has & (mask.all | mask.none)) != mask.all || (mask.all & mask.none) != 0) return false;
    return more_masks.empty() ? mask.any == 0 || (has & mask.any) != 0 : matches_more(components);
  }
  [[nodiscard]] bool matches_more(const std::uint32_t* components) const;
};

struct GroupTrigger {
  GroupState* group;
  bool on_added, on_removed;
};

struct CollectorState {
  CollectorState();
  ~CollectorState();

  Core* core = nullptr;  // null once the context is gone
  std::string name;
  std::vector<GroupTrigger> triggers;
  Bitset collected;
  bool active = true;
  bool reports_leaks = true;
  /// If set, it gets all that is drained from here.
  Bitset* passes_on_to = nullptr;
};

/// An entity index's view of the changes to its group.
class Watcher {
 public:
  virtual ~Watcher() = default;

  /// Throws to refuse a change that would leave `slot` a member. `value` is the new value of `component`, if any.
  virtual void check(std::uint32_t slot, std::size_t component, const void* value) const = 0;
  virtual void changed(std::uint32_t slot) = 0;

  /// Takes in those that the group already has. `no_component` is any number that is not a component's index.
  void add_members(std::size_t no_component) {
    group->members.for_each([&](std::uint32_t slot) {
      check(slot, no_component, nullptr);
      changed(slot);
    });
  }

  Core* core = nullptr;  // null once the context is gone
  GroupState* group = nullptr;
};

/// One component's values, and all that must hear of a change to it.
struct Pool {
  struct GuardedCollector {
    const Bitset* members;
    Bitset* collected;
  };

  Pool();
  ~Pool();

  Column values;
  /// Set in the commonest case: a replacement concerns one of `collectors`, and nothing else.
  Bitset::Setter sole_collector;
  /// True if a replacement has to run user code: a handler or an index.
  bool observed = false;
  /// Collectors whose group holds every entity with this component; `guarded` have the other groups.
  std::vector<Bitset*> collectors;
  std::vector<GuardedCollector> guarded;

  std::vector<GroupState*> groups;
  std::vector<Watcher*> watchers;
  std::uint32_t unique_holder = no_slot;
  bool keeps_removed = false;
  Column removed_values;
  Bitset has_removed_value;

  void collect_replacement(std::uint32_t slot) {
    for (Bitset* collected : collectors) collected->set(slot);
    for (const GuardedCollector& entry : guarded) {
      if (entry.members->test(slot)) entry.collected->set(slot);
    }
  }
};

struct ComponentType {
  std::string_view name;
  bool unique;
  /// Takes the value out of its column and calls Core::removed.
  void (*remove)(Core&, Pool&, Handle, std::size_t);
  void (*destruct)(Column&, std::uint32_t slot);
  /// Null unless the component can be written to a stream.
  std::string (*describe)(const Column&, std::uint32_t slot);
};

/// The slots in which something has changed, for whoever saves a context piece by piece and clears these meanwhile.
/// Unlike a collector, it holds on to no entity, so the game behaves the same with it.
struct ChangeMarks {
  /// An entity was created or destroyed there, or the slot became free.
  Bitset lives;
  /// For each component: it was added, replaced or removed.
  std::vector<Bitset> components;

  void grow(std::size_t slots);
};

/// The members of a set at one moment. While any exists no slot is reused, so its bits keep their meaning.
class Snapshot {
 public:
  /// Copies a set.
  Snapshot(Core& core, const Bitset& set);
  /// Empties a collector, and retains what it held.
  explicit Snapshot(CollectorState& collector);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  [[nodiscard]] std::span<SlotBits> words() { return {words_.data(), size_}; }
  [[nodiscard]] std::span<const SlotBits> words() const { return {words_.data(), size_}; }

  template <class Keep>
  void filter(Keep&& keep) {
    std::size_t kept = 0;
    for (SlotBits word : words()) {
      for_each_bit(word.bits, [&](std::uint32_t low) {
        if (!keep((word.index * 64) + low)) word.bits &= ~(std::uint64_t{1} << low);
      });
      if (word.bits != 0) words_[kept++] = word;
    }
    size_ = kept;
  }

 private:
  friend class Core;
  explicit Snapshot(Core& core);

  Core& core_;
  std::vector<SlotBits> words_;
  std::size_t size_ = 0;
  bool retains_ = false;
};

/// Each slot is a run of 32-bit words: `generation | dead_bit`, then one bit for each component.
///
/// A slot is free, alive, or a zombie: destroyed but still held by an owner, a collector or a snapshot.
/// Its generation goes up when it becomes free.
class Core {
 public:
  static constexpr std::uint32_t dead_bit = 1U << 31U;
  static constexpr std::size_t stride_for(std::size_t components) { return 1 + ((components + 31) / 32); }

  Core(std::string_view name, std::span<const ComponentType> types, std::span<Pool> pools);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core();

  // Entities
  Handle create();
  void destroy(Handle entity);
  void destroy_all();
  void reset();
  [[nodiscard]] const std::uint32_t* records() const { return records_.data(); }
  [[nodiscard]] Handle handle(std::uint32_t slot) const { return {slot, record(slot)[0] & ~dead_bit}; }
  [[nodiscard]] Handle find(EntityId id) const;
  [[nodiscard]] bool alive(Handle entity) const { return record(entity.slot)[0] == entity.generation; }
  [[nodiscard]] bool current(Handle entity) const { return handle(entity.slot) == entity; }
  [[nodiscard]] std::uint64_t creation_index(Handle entity) const;
  [[nodiscard]] GroupState& everything() { return everything_; }
  [[nodiscard]] std::size_t size() const { return everything_.size; }

  // Components
  [[nodiscard]] bool has(Handle entity, std::size_t component) const {
    return current(entity) && ((record(entity.slot)[1 + (component / 32)] >> (component % 32)) & 1U) != 0;
  }
  [[noreturn]] void fail_missing(Handle entity, std::size_t component, std::string_view action) const;
  void check_add(Handle entity, std::size_t component, const void* value) const;
  void check_replace(Handle entity, std::size_t component, const void* value) const;
  void added(Handle entity, std::size_t component, const void* value);
  void replaced(Handle entity, std::size_t component, const void* value, const void* previous);
  void removed(Handle entity, std::size_t component, const void* value);
  void remove(Handle entity, std::size_t component);
  void remove_all(Handle entity);

  // Groups, collectors and indices
  GroupState& group(Pattern pattern);
  [[nodiscard]] bool matches(Handle entity, const Pattern& pattern) const;
  [[nodiscard]] Handle single(const GroupState& group) const;
  void require_in_all_of(const GroupState& group, std::size_t component, std::string_view action) const {
    if (component >= 32 || ((group.mask.all >> component) & 1U) == 0) search_all_of(group, component, action);
  }
  /// Before the collector is attached.
  void add_trigger(CollectorState& collector, const Pattern& pattern, bool on_added, bool on_removed);
  void attach(CollectorState& collector);
  void detach(CollectorState& collector);
  void attach(Watcher& watcher);
  void detach(Watcher& watcher);
  void clear(CollectorState& collector);
  /// Works out again who must hear of each component's changes.
  void replan();

  // Events
  Subscription subscribe(ChangeSignal& signal, ChangeSignal::Handler handler);
  EntitySignals& signals_of(Handle entity);
  Signal<Handle> on_created, on_destroying, on_destroyed;
  Signal<GroupState&> on_group_created;

  // Retention
  void retain(Handle entity, std::string_view owner);
  void release(Handle entity, std::string_view owner);
  [[nodiscard]] std::vector<std::string> holders(Handle entity, bool leaks_only = false) const;
  [[nodiscard]] std::vector<Handle> retained() const;
  [[nodiscard]] bool has_owners() const { return !owners_.empty(); }
  [[nodiscard]] std::string leak_report() const;
  /// Expires with the context.
  [[nodiscard]] std::weak_ptr<void> lifetime() const { return lifetime_; }

  // Saving and loading, between ticks. The first `mirrors` collectors copy the context elsewhere: they are not saved,
  // and after a load they hold every member of their groups.
  void save(Slots& slots, std::size_t mirrors) const;
  /// The entities that have a component, and those whose last removed value of it is kept.
  void save(std::size_t component, SlotSet& present, SlotSet& removed) const;
  /// Of the slots in `lives.slots` alone.
  void save(Lives& lives) const;
  /// Those of one word's slots that have the component.
  [[nodiscard]] std::uint64_t having(std::size_t component, SlotBits slots) const;
  [[nodiscard]] const Pool& pool(std::size_t component) const { return pools_[component]; }
  [[nodiscard]] std::span<CollectorState* const> collectors() const { return collectors_; }
  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }
  /// Marks every change from now on. The marks last as long as the context, and are complete whenever the mirrors have
  /// been drained.
  ChangeMarks& mark_changes(std::size_t mirrors);
  /// Replaces every entity with bare ones. From here to end_load() no handler runs.
  void begin_load(const Slots& slots);
  /// The caller has constructed these values in the pool's columns.
  void load(std::size_t component, const SlotSet& present, const SlotSet& removed);
  /// Throws if a primary index finds a key twice.
  void end_load(const Slots& slots, std::size_t mirrors);

  // Text
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string describe(Handle entity) const;
  [[nodiscard]] std::string describe(const Pattern& pattern) const;
  [[nodiscard]] std::vector<SetInfo> describe_groups() const;
  [[nodiscard]] std::vector<SetInfo> describe_collectors() const;
  /// Throws "cannot <action> entity N in <context>: <reason>".
  [[noreturn]] void fail(ErrorKind kind, std::string_view action, Handle entity, std::string_view reason) const;
  [[noreturn]] void fail(ErrorKind kind, std::string_view action, std::string_view reason) const;

 private:
  friend class Snapshot;
  class Hold;

  [[nodiscard]] std::uint32_t* record(std::uint32_t slot) { return &records_[slot * stride_]; }
  [[nodiscard]] const std::uint32_t* record(std::uint32_t slot) const { return &records_[slot * stride_]; }
  [[nodiscard]] std::string label(Handle entity) const;
  [[nodiscard]] std::string action_on(std::string_view verb, std::size_t component, std::string_view link) const;
  [[noreturn]] void fail_destroyed(std::string_view action, Handle entity) const;

  [[nodiscard]] std::uint64_t saved_creation_index(std::uint32_t slot) const;
  void search_all_of(const GroupState& group, std::size_t component, std::string_view action) const;
  void find_members(GroupState& group);
  void plan_marks();
  void find_sole_collectors();
  void grow();
  void destruct_values();
  void announce_destroying(Handle entity);
  void strip_destroyed(Handle entity);
  void bury(std::uint32_t slot);
  void recycle(std::uint32_t slot);
  void sweep();
  void end_hold();

  void check_watchers(Handle entity, std::size_t component, const void* value) const;
  bool update_membership(GroupState& group, std::uint32_t slot);
  void regroup(Handle entity, std::size_t component, const void* value, bool was_added);
  void regroup_observed(Handle entity, std::size_t component, const void* value, bool was_added);

  std::vector<std::uint32_t> records_;
  std::size_t stride_;
  std::string_view name_;
  std::span<const ComponentType> types_;
  std::span<Pool> pools_;

  std::uint32_t capacity_ = 0;
  Column creation_indices_;
  std::uint64_t next_creation_index_ = 0;
  GroupState everything_;
  Bitset free_;
  std::uint32_t free_count_ = 0;
  std::uint32_t lowest_free_ = 0;
  Bitset zombies_;
  std::uint32_t zombie_count_ = 0;
  std::uint32_t holds_ = 0;
  bool sweep_due_ = false;
  bool keeps_removed_ = false;

  std::vector<std::unique_ptr<GroupState>> groups_;
  std::vector<CollectorState*> collectors_;
  std::vector<Watcher*> watchers_;
  std::vector<const Snapshot*> batches_;
  std::vector<std::vector<SlotBits>> spare_words_;
  std::vector<std::pair<GroupState*, bool>> pending_events_;
  std::vector<std::uint32_t> announcing_;
  std::map<std::uint32_t, EntitySignals> entity_signals_;
  std::map<std::uint32_t, std::vector<std::string>> owners_;
  std::shared_ptr<void> lifetime_;
  /// Null until mark_changes().
  std::unique_ptr<ChangeMarks> marks_;
  std::size_t mirrors_ = 0;
};

/// Puts off the reuse of slots while user code runs in the middle of an operation.
class Core::Hold {
 public:
  explicit Hold(Core& core) : core_(core) { ++core_.holds_; }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { core_.end_hold(); }

 private:
  Core& core_;
};

[[noreturn]] void fail_null_entity(std::string_view context);

}  // namespace tickflock::ecs::detail
