// The life of an entity's slot: creation, destruction, retention and reuse.
#include <algorithm>
#include <exception>
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {

Core::Core(std::string_view name, std::span<const ComponentType> types, std::span<Pool> pools)
    : stride_(stride_for(types.size())),
      name_(name),
      types_(types),
      pools_(pools),
      lifetime_(std::make_shared<char>()) {}

Core::~Core() {
  // A component's destructor may hold a Link, a Subscription or a Collector, which must find nothing left to do.
  lifetime_.reset();
  for (CollectorState* collector : collectors_) collector->core = nullptr;
  for (Watcher* watcher : watchers_) watcher->core = nullptr;
  destruct_values();
}

void Core::destruct_values() {
  for (std::size_t component = 0; component < types_.size(); ++component) {
    Pool& pool = pools_[component];
    const auto destruct = types_[component].destruct;
    if (destruct == nullptr) continue;
    everything_.members.for_each([&](std::uint32_t slot) {
      if (has(handle(slot), component)) destruct(pool.values, slot);
    });
    pool.has_removed_value.for_each([&](std::uint32_t slot) { destruct(pool.removed_values, slot); });
  }
}

void Core::grow() {
  if (capacity_ == max_entities) {
    fail(ErrorKind::too_many_entities, "create an entity",
         "it has reached the limit of " + std::to_string(max_entities) + "; destroy or release some");
  }
  const std::uint32_t capacity = std::min(capacity_ + page_slots, max_entities);
  records_.resize(capacity * stride_);
  for (Bitset* set : {&everything_.members, &free_, &zombies_}) set->grow(capacity);
  for (const auto& group : groups_) group->members.grow(capacity);
  for (CollectorState* collector : collectors_) collector->collected.grow(capacity);
  for (Pool& pool : pools_) pool.has_removed_value.grow(capacity);
  if (marks_) marks_->grow(capacity);
  for (std::uint32_t slot = capacity_; slot < capacity; ++slot) {
    record(slot)[0] = dead_bit;
    free_.set(slot);
  }
  find_sole_collectors();
  free_count_ = capacity - capacity_;
  capacity_ = capacity;
}

// The lowest free slot is taken, so iteration order depends on what exists and not on the order of past deaths.
Handle Core::create() {
  if (free_count_ == 0) grow();
  const std::uint32_t slot = free_.first(lowest_free_);
  *creation_indices_.reserve<std::uint64_t>(slot) = next_creation_index_++;
  free_.reset(slot);
  --free_count_;
  lowest_free_ = slot;
  record(slot)[0] &= ~dead_bit;
  everything_.members.set(slot);
  ++everything_.size;
  if (marks_) marks_->lives.set(slot);
  const Handle entity = handle(slot);
  if (!on_created.empty()) {
    const Hold hold(*this);
    on_created.emit(entity);
  }
  return entity;
}

Handle Core::find(EntityId id) const {
  if (id.slot() >= capacity_ || id.generation() > EntityId::max_generation) return {};
  const Handle entity{id.slot(), static_cast<std::uint32_t>(id.generation())};
  return alive(entity) ? entity : Handle{};
}

std::uint64_t Core::creation_index(Handle entity) const {
  if (!current(entity)) {
    fail(ErrorKind::destroyed, "get the creation index of", entity, "it is gone; retain() it to keep its name");
  }
  return creation_indices_.at<std::uint64_t>(entity.slot);
}

void Core::destroy(Handle entity) {
  if (!alive(entity)) fail_destroyed("destroy", entity);
  if (std::ranges::count(announcing_, entity.slot) != 0) return;  // a handler of its own destruction asked again
  if (!on_destroying.empty() || !entity_signals_.empty()) announce_destroying(entity);
  record(entity.slot)[0] |= dead_bit;
  everything_.members.reset(entity.slot);
  --everything_.size;
  try {
    strip_destroyed(entity);
    on_destroyed.emit(entity);
  } catch (...) {
    bury(entity.slot);
    throw;
  }
  bury(entity.slot);
}

void Core::announce_destroying(Handle entity) {
  announcing_.push_back(entity.slot);
  try {
    if (const auto own = entity_signals_.find(entity.slot); own != entity_signals_.end()) {
      own->second.destroying.emit(entity);
    }
    on_destroying.emit(entity);
  } catch (...) {
    announcing_.pop_back();
    throw;
  }
  announcing_.pop_back();
}

/// Takes a destroyed entity out of its groups in one go, unless a component has to be removed step by step.
static bool strip_at_once(std::uint32_t slot, std::uint32_t& components, std::span<Pool> pools,
                          std::span<const ComponentType> types) {
  bool plain = true;
  for_each_bit(components, [&](std::uint32_t at) {
    plain = plain && !pools[at].observed && !pools[at].keeps_removed && types[at].destruct == nullptr;
  });
  if (!plain) return false;
  for_each_bit(std::exchange(components, 0), [&](std::uint32_t at) {
    pools[at].unique_holder = no_slot;
    for (GroupState* group : pools[at].groups) {
      if (!group->members.test(slot)) continue;
      group->members.reset(slot);
      --group->size;  // no collector wants to know, or the pool would keep removed values
    }
  });
  return true;
}

// A handler that throws must not leave a dead entity in a group, so the first exception waits for the rest.
void Core::strip_destroyed(Handle entity) {
  if (stride_ == 2 && strip_at_once(entity.slot, record(entity.slot)[1], pools_, types_)) return;
  for (std::size_t word = 1; word < stride_; ++word) {
    while (const std::uint32_t bits = record(entity.slot)[word]) {
      const std::size_t component = ((word - 1) * 32) + static_cast<std::size_t>(std::countr_zero(bits));
      try {
        types_[component].remove(*this, pools_[component], entity, component);
      } catch (...) {
        const std::exception_ptr first = std::current_exception();
        try {
          strip_destroyed(entity);
        } catch (...) {
          std::rethrow_exception(first);
        }
        throw;
      }
    }
  }
}

void Core::bury(std::uint32_t slot) {
  if (!entity_signals_.empty() && entity_signals_.erase(slot) != 0 && entity_signals_.empty()) replan();
  const bool held = holds_ != 0 || owners_.contains(slot) ||
                    std::ranges::any_of(collectors_, [&](const auto* other) { return other->collected.test(slot); });
  if (!held) {
    recycle(slot);
    return;
  }
  zombies_.set(slot);
  ++zombie_count_;
  if (marks_) marks_->lives.set(slot);
  sweep_due_ = sweep_due_ || holds_ != 0;
}

void Core::recycle(std::uint32_t slot) {
  const std::uint32_t generation = handle(slot).generation + 1;
  record(slot)[0] = generation | dead_bit;
  if (marks_) marks_->lives.set(slot);
  if (keeps_removed_) {
    const Hold hold(*this);  // a destructor may release another entity
    for (std::size_t component = 0; component < types_.size(); ++component) {
      Pool& pool = pools_[component];
      if (!pool.has_removed_value.test(slot)) continue;
      pool.has_removed_value.reset(slot);
      if (const auto destruct = types_[component].destruct) destruct(pool.removed_values, slot);
    }
  }
  if (generation > EntityId::max_generation) return;  // retired for good, so that no id repeats
  free_.set(slot);
  ++free_count_;
  lowest_free_ = std::min(lowest_free_, slot);
}

void Core::sweep() {
  sweep_due_ = holds_ != 0;
  if (sweep_due_ || zombie_count_ == 0) return;
  const Hold hold(*this);
  zombies_.for_each_word([&](std::uint32_t index, std::uint64_t bits) {
    for (const CollectorState* collector : collectors_) bits &= ~collector->collected.word(index);
    for_each_bit(bits, [&](std::uint32_t low) {
      const std::uint32_t slot = (index * 64) + low;
      if (owners_.contains(slot)) return;
      zombies_.reset(slot);
      --zombie_count_;
      recycle(slot);
    });
  });
}

void Core::end_hold() {
  if (--holds_ == 0 && sweep_due_) sweep();
}

void Core::destroy_all() {
  {
    const Hold hold(*this);
    std::vector<Handle> oldest_first;
    everything_.members.for_each([&](std::uint32_t slot) { oldest_first.push_back(handle(slot)); });
    std::ranges::sort(oldest_first, {}, [&](Handle entity) { return creation_index(entity); });
    for (const Handle entity : oldest_first) {
      if (alive(entity)) destroy(entity);
    }
  }
  if (const std::string leaks = leak_report(); !leaks.empty()) {
    fail(ErrorKind::still_retained, "finish destroying all entities",
         "release these, and deactivate reactive systems first:\n" + leaks);
  }
}

void Core::reset() {
  destroy_all();
  next_creation_index_ = 0;
}

void Core::retain(Handle entity, std::string_view owner) {
  if (!current(entity)) fail(ErrorKind::destroyed, "retain", entity, "it is gone; retain it before it is destroyed");
  std::vector<std::string>& owners = owners_[entity.slot];
  if (std::ranges::find(owners, owner) != owners.end()) {
    fail(ErrorKind::already_retained, "retain", entity, std::string(owner) + " already holds it; release() it first");
  }
  owners.emplace_back(owner);
}

void Core::release(Handle entity, std::string_view owner) {
  const auto owners = owners_.find(entity.slot);
  if (!current(entity) || owners == owners_.end() || std::erase(owners->second, owner) == 0) {
    fail(ErrorKind::not_retained, "release", entity,
         std::string(owner) + " does not hold it; pair each release() with a retain()");
  }
  if (!owners->second.empty()) return;
  owners_.erase(owners);
  if (!zombies_.test(entity.slot)) return;
  zombies_.reset(entity.slot);
  --zombie_count_;
  bury(entity.slot);
}

std::vector<std::string> Core::holders(Handle entity, bool leaks_only) const {
  std::vector<std::string> names;
  if (!current(entity)) return names;
  if (const auto owners = owners_.find(entity.slot); owners != owners_.end()) names = owners->second;
  for (const CollectorState* collector : collectors_) {
    if (collector->collected.test(entity.slot) && (collector->reports_leaks || !leaks_only))
      names.push_back("collector " + collector->name);
  }
  for (const Snapshot* batch : batches_) {
    const auto words = batch->words();
    const auto word = std::ranges::lower_bound(words, entity.slot / 64, {}, &SlotBits::index);
    if (word != words.end() && word->index == entity.slot / 64 && ((word->bits >> (entity.slot % 64)) & 1U) != 0) {
      names.emplace_back("a running batch");
    }
  }
  return names;
}

std::vector<Handle> Core::retained() const {
  std::vector<Handle> entities;
  zombies_.for_each([&](std::uint32_t slot) {
    if (!holders(handle(slot), true).empty()) entities.push_back(handle(slot));
  });
  return entities;
}

Snapshot::Snapshot(Core& core) : core_(core) {
  if (!core.spare_words_.empty()) {
    words_ = std::move(core.spare_words_.back());
    core.spare_words_.pop_back();
  }
  words_.resize((core.capacity_ + 63) / 64);
  ++core.holds_;
}

Snapshot::Snapshot(Core& core, const Bitset& set) : Snapshot(core) {
  SlotBits* next = words_.data();
  set.for_each_word([&](std::uint32_t index, std::uint64_t bits) { *next++ = {index, bits}; });
  size_ = static_cast<std::size_t>(next - words_.data());
}

Snapshot::Snapshot(CollectorState& collector) : Snapshot(*collector.core) {
  core_.batches_.push_back(this);
  retains_ = true;
  SlotBits* next = words_.data();
  collector.collected.drain_words([&](std::uint32_t index, std::uint64_t bits) { *next++ = {index, bits}; });
  size_ = static_cast<std::size_t>(next - words_.data());
  if (collector.passes_on_to != nullptr) {
    for (const auto [index, bits] : words()) collector.passes_on_to->set_in_word(index, bits);
  }
  core_.sweep_due_ = core_.sweep_due_ || size_ != 0;
}

Snapshot::~Snapshot() {
  if (retains_) std::erase(core_.batches_, this);
  core_.spare_words_.push_back(std::move(words_));
  core_.end_hold();
}

}  // namespace tickflock::ecs::detail
