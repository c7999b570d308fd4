#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace tickflock::protocol {

/// A queue that, unlike std::deque, stops allocating once it has reached its largest size.
template <class T>
class Ring {
 public:
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] std::size_t size() const { return tail_ - head_; }
  [[nodiscard]] T& operator[](std::size_t at) { return items_[(head_ + at) & mask_]; }
  [[nodiscard]] const T& operator[](std::size_t at) const { return items_[(head_ + at) & mask_]; }
  [[nodiscard]] T& front() { return (*this)[0]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }

  /// Where the next item will go, to prefetch that.
  [[nodiscard]] const void* next_place() const { return items_.data() + (tail_ & mask_); }

  void push(T item) {
    if (size() == capacity_) [[unlikely]]
      grow();
    items_[tail_++ & mask_] = std::move(item);
  }

  void pop(std::size_t count = 1) { head_ += count; }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(std::max<std::size_t>(8, capacity_ * 2));
    for (std::size_t at = 0; at < size(); ++at) larger[at] = std::move((*this)[at]);
    tail_ = size();
    head_ = 0;
    items_ = std::move(larger);
    capacity_ = items_.size();
    mask_ = capacity_ - 1;
  }

  std::vector<T> items_;
  std::size_t head_ = 0, tail_ = 0, capacity_ = 0, mask_ = 0;
};

}  // namespace tickflock::protocol
