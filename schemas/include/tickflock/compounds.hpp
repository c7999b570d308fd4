#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

// What a schema's compound fields are in C++: the standard types above, and one more.
namespace tickflock {

/// One T or none, like std::optional, but kept on the heap. A table that can hold its own kind does so in one of these.
template <class T>
class Box {
 public:
  using value_type = T;

  Box() = default;
  template <std::same_as<T> Same>
  Box(Same value) : held_(new T(std::move(value))) {}  // NOLINT(google-explicit-constructor): as std::optional
  Box(const Box& other) : held_(other ? new T(*other) : nullptr) {}
  Box(Box&&) noexcept = default;
  /// By value, since `other` may be a part of what this holds.
  Box& operator=(Box other) noexcept {
    held_.swap(other.held_);
    return *this;
  }
  ~Box() = default;

  T& emplace() { return *(held_ = std::make_unique<T>()); }

  explicit operator bool() const { return held_ != nullptr; }
  T& operator*() { return *held_; }
  const T& operator*() const { return *held_; }
  T* operator->() { return held_.get(); }
  const T* operator->() const { return held_.get(); }

  friend bool operator==(const Box& a, const Box& b) { return a && b ? *a == *b : !a && !b; }

 private:
  std::unique_ptr<T> held_;
};

}  // namespace tickflock
