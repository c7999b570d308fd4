#include <tickflock/ecs/signal.hpp>

namespace tickflock::ecs::detail {

HandlerList::~HandlerList() = default;

Subscription HandlerList::add(std::unique_ptr<Entry> entry, std::function<void()> cancelled) {
  if (!state_) state_ = std::make_shared<State>(State{std::make_shared<Entries>()});
  auto next = std::make_shared<Entries>(*state_->entries);
  Entry* added = next->emplace_back(std::move(entry)).get();
  state_->entries = std::move(next);
  return Subscription([weak = std::weak_ptr(state_), added, cancelled = std::move(cancelled)] {
    const auto state = weak.lock();
    if (!state) return;
    added->active = false;
    auto rest = std::make_shared<Entries>(*state->entries);
    std::erase_if(*rest, [](const auto& other) { return !other->active; });
    state->entries = std::move(rest);
    if (cancelled) cancelled();
  });
}

}  // namespace tickflock::ecs::detail
