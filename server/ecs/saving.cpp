// Copying a context's slots out, and putting them back exactly.
#include <algorithm>
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {
namespace {

void copy(const Bitset& from, SlotSet& to) {
  to.clear();
  from.for_each_word([&](std::uint32_t index, std::uint64_t bits) {
    to.resize(index);
    to.push_back(bits);
  });
}

}  // namespace

std::size_t count_slots(const SparseSlots& set) {
  std::size_t count = 0;
  for (const SlotBits word : set) count += static_cast<std::size_t>(std::popcount(word.bits));
  return count;
}

void make_sparse(const SlotSet& from, SparseSlots& to) {
  to.clear();
  for (std::uint32_t index = 0; index < from.size(); ++index) {
    if (from[index] != 0) to.push_back({index, from[index]});
  }
}

void ChangeMarks::grow(std::size_t slots) {
  lives.grow(slots);
  for (Bitset& marks : components) marks.grow(slots);
}

ChangeMarks& Core::mark_changes(std::size_t mirrors) {
  if (!marks_) {
    mirrors_ = mirrors;
    marks_ = std::make_unique<ChangeMarks>(ChangeMarks{{}, std::vector<Bitset>(types_.size())});
    marks_->grow(capacity_);
    replan();
  }
  return *marks_;
}

// A replacement is fastest when it concerns one collector alone. Where that is a mirror, the marks take its bits as it
// is drained, and so leave it alone. What it holds now is marked first, in case that ends here. A handler could
// replace something after its mirror is drained, so a context with handlers takes the slower way.
void Core::plan_marks() {
  const auto mirrors = std::span(collectors_).first(std::min(mirrors_, collectors_.size()));
  for (CollectorState* mirror : mirrors) {
    if (Bitset* marks = std::exchange(mirror->passes_on_to, nullptr))
      mirror->collected.for_each_word(
          [&](std::uint32_t index, std::uint64_t bits) { marks->set_in_word(index, bits); });
  }
  const bool has_handlers = !entity_signals_.empty() ||
                            std::ranges::any_of(groups_, [](const auto& group) { return !group->signals.empty(); });
  for (std::size_t component = 0; component < pools_.size(); ++component) {
    Pool& pool = pools_[component];
    const auto sole = std::ranges::find_if(mirrors, [&](const CollectorState* mirror) {
      return !has_handlers && !pool.observed && pool.collectors.size() == 1 && pool.collectors[0] == &mirror->collected;
    });
    if (sole != mirrors.end()) {
      (*sole)->passes_on_to = &marks_->components[component];
    } else {
      pool.collectors.push_back(&marks_->components[component]);
    }
  }
}

std::uint64_t Core::saved_creation_index(std::uint32_t slot) const {
  const bool named = (record(slot)[0] & dead_bit) == 0 || zombies_.test(slot);
  return named ? creation_indices_.at<std::uint64_t>(slot) : 0;
}

void Core::save(Slots& slots, std::size_t mirrors) const {
  std::uint32_t used = capacity_;
  while (used > 0 && record(used - 1)[0] == dead_bit && !zombies_.test(used - 1)) --used;
  slots.generations.resize(used);
  slots.creation_indices.resize(used);
  for (std::uint32_t slot = 0; slot < used; ++slot) {
    slots.generations[slot] = record(slot)[0];
    slots.creation_indices[slot] = saved_creation_index(slot);
  }
  slots.next_creation_index = next_creation_index_;
  copy(zombies_, slots.zombies);
  slots.collected.resize(collectors_.size() - mirrors);
  for (std::size_t at = 0; at < slots.collected.size(); ++at) {
    slots.collected[at].collector = collectors_[mirrors + at]->name;
    copy(collectors_[mirrors + at]->collected, slots.collected[at].slots);
  }
}

void Core::save(Lives& lives) const {
  lives.generations.clear();
  lives.creation_indices.clear();
  for_each_slot(lives.slots, [&](std::uint32_t slot) {
    lives.generations.push_back(record(slot)[0]);
    lives.creation_indices.push_back(saved_creation_index(slot));
  });
  lives.next_creation_index = next_creation_index_;
  lives.zombies.clear();
  for (const auto [index, bits] : lives.slots) {
    if (const std::uint64_t held = zombies_.word(index) & bits) lives.zombies.push_back({index, held});
  }
}

std::uint64_t Core::having(std::size_t component, SlotBits slots) const {
  const std::uint32_t* masks = record(slots.index * 64) + 1 + (component / 32);
  std::uint64_t bits = 0;
  for_each_bit(slots.bits, [&](std::uint32_t low) {
    bits |= std::uint64_t{(masks[low * stride_] >> (component % 32)) & 1U} << low;
  });
  return bits;
}

void Core::save(std::size_t component, SlotSet& present, SlotSet& removed) const {
  present.clear();
  everything_.members.for_each_word([&](std::uint32_t index, std::uint64_t alive) {
    const std::uint64_t bits = having(component, {index, alive});
    if (bits == 0) return;
    present.resize(index);
    present.push_back(bits);
  });
  copy(pools_[component].has_removed_value, removed);
}

void Core::begin_load(const Slots& slots) {
  destruct_values();
  for (Pool& pool : pools_) {
    pool.has_removed_value.clear();
    pool.unique_holder = no_slot;
  }
  for (const auto& group : groups_) {
    group->members.clear();
    group->size = 0;
  }
  for (Watcher* watcher : watchers_) everything_.members.for_each([&](std::uint32_t slot) { watcher->changed(slot); });
  for (CollectorState* collector : collectors_) collector->collected.clear();

  // What was tied to an entity stays only if the same entity is loaded.
  const auto is_gone = [&](const auto& entry) {
    const std::uint32_t now = record(entry.first)[0];
    return (now & dead_bit) != 0 || entry.first >= slots.generations.size() || slots.generations[entry.first] != now;
  };
  std::erase_if(owners_, is_gone);
  std::erase_if(entity_signals_, is_gone);

  while (capacity_ < slots.generations.size()) grow();
  for (Bitset* set : {&everything_.members, &free_, &zombies_}) set->clear();
  for_each_slot(slots.zombies, [&](std::uint32_t slot) { zombies_.set(slot); });
  std::ranges::fill(records_, 0);
  for (std::uint32_t slot = 0; slot < capacity_; ++slot) {
    const bool used = slot < slots.generations.size();
    record(slot)[0] = used ? slots.generations[slot] : dead_bit;
    if (used) *creation_indices_.reserve<std::uint64_t>(slot) = slots.creation_indices[slot];
    if ((record(slot)[0] & dead_bit) == 0) {
      everything_.members.set(slot);
    } else if (!zombies_.test(slot) && handle(slot).generation <= EntityId::max_generation) {
      free_.set(slot);
    }
  }
  everything_.size = everything_.members.count();
  free_count_ = static_cast<std::uint32_t>(free_.count());
  zombie_count_ = static_cast<std::uint32_t>(zombies_.count());
  lowest_free_ = 0;
  next_creation_index_ = slots.next_creation_index;
}

void Core::load(std::size_t component, const SlotSet& present, const SlotSet& removed) {
  Pool& pool = pools_[component];
  for_each_slot(present, [&](std::uint32_t slot) {
    record(slot)[1 + (component / 32)] |= 1U << (component % 32);
    if (types_[component].unique) pool.unique_holder = slot;
  });
  for_each_slot(removed, [&](std::uint32_t slot) { pool.has_removed_value.set(slot); });
  keeps_removed_ = keeps_removed_ || !removed.empty();
}

void Core::end_load(const Slots& slots, std::size_t mirrors) {
  for (const auto& group : groups_) find_members(*group);
  for (Watcher* watcher : watchers_) watcher->add_members(types_.size());
  for (CollectorState* mirror : std::span(collectors_).first(mirrors)) {
    for (const GroupTrigger& trigger : mirror->triggers)
      trigger.group->members.for_each([&](std::uint32_t slot) { mirror->collected.set(slot); });
  }
  // Collectors are known by their triggers, and equal ones by their order. One that is new starts empty.
  std::vector<CollectorState*> unmatched(collectors_.begin() + static_cast<std::ptrdiff_t>(mirrors), collectors_.end());
  for (const Slots::Collected& saved : slots.collected) {
    const auto match = std::ranges::find(unmatched, saved.collector, &CollectorState::name);
    if (match == unmatched.end()) continue;
    if ((*match)->active) for_each_slot(saved.slots, [&](std::uint32_t slot) { (*match)->collected.set(slot); });
    unmatched.erase(match);
  }
  replan();
  sweep();
}

}  // namespace tickflock::ecs::detail
