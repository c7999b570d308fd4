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

/// The part of a Signal that does not depend on its arguments, compiled once.
class HandlerList {
 public:
  struct Entry {
    virtual ~Entry() = default;
    bool active = true;
  };

  HandlerList() = default;
  HandlerList(const HandlerList&) = delete;
  HandlerList& operator=(const HandlerList&) = delete;
  ~HandlerList();

  [[nodiscard]] bool empty() const { return !state_ || state_->entries->empty(); }

 protected:
  using Entries = std::vector<std::shared_ptr<Entry>>;

  Subscription add(std::unique_ptr<Entry> entry, std::function<void()> cancelled);
  /// The list is copied on write, so this one stays whole. Only for a list that is not empty.
  [[nodiscard]] std::shared_ptr<const Entries> entries() const { return state_->entries; }

 private:
  struct State {
    std::shared_ptr<const Entries> entries;
  };

  std::shared_ptr<State> state_;
};

/// Calls handlers in the order they subscribed. A handler may subscribe, cancel or destroy the signal.
template <class... Args>
class Signal : public HandlerList {
 public:
  using Handler = std::function<void(Args...)>;

  /// `cancelled` runs after the handler is taken off, if the signal still exists.
  Subscription subscribe(Handler handler, std::function<void()> cancelled = nullptr) {
    return add(std::unique_ptr<Entry>(new Typed(std::move(handler))), std::move(cancelled));
  }

  void emit(Args... args) const {
    if (empty()) return;
    const std::shared_ptr<const Entries> subscribed = entries();
    for (const std::shared_ptr<Entry>& entry : *subscribed) {
      if (entry->active) static_cast<const Typed&>(*entry).handler(args...);
    }
  }

 private:
  struct Typed final : Entry {
    explicit Typed(Handler own) : handler(std::move(own)) {}
    Handler handler;
  };
};

}  // namespace detail
}  // namespace tickflock::ecs
