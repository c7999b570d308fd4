#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// Keeps a handler subscribed for as long as it lives. It may outlive what it listens to.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  explicit Subscription(std::function<void()> cancel) : cancel_(std::move(cancel)) {}
  Subscription(Subscription&& other) noexcept : cancel_(std::exchange(other.cancel_, nullptr)) {}
  Subscription& operator=(Subscription&& other) noexcept {
    if (this != &other) {
      cancel();
      cancel_ = std::exchange(other.cancel_, nullptr);
    }
    return *this;
  }
  ~Subscription() { cancel(); }

  void cancel() {
    if (cancel_) std::exchange(cancel_, nullptr)();
  }

  /// Leaves the handler subscribed for the life of what it listens to.
  void detach() { cancel_ = nullptr; }

 private:
  std::function<void()> cancel_;
};

namespace detail {

/// Calls handlers in the order they subscribed. A handler may subscribe, cancel or destroy the signal.
template <class... Args>
class Signal {
 public:
  using Handler = std::function<void(Args...)>;

  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  /// `cancelled` runs after the handler is taken off, if the signal still exists.
  Subscription subscribe(Handler handler, std::function<void()> cancelled = nullptr) {
    if (!state_) state_ = std::make_shared<State>();
    auto entry = std::make_shared<Entry>(Entry{std::move(handler)});
    auto next = std::make_shared<Entries>(*state_->entries);
    next->push_back(entry);
    state_->entries = std::move(next);
    return Subscription([weak = std::weak_ptr(state_), entry = entry.get(), cancelled = std::move(cancelled)] {
      const auto state = weak.lock();
      if (!state) return;
      entry->active = false;
      auto rest = std::make_shared<Entries>(*state->entries);
      std::erase_if(*rest, [](const auto& other) { return !other->active; });
      state->entries = std::move(rest);
      if (cancelled) cancelled();
    });
  }

  [[nodiscard]] bool empty() const { return !state_ || state_->entries->empty(); }

  void emit(Args... args) const {
    if (empty()) return;
    const auto entries = state_->entries;  // the list is copied on write, so this one stays whole
    for (const auto& entry : *entries) {
      if (entry->active) entry->handler(args...);
    }
  }

 private:
  struct Entry {
    Handler handler;
    bool active = true;
  };
  using Entries = std::vector<std::shared_ptr<Entry>>;
  struct State {
    std::shared_ptr<const Entries> entries = std::make_shared<Entries>();
  };

  std::shared_ptr<State> state_;
};

}  // namespace detail
}  // namespace tickflock::ecs
